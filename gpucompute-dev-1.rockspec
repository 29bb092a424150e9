rockspec_format = "3.0"
package = "gpucompute"
version = "dev-1"

-- `luarocks make` builds the current folder and ignores this. To build from a clone, put its URL here.
source = { url = "git+file:///path/to/gpucompute" }

description = {
  summary = "GPU compute from Lua: typed buffers and GLSL kernels over Vulkan",
  license = "MIT",
}

supported_platforms = { "linux" }
-- LuaRocks counts LuaJIT as 5.1. The build refuses every Lua but 5.4 and LuaJIT 2.1.
dependencies = { "lua >= 5.1, ~= 5.2, ~= 5.3, < 5.5" }

-- The libraries are static, and naming one would make a packed rock look for a shared copy of it.
external_dependencies = {
  GLSLANG = { header = "glslang/Include/glslang_c_interface.h" },
  SPIRV_CROSS = { header = "spirv_cross/spirv_cross_c.h" },
  SPIRV_HEADERS = { header = "spirv/unified1/spirv.h" },
  STB = { header = "stb/stb_image.h" },
  VOLK = { header = "volk.c" },
  VULKAN = { header = "vulkan/vulkan_core.h" },
  XXHASH = { header = "xxhash.h" },
}

build = {
  type = "make",
  variables = {
    BUILD = "build/rock",
    CFLAGS = "$(CFLAGS)",
    CPPFLAGS = "-I$(GLSLANG_INCDIR) -I$(SPIRV_HEADERS_INCDIR) -I$(VOLK_INCDIR) -I$(VULKAN_INCDIR) "
      .. "-I$(XXHASH_INCDIR) -I$(SPIRV_CROSS_INCDIR) -I$(STB_INCDIR)",
    LDFLAGS = "-L$(GLSLANG_LIBDIR) -L$(SPIRV_CROSS_LIBDIR)",
    LUA_INCDIR = "$(LUA_INCDIR)",
    INST_LIBDIR = "$(LIBDIR)",
    INST_LUADIR = "$(LUADIR)",
  },
  copy_directories = { "docs", "examples" },
}
