-- Usage, over the shim: lua5.4 spec/stress/fail_vulkan.lua [SEED [STRIDE [SCENARIO]]]
-- Runs each scenario on a new device for each Vulkan call in it, and fails that call. With a stride, it
-- takes one call in about so many. In spec/support/embedder, each device is the host's.
local gpu = require("gpucompute")
local new_random = require("spec.support.random")
local scenarios = require("spec.stress.scenarios")

local random, stride = new_random(tonumber(arg[1]) or 1), tonumber(arg[2]) or 1
local shim = assert(package.searchpath("spec.loader.libvulkan", (package.cpath:gsub("%.so", ".so.1"))))
local plan, run = assert(package.loadlib(shim, "shim_plan")), assert(package.loadlib(shim, "shim_run"))

local host = rawget(_G, "host")

local LOST = {}

local function try(action, ...)
  local has_failed_before = run(true)
  local succeeded, result = pcall(action, ...)
  local failed = run(false)
  if succeeded then return result end
  if failed and result:find("lost") then error(LOST) end
  assert(failed and not has_failed_before and result:find("out of %a+ memory"), result)
  return action(...)
end

local function open()
  if not host then return assert(gpu.open()) end
  host.use_loader(shim)
  return gpu.device()
end

local function expect_loss(action, ...)
  local succeeded, message = pcall(action, ...)
  assert(not succeeded and message:find("lost"), "a lost device went on working")
end

local function use_device(device, scenario)
  gpu.use(device)
  local witness = gpu.buffer("int", { 42 })
  local future = witness:read_async()
  local succeeded, problem = xpcall(scenario.run, debug.traceback, try)
  if problem == LOST or not pcall(gpu.wait) then
    expect_loss(future.wait, future)
    expect_loss(gpu.buffer, "int", 1)
    return
  end
  assert(succeeded, problem)
  assert(witness[1] == 42 and future:wait()[1] == 42)
  collectgarbage()
  collectgarbage()
  assert(gpu.stats().buffers <= 1 + scenario.kept_buffers, "a buffer leaked")
end

local function open_and_close()
  try(gpu.devices)
  try(open):close()
end

local function run_once(scenario)
  if not scenario.run then
    local succeeded, problem = pcall(open_and_close)
    return assert(succeeded or problem == LOST, problem)
  end
  local device = open()
  use_device(device, scenario)
  device:close()
end

gpu.devices()
local KEPT_OBJECTS = host and 0 or 1
assert(select(2, run(false)) == KEPT_OBJECTS, "the first instance must stay, to keep the driver loaded")

local failed_names, failures = {}, 0
table.insert(scenarios, 1, { name = "opening" })
for _, scenario in ipairs(scenarios) do
  local is_chosen = scenario.name:find(arg[3] or "")
  for _, manner in ipairs(is_chosen and { "once", "lasting", "loss" } or {}) do
    local number = 0
    repeat
      number = number + random:integer(1, 2 * stride - 1)
      plan(manner, number)
      local succeeded, problem = pcall(run_once, scenario)
      local failed, objects = run(false)
      if not succeeded or objects ~= KEPT_OBJECTS then
        problem = succeeded and objects - KEPT_OBJECTS .. " Vulkan objects leaked" or problem
        error(("%s, call %d (%s, %s): %s"):format(scenario.name, number, failed, manner, problem), 0)
      end
      if failed then
        failed_names[failed], failures = true, failures + 1
      end
    until not failed
  end
end

local names = {}
for name in pairs(failed_names) do
  names[#names + 1] = name
end
table.sort(names)
print(("%d failures of %d functions: %s"):format(failures, #names, table.concat(names, " ")))
