-- Draws a million particles. They orbit on nested, twisted ellipses, which crowd into spiral arms. Each
-- adds itself to the pixel that it is over, and a second kernel turns those counts into light.
local gpu = require("gpucompute")

local COUNT, STEPS = 1000000, 10
local WIDTH, HEIGHT = 800, 300

local Particle = gpu.struct("Particle", { { "pos", "vec3" }, { "vel", "vec3" } })

local scatter = gpu.elementwise({
  name = "scatter",
  args = { { "dice", gpu.input("vec4") }, { "p", gpu.output(Particle) } },
  body = [[
    float radius = 0.001 - 0.45 * log(1 - 0.985 * dice.x), phase = 6.2831853 * dice.y;
    float tilt = 3.6 * radius + 0.5 * dice.z;
    mat2 turn = mat2(cos(tilt), sin(tilt), -sin(tilt), cos(tilt));
    p.pos = vec3(turn * (radius * vec2(cos(phase), 0.75 * sin(phase))), 0.04 * (dice.w - 0.5));
    p.vel = vec3(turn * vec2(-sin(phase), 0.75 * cos(phase)), 0);
  ]],
})

local advance = gpu.elementwise({
  name = "advance",
  args = { { "dt", "float" }, { "p", gpu.inout(Particle) } },
  body = "p.vel -= p.pos * (dt / (dot(p.pos, p.pos) + 0.001)); p.pos += p.vel * dt;",
})

local splat = gpu.elementwise({
  name = "splat",
  args = { { "p", gpu.input(Particle) }, { "density", gpu.image2d("r32ui") } },
  body = [[
    ivec2 size = imageSize(density);
    ivec2 pixel = ivec2(floor(0.5 * size + 0.25 * size.x * vec2(p.pos.x, 0.38 * p.pos.y - 0.92 * p.pos.z)));
    if (all(lessThan(uvec2(pixel), uvec2(size)))) imageAtomicAdd(density, pixel, 1u);
  ]],
})

local expose = gpu.kernel({
  name = "expose",
  args = { { "density", gpu.image2d("r32ui") }, { "picture", gpu.image2d("rgba8") } },
  body = [[
    float light = float(imageLoad(density, ivec2(id3)).x);
    imageStore(picture, ivec2(id3), vec4(1 - exp(-light * vec3(0.022, 0.034, 0.07)), 1));
  ]],
})

math.randomseed(1)
local dice = {}
for i = 1, 4 * COUNT do
  dice[i] = math.random()
end
local particles = gpu.buffer(Particle, COUNT)
scatter(gpu.buffer("float", dice):cast("vec4"), particles)
for _ = 1, STEPS do
  advance(0.005, particles)
end

local density = gpu.image({ format = "r32ui", width = WIDTH, height = HEIGHT })
local picture = gpu.image({ format = "rgba8", width = WIDTH, height = HEIGHT })
splat(particles, density)
expose(density, picture)

local path = arg[1] or "galaxy.png"
picture:save(path)
print(("Wrote %s: %d particles"):format(path, COUNT))

return { particles = particles, density = density, picture = picture }
