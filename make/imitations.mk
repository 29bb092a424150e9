# Runs a script, or the catalogue of kernels, on imitated devices. docs/imitations.md is the guide.

IMITATION_TOOLS ?= $(BUILD)/imitation-tools

.PHONY: imitate imitations

# Runs a user's script, in the folder from which make was called.
imitate:
	@$(if $(DEVICE),$(BUILD_QUIETLY) all $(SPEC_DRIVER))
	@$(RUN_ENV) GPUCOMPUTE_CACHE=off $(LUA) spec/support/run_disguised.lua '--lanes=$(LANES)' '$(DEVICE)' \
	  $(if $(SCRIPT),env -C "$$CALLERS_FOLDER" $(CALLERS_PATHS) $(LUA) $(SCRIPT))
imitate: CALLERS_PATHS = LUA_PATH="$(OWN_PATH);$${LUA_PATH:-;}" LUA_CPATH="$(OWN_CPATH);$${LUA_CPATH:-;}"
imitate: export CALLERS_FOLDER := $(or $(PWD),.)

imitations: $(IMITATION_TOOLS)/spirv-cross
	@SPEC_IMITATION_TOOLS='$(abspath $(IMITATION_TOOLS))' $(MAKE) --no-print-directory test-imitations

# The script makes this last.
$(IMITATION_TOOLS)/spirv-cross:
	sh tools/fetch-imitation-tools.sh '$(@D)'
