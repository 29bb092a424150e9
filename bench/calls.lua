-- The fixed costs of small work.
local data = require("harness.data")
local gpu = require("gpucompute")
local measure = require("harness.measure")
local settings = require("harness.settings")

local ELEMENTS = 256
local CHAIN = settings.size(2000, 10)
local ROUND_TRIPS = settings.size(200, 4)
local ALLOCATIONS = settings.size(10000, 10)
local REPLAYED = settings.size(1000, 10)

-- Times what make_work(step, values) returns, where `steps` calls of `step` make up a sample.
local function time_steps(timer, calls, steps, make_work)
  local step = gpu.elementwise({ name = "step", args = { { "x", gpu.inout("uint") } }, body = "x += 1u;" })
  local start, values = data.random("uint", ELEMENTS), gpu.buffer("uint", ELEMENTS)
  local function prepare()
    values:copy(start)
  end
  local seconds = timer(make_work(step, values), { calls = calls, prepare = prepare })
  local found = values:read()
  for i, value in ipairs(start:read()) do
    data.expect("a value", found[i], (value + steps) % 2 ^ 32)
  end
  return seconds
end

local function chain()
  return time_steps(measure.wall, CHAIN, CHAIN, function(step, values)
    return function()
      step(values)
    end
  end)
end

local function round_trip()
  return time_steps(measure.wall, ROUND_TRIPS, ROUND_TRIPS, function(step, values)
    return function()
      step(values)
      return values[1]
    end
  end)
end

-- On most devices that is the same as the usual round trip. On NVIDIA's it shows what the barrier would cost.
local function round_trip_with_host_barrier()
  local usual = gpu.device()
  local strict = assert(gpu.open({ name = usual.name, without = { "implicit_host_barrier" } }))
  gpu.use(strict)
  local has_succeeded, result = pcall(round_trip)
  gpu.use(usual)
  strict:close()
  return has_succeeded and result or error(result, 0)
end

local function replay(timer)
  return function()
    return time_steps(timer, 1, REPLAYED, function(step, values)
      return gpu.record(function()
        for _ = 1, REPLAYED do
          step(values)
        end
      end)
    end)
  end
end

local function allocate()
  collectgarbage()
  local live = gpu.stats().buffers
  local seconds = measure.wall(function()
    gpu.buffer("uint", 1024):release()
  end, { calls = ALLOCATIONS })
  assert(gpu.stats().buffers <= live, "released buffers are still live")
  assert(gpu.buffer("uint", 1024):bytes() == ("\0"):rep(4096), "a new buffer is not zeroed")
  return seconds
end

return {
  {
    name = "a call in a chain of small dependent ones",
    run = chain,
    peers = { { "CuPy", python = { "chain", ELEMENTS, CHAIN }, time_at_most = 0.4 } },
  },
  {
    name = "one call, then read 4 bytes",
    run = round_trip,
    peers = { { "CuPy", python = { "round_trip", ELEMENTS, ROUND_TRIPS }, time_at_most = 1 } },
  },
  { name = "the same, with a barrier for the host", run = round_trip_with_host_barrier },
  { name = "make and release a 4 KiB buffer", run = allocate, at_most = 3e-6 },
  {
    name = "replay 1,000 dependent calls, host time",
    run = replay(measure.host),
    at_most = 30e-6,
    peers = { { "CUDA graph", cuda = { "graph_host", ELEMENTS, REPLAYED } } },
  },
  {
    name = "replay 1,000 dependent calls, in total",
    run = replay(measure.wall),
    peers = {
      { "plain Vulkan", floor = { "replay", ELEMENTS, REPLAYED }, time_at_most = 1.1 },
      { "CUDA graph", cuda = { "graph_wall", ELEMENTS, REPLAYED } },
    },
  },
}
