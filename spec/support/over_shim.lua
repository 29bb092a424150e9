local files = require("spec.support.files")
local gpu = require("gpucompute")

-- Adds to a child's environment what makes it load spec/support/loader in place of the Vulkan loader.
return function(env)
  gpu.device()
  env = env or {}
  env.SHIM_LOADER = assert(files.read("/proc/self/maps"):match("(/%S*/libvulkan%.so[%d.]*)\n"))
  env.LD_LIBRARY_PATH = files.built("spec/loader") .. ":" .. (os.getenv("LD_LIBRARY_PATH") or "/nonexistent")
  return env
end
