-- Command lists.
local data = require("harness.data")
local gpu = require("gpucompute")
local measure = require("harness.measure")
local saxpy = require("harness.saxpy")
local settings = require("harness.settings")

local KERNELS, GROUP = 4, 64
local SMALL, MEDIUM, LARGE = settings.size(1e4, 4), settings.size(1e5, 40), settings.size(1e6, 400)
local STAGES = settings.size(100, 3)
local FLOATS = settings.size(2 ^ 28, 2 ^ 14)
local CALLS = settings.size(10, 2)

-- Kernel k, from 0, computes x * (2k + 3) + amount. No two commute, so a wrong order shows.
local function apply(k, x, amount)
  return (x * (2 * k + 3) + amount) % 2 ^ 32
end

local function declare_kernels()
  local kernels = {}
  for k = 0, KERNELS - 1 do
    kernels[k + 1] = gpu.kernel({
      name = "affine" .. k,
      args = { { "x", gpu.inout("uint") }, { "amount", "uint" } },
      constants = { FACTOR = { "uint", 2 * k + 3 } },
      workgroup = GROUP,
      body = "x[id] = x[id] * FACTOR + amount;",
    })
  end
  return kernels
end

-- Times `work`, in which command c gives group c of `values` to kernel c % KERNELS, with c as the amount.
local function time_commands(values, calls, work)
  local start = data.random("uint", #values)
  local seconds = measure.wall(work, { calls = calls, prepare = function() values:copy(start) end })
  for _, i in ipairs(data.sample_indices(#values)) do
    local command, wanted = math.floor((i - 1) / GROUP), start[i]
    for _ = 1, calls do wanted = apply(command % KERNELS, wanted, command) end
    data.expect("value " .. i, values[i], wanted)
  end
  return seconds
end

local function declare_planner(list)
  return gpu.kernel({
    name = "plan",
    args = { { "list", list.type }, { "values", gpu.inout("uint") } },
    constants = { GROUP = { "uint", GROUP } },
    body = [[
      switch (id % 4u) {
      case 0u: encode_affine0(list, id, GROUP, slice(values, id * GROUP, GROUP), id); break;
      case 1u: encode_affine1(list, id, GROUP, slice(values, id * GROUP, GROUP), id); break;
      case 2u: encode_affine2(list, id, GROUP, slice(values, id * GROUP, GROUP), id); break;
      case 3u: encode_affine3(list, id, GROUP, slice(values, id * GROUP, GROUP), id); break;
      }]],
  })
end

local function held_bytes()
  collectgarbage()
  gpu.wait()
  return gpu.stats().held_bytes
end

-- Several rows show the figures of one list, which is measured once.
local measured = {}
local function listed(count)
  if measured[count] then return measured[count] end
  local kernels, values = declare_kernels(), gpu.buffer("uint", count * GROUP)
  local before = held_bytes()
  local list = gpu.commands({ kernels = kernels, capacity = count })
  local plan = declare_planner(list)
  local function encode_and_execute()
    plan:dispatch(count, list, values)
    list:execute()
  end
  encode_and_execute()
  local bytes = held_bytes() - before
  measured[count] = { bytes = bytes, seconds = time_commands(values, CALLS, encode_and_execute) }
  return measured[count]
end

local function figure(count, key, factor)
  return function() return listed(count)[key] * (factor or 1) end
end

local function called_from_lua()
  local kernels, values, groups = declare_kernels(), gpu.buffer("uint", MEDIUM * GROUP), {}
  for c = 0, MEDIUM - 1 do groups[c + 1] = values:slice(c * GROUP + 1, GROUP) end
  return time_commands(values, 1, function()
    for c = 0, MEDIUM - 1 do kernels[c % KERNELS + 1](groups[c + 1], c) end
  end)
end

-- In every stage each kernel takes over the group that another kernel had in the stage before.
local function stage()
  local kernels, values = declare_kernels(), data.random("uint", KERNELS * GROUP)
  local list = gpu.commands({ kernels = kernels, capacity = STAGES * KERNELS, barriers = STAGES - 1 })
  local wanted = values:read()
  for s = 0, STAGES - 1 do
    if s > 0 then list:barrier(s * KERNELS + 1) end
    for k = 0, KERNELS - 1 do
      local first = (s + k) % KERNELS * GROUP + 1
      list:set(s * KERNELS + k + 1, kernels[k + 1], GROUP, values:slice(first, GROUP), s)
      for i = first, first + GROUP - 1 do wanted[i] = apply(k, wanted[i], s) end
    end
  end
  list:execute()
  for i, value in ipairs(values:read()) do data.expect("value " .. i, value, wanted[i]) end
  return measure.wall(function() list:execute() end, { calls = CALLS }) / STAGES
end

local function call_from_list(kernel, ...)
  local list = gpu.commands({ kernels = { kernel }, capacity = 1 })
  list:set(1, kernel, FLOATS, ...)
  return function() list:execute() end
end

local function large_row(form)
  local function direct() return saxpy.time(form, FLOATS, CALLS, saxpy.call_directly) end
  return {
    name = ("gpu.%s saxpy from a list, 2^28 floats"):format(form),
    bytes = 12 * FLOATS,
    run = function() return saxpy.time(form, FLOATS, CALLS, call_from_list) end,
    peers = { { "direct call", lua = direct, rate_at_least = 0.95 } },
  }
end

local function tenfold(key)
  return { { "10 times 10^5", lua = figure(MEDIUM, key, 10), time_at_most = 1 } }
end

return {
  { name = "encode and execute 10^4 commands of 4 kernels", run = figure(SMALL, "seconds") },
  {
    name = "encode and execute 10^5 commands of 4 kernels",
    run = figure(MEDIUM, "seconds"),
    at_most = 0.5e-3,
    peers = {
      { "calls from Lua", lua = called_from_lua },
      { "CUDA launches", cuda = { "launches", MEDIUM, GROUP } },
    },
  },
  {
    name = "encode and execute 10^6 commands of 4 kernels",
    run = figure(LARGE, "seconds"),
    peers = tenfold("seconds"),
  },
  { name = "memory, 10^4 commands", unit = "bytes", run = figure(SMALL, "bytes") },
  { name = "memory, 10^5 commands", unit = "bytes", run = figure(MEDIUM, "bytes") },
  { name = "memory, 10^6 commands", unit = "bytes", run = figure(LARGE, "bytes"), peers = tenfold("bytes") },
  { name = "a stage of a list of 4 kernels", run = stage, at_most = 6e-6 },
  large_row("elementwise"),
  large_row("kernel"),
}
