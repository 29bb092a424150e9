# The demo, the specs and the benchmarks. Of these, only `demo` and `test` install system packages.

BUSTED ?= $$(command -v busted)
SPEC ?=
JOBS ?= $$(nproc)
VALIDATE ?= 1

OWN_PATH := $(CURDIR)/lua/?.lua;$(CURDIR)/lua/?/init.lua
OWN_CPATH := $(abspath $(BUILD))/?.so
RUN_ENV := BUILD='$(abspath $(BUILD))' LUA_CPATH='$(OWN_CPATH);;' LUA_PATH='$(OWN_PATH);;'
# Packages may have to be installed before anything compiles, so these targets build in a second make.
BUILD_QUIETLY = $(MAKE) --no-print-directory -s $(if $(findstring -j,$(MAKEFLAGS)),,-j$$(nproc))

SPEC_HOSTS := $(patsubst spec/support/hosts/%.c,$(BUILD)/spec/%,$(wildcard spec/support/hosts/*.c))
SPEC_LOADER := $(BUILD)/spec/loader/libvulkan.so.1

FOLDER_TESTS := $(patsubst spec/%/,test-%,$(sort $(dir $(wildcard spec/*/*_spec.lua))))

.PHONY: demo test quick run-specs $(FOLDER_TESTS) spec-tools bench

demo:
	@sh tools/install-packages.sh build run $(if $(IS_LUAJIT),luajit)
	@echo 'Building $(MODULE)'
	@$(BUILD_QUIETLY) all
	@$(RUN_ENV) $(LUA) examples/particles.lua

test:
	@sh tools/install-packages.sh build run test luajit $(if $(IS_LUAJIT),love game)
	@$(MAKE) --no-print-directory run-specs

quick: SELECTION = --exclude-tags=slow
$(FOLDER_TESTS): SELECTION = spec/$(@:test-%=%)
run-specs quick $(FOLDER_TESTS):
	@echo 'Building $(MODULE) and the programs that the specs run'
	@$(BUILD_QUIETLY) all spec-tools
	@$(RUN_ENV) GPUCOMPUTE_VALIDATE=$(VALIDATE) GPUCOMPUTE_CACHE=off \
	  $(LUA) spec/support/side_by_side.lua $(JOBS) $(BUSTED) $(SELECTION) $(SPEC)

bench: all
	$(RUN_ENV) $(MAKE) -C bench

spec-tools: $(SPEC_HOSTS) $(SPEC_LOADER) $(BUILD)/embedder $(BUILD)/spec/newer_host $(BUILD)/examples/engine

$(BUILD)/embedder: $(wildcard spec/support/embedder/*) $(addprefix examples/engine/,context.c context.h) \
  $(LIBRARY)
	$(LINK_HOST)

$(BUILD)/spec/newer_host: spec/support/newer_host.c $(LIBRARY)
	$(LINK_HOST)

$(BUILD)/spec/%: spec/support/hosts/%.c $(wildcard spec/support/hosts/*.h) $(BUILD)/obj/compile.stamp
	@mkdir -p $(@D)
	$(CC) $(C_DIALECT) $(CFLAGS) $(LDFLAGS) -o $@ $< $(LUA_LIBS)

$(SPEC_LOADER): $(wildcard spec/support/loader/*) $(BUILD)/obj/compile.stamp
	@mkdir -p $(@D)
	$(COMPILE) -shared $(LDFLAGS) -o $@ $(filter %.c,$^) -ldl
