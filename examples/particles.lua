-- A million particles orbit a star. Each is a record made from a Lua table, and one kernel moves them all.
local gpu = require("gpucompute")

local COUNT = 1000000
local STEPS_PER_BATCH = 20
local TIME_STEP = 0.005
local SOFTENING = 0.01 -- keeps the pull finite at the star

local Particle = gpu.struct("Particle", {
  { "pos", "vec3" },
  { "vel", "vec3" },
  { "age", "float", default = 0 },
  { "travelled", "float", default = 0 },
})

local advance = gpu.elementwise({
  name = "advance",
  args = { { "dt", "float" }, { "p", gpu.inout(Particle) } },
  constants = { SOFTENING = SOFTENING },
  body = [[
    float nearness = inversesqrt(dot(p.pos, p.pos) + SOFTENING);
    p.vel -= p.pos * (nearness * nearness * nearness * dt);
    p.pos += p.vel * dt;
    p.age += dt;
    p.travelled += length(p.vel) * dt;
  ]],
})

local function make_disc(count)
  local disc = {}
  for i = 1, count do
    local radius, angle = 1 + math.random(), 2 * math.pi * math.random()
    local x, y, speed = math.cos(angle), math.sin(angle), 0.9 / math.sqrt(radius)
    disc[i] = { pos = { radius * x, radius * y, 0.1 * math.random() }, vel = { -speed * y, speed * x, 0 } }
  end
  return disc
end

local function squared(v)
  return v[1] * v[1] + v[2] * v[2] + v[3] * v[3]
end

-- Orbits keep their energy, so this shows whether the simulation is sound.
local function mean_energy(sample)
  local total = 0
  for _, p in ipairs(sample) do
    total = total + squared(p.vel) / 2 - 1 / math.sqrt(squared(p.pos) + SOFTENING)
  end
  return total / #sample
end

local particles = gpu.buffer(Particle, make_disc(COUNT))
local energy_before = mean_energy(particles:read(1, 1000))

local function run_batch()
  for _ = 1, STEPS_PER_BATCH do
    advance(TIME_STEP, particles)
  end
end

advance(TIME_STEP, particles) -- the driver may finish compiling on the first call
local steps, seconds = 0, 0
while seconds < 1 do
  seconds = seconds + gpu.time(run_batch)
  steps = steps + STEPS_PER_BATCH
end

local rate = COUNT * steps / seconds
local bandwidth = rate * 2 * Particle.size -- each step reads and writes every record
print(("Device: %s (%s)"):format(gpu.device().name, gpu.device().kind))
print(("%d particles of %d bytes, %d steps in %.2f s"):format(#particles, Particle.size, steps, seconds))
print(("Rate: %.0f million particle steps a second, %.1f GB/s"):format(rate / 1e6, bandwidth / 1e9))
print(("Mean energy: %.4f before, %.4f after"):format(energy_before, mean_energy(particles:read(1, 1000))))

return { advance = advance, particles = particles, softening = SOFTENING }
