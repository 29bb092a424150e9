# `make` builds $(BUILD)/gpucompute/core.so. docs/install.md and docs/testing.md list the other targets.

LUA ?= lua5.4
IS_LUAJIT := $(filter luajit,$(notdir $(LUA)))
SYSTEM := $(if $(filter Darwin,$(shell uname)),macos,linux)
VENDOR = $(BUILD)/vendor
include make/systems/$(SYSTEM).mk

ifdef IS_LUAJIT
BUILD ?= build/luajit
LUA_INCDIR ?= /usr/include/luajit-2.1
LUA_LIBS ?= -lluajit-5.1
LUA_VERSION := 5.1
else
LUA_VERSION := $(or $(patsubst lua%,%,$(filter lua5.3 lua5.5,$(notdir $(LUA)))),5.4)
BUILD ?= build$(filter-out /lua5.4,/lua$(LUA_VERSION))
LUA_INCDIR ?= /usr/include/lua$(LUA_VERSION)
LUA_LIBS ?= -llua$(LUA_VERSION)
endif
CFLAGS ?= -O2
LINKER ?= $(CC)
PREFIX ?= /usr/local

MODULE := $(BUILD)/gpucompute/core.$(MODULE_SUFFIX)
SOURCES := $(sort $(shell find src/core src/bind -name '*.c' ! -name 'os_*') $(OS_SOURCES))
OBJECTS := $(SOURCES:src/%.c=$(BUILD)/obj/%.o) $(addprefix $(BUILD)/obj/,volk.o shaders.o)
SHADERS := $(sort $(foreach folder,$(wildcard shaders),$(shell find $(folder) -name '*.glsl')))

C_DIALECT := -std=gnu11 -Isrc -isystem $(LUA_INCDIR) $(SYSTEM_CPPFLAGS) -Wall -Wextra $(CPPFLAGS)
COMPILE := $(CC) $(C_DIALECT) $(SYSTEM_CFLAGS) $(CFLAGS)
# The list names its object through the variable, so that it holds for any spelling of the build folder.
LIST_HEADERS = -MMD -MP -MT '$$(BUILD)/obj/$(lastword $(subst /obj/, ,$@))'

# glslang 15 merged most of these into the first, so the link takes those that exist.
GLSLANG_LIBRARIES := glslang MachineIndependent OSDependent HLSL OGLCompiler GenericCodeGen SPVRemapper \
  SPIRV glslang-default-resource-limits SPIRV-Tools-opt SPIRV-Tools
# Its C interface needs all of its back ends.
SPIRV_CROSS_LIBRARIES := c cpp hlsl msl reflect glsl core
GLSLANG_FOUND = $$(sh tools/probe-libraries.sh '$(CC) $(LDFLAGS)' $(GLSLANG_LIBRARIES))
OTHER_LIBRARIES := $(SPIRV_CROSS_LIBRARIES:%=-lspirv-cross-%) -lpng -ljpeg -lzip
# Windows and `make dist` take these from source instead.
VENDORED := glslang spirv-tools spirv-cross png jpeg zip
VENDOR_STAMPS := $(VENDORED:%=$(VENDOR)/%.stamp)
VENDOR_ARCHIVES := $(VENDORED:%=$(VENDOR)/%/library.a)

.PHONY: all clean FORCE
.DELETE_ON_ERROR:

all: $(MODULE)

$(MODULE): $(OBJECTS) make/exports.map $(BUILD)/obj/link.stamp $(NEEDED_TO_LINK)
	@mkdir -p $(@D)
	$(LINKER) $(MODULE_LDFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(OBJECTS) $(LIBRARIES)

$(BUILD)/obj/%.o: src/%.c $(BUILD)/obj/compile.stamp
	@mkdir -p $(@D)
	$(COMPILE) $(LIST_HEADERS) -c $< -o $@

# volk is installed as source, beside its header.
$(BUILD)/obj/volk.o: $(BUILD)/obj/compile.stamp
	echo '#include <volk.c>' | $(COMPILE) -x c -c - -o $@

$(BUILD)/obj/shaders.c: tools/embed-files.sh $(SHADERS) $(BUILD)/obj/shaders.stamp
	sh $< shaders $(SHADERS:shaders/%=%) >$@

$(BUILD)/obj/shaders.o $(BUILD)/obj/lua.o $(BUILD)/obj/notices.o: %.o: %.c $(BUILD)/obj/compile.stamp
	$(COMPILE) $(LIST_HEADERS) -c $< -o $@

# A stamp is rewritten only when its text changes: new flags, or a file that was added or removed.
$(BUILD)/obj/compile.stamp: TEXT = $(COMPILE)
$(BUILD)/obj/compile.stamp: | $(NEEDED_TO_COMPILE)
$(BUILD)/obj/link.stamp: TEXT = $(MODULE_LDFLAGS) $(LUA_LIBS) $(LDFLAGS) $(OBJECTS) $(GLSLANG_LIBRARIES) $(SPIRV_CROSS_LIBRARIES)
$(BUILD)/obj/shaders.stamp: TEXT = $(SHADERS)
$(addprefix $(BUILD)/obj/,compile.stamp link.stamp shaders.stamp lua.stamp): FORCE
	@mkdir -p $(@D)
	@echo '$(TEXT)' | cmp -s - $@ || echo '$(TEXT)' >$@

$(VENDOR)/%.stamp: FORCE
	@bash tools/build-libraries.sh $(SYSTEM) $(VENDOR) $*

clean:
	rm -rf $(BUILD)

# A file may use the variables of those before it.
include $(patsubst %,make/%.mk,install library develop check stress dist wine game)
include $(patsubst %,make/%.mk,other-luas driver compilers imitations)
-include $(OBJECTS:.o=.d)
