-- Helpers for specs that depend on the device.
local gpu = require("gpucompute")

local device = {}

function device.has(...)
  for _, feature in ipairs({ ... }) do
    if not gpu.device().features[feature] then
      return false
    end
  end
  return true
end

-- Runs the action with a newly opened device as the current one, and closes that afterwards.
function device.with(options, action)
  local previous = gpu.device()
  local opened = assert(gpu.open(options))
  gpu.use(opened)
  local succeeded, problem = pcall(action, opened)
  gpu.use(previous)
  opened:close()
  if not succeeded then
    error(problem, 0)
  end
end

-- How much each of gpu.stats() grows over the action, starting from an idle device.
function device.measure(action)
  gpu.wait()
  local before = gpu.stats()
  action()
  local growth = {}
  for name, value in pairs(gpu.stats()) do
    growth[name] = value - before[name]
  end
  return growth
end

return device
