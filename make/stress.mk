# The long forms of the reliability specs. docs/reliability.md describes them.

SPEC_ALLOCATOR := $(BUILD)/spec/allocator.so

.PHONY: soak

soak:
	@SPEC_SOAK=1 $(MAKE) --no-print-directory sanitize SPEC=spec/stress_spec.lua

spec-tools: $(SPEC_ALLOCATOR)

$(SPEC_ALLOCATOR): spec/stress/allocator.c $(BUILD)/obj/compile.stamp
	@mkdir -p $(@D)
	$(COMPILE) -shared $(LDFLAGS) -o $@ $<
