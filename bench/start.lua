-- What a script pays before its first result. Each sample is a new process.
local clock = require("gpucompute.core").clock
local data = require("harness.data")
local settings = require("harness.settings")
local shell = require("harness.shell")

local SAMPLES = settings.size(9, 1)

local FIRST_RESULT = [[
local gpu, clock = require("gpucompute"), require("gpucompute.core").clock
gpu.device()
local start = clock()
local Particle = gpu.struct("Particle", { { "pos", "vec3" }, { "vel", "vec3" } })
local particles = gpu.buffer(Particle, 1000):fill({ pos = { 0, 0, 0 }, vel = { 2, 4, 6 } })
local args = { { "dt", "float" }, { "p", gpu.inout(Particle) } }
gpu.elementwise({ args = args, body = "p.pos += p.vel * dt;" })(0.5, particles)
local z = particles[1000].pos.z
io.write(clock() - start, "\n", z, "\n", gpu.stats().compiles, "\n")]]

local function run(code, cache)
  local first = 0
  while arg[first - 1] do
    first = first - 1
  end
  local path = os.tmpname()
  assert(assert(io.open(path, "w")):write(code)):close()
  local start = clock()
  local lines = shell.lines({ "env", "GPUCOMPUTE_CACHE=" .. cache, arg[first], path })
  local seconds = clock() - start
  os.remove(path)
  return lines, seconds
end

local function median(sample)
  local samples = {}
  for i = 1, SAMPLES do
    samples[i] = sample()
  end
  table.sort(samples)
  return samples[math.ceil(SAMPLES / 2)]
end

local function seconds_to_run(code, expected)
  return median(function()
    local lines, seconds = run(code, "off")
    data.expect("the script's output", tonumber(lines[1]), expected)
    return seconds
  end)
end

-- Lua has no wall clock before the module is loaded, so this is what it adds to a whole process.
local function loading()
  return seconds_to_run('print(require("gpucompute").type("int").size)', 4) - seconds_to_run("print(4)", 4)
end

local function warm_start()
  local cache = shell.lines({ "mktemp", "-d" })[1]
  run(FIRST_RESULT, cache)
  local succeeded, seconds = pcall(median, function()
    local lines = run(FIRST_RESULT, cache)
    data.expect("the position", tonumber(lines[2]), 3)
    data.expect("the number of compiles", tonumber(lines[3]), 0)
    return tonumber(lines[1])
  end)
  shell.lines({ "rm", "-r", cache })
  assert(succeeded, seconds)
  return seconds
end

return {
  { name = "require", run = loading, at_most = 10e-3 },
  { name = "warm start, from open device to first result", run = warm_start, at_most = 30e-3 },
}
