-- Host memory. This runs ahead of tables.lua, whose freed heap could absorb a leak.
local data = require("harness.data")
local gpu = require("gpucompute")
local settings = require("harness.settings")

local MIB = 2 ^ 20
local COUNTERS = settings.size(1000, 10)
local ROUNDS, SETTLING_ROUNDS = settings.size(10000, 10), settings.size(300, 2)
local BLOCK_WORDS, BLOCKS = settings.size(65537, 257), settings.size(4096, 4)

local function resident_bytes()
  local file = assert(io.open("/proc/self/status"))
  local kibibytes = file:read("*a"):match("VmRSS:%s*(%d+)")
  file:close()
  return kibibytes * 1024
end

-- The collector is stopped, so that any garbage from a call shows as growth too.
local function growth_over_calls()
  local count = gpu.elementwise({ name = "count", args = { { "x", gpu.inout("uint") } }, body = "x += 1u;" })
  local counters = {}
  for i = 1, COUNTERS do counters[i] = gpu.buffer("uint", 1) end
  local function resident_after(rounds)
    for _ = 1, rounds do
      for i = 1, COUNTERS do count(counters[i]) end
    end
    gpu.wait()
    return resident_bytes()
  end
  collectgarbage("stop")
  local before = resident_after(SETTLING_ROUNDS)
  local after = resident_after(ROUNDS)
  collectgarbage("restart")
  for i = 1, COUNTERS do data.expect("a counter", counters[i][1], SETTLING_ROUNDS + ROUNDS) end
  return after - before
end

local function staging_for_upload()
  local block = data.random("uint", BLOCK_WORDS)
  local uploaded = gpu.buffer("uint", block:bytes():rep(BLOCKS))
  local staging = gpu.stats().staging_bytes
  for _, i in ipairs(data.sample_indices(#uploaded)) do
    data.expect("word " .. i, uploaded[i], block[(i - 1) % BLOCK_WORDS + 1])
  end
  return staging
end

return {
  { name = "host memory gained over 10^7 calls", unit = "bytes", run = growth_over_calls, at_most = MIB },
  { name = "staging for an upload of 1 GiB", unit = "bytes", run = staging_for_upload, at_most = 128 * MIB },
}
