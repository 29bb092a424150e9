-- Orders particles from far to near, as a renderer needs them for blending. The GPU drops those behind the
-- camera and sorts the rest, so a whole frame is recorded once and replayed with no read in between.
local gpu = require("gpucompute")

local COUNT = 100000

local Particle = gpu.struct("Particle", { { "pos", "vec3" }, { "depth", "float" }, { "number", "uint" } })
local Camera = gpu.struct("Camera", { { "eye", "vec3" }, { "forward", "vec3" } })

local particles = gpu.random("vec3", COUNT, 1):map("Particle(100 * x - 50, 0, id)", { type = Particle })
local camera = gpu.buffer(Camera, 1)
local visible, visible_count = gpu.buffer(Particle, COUNT), gpu.buffer("uint", 1)

local measure_depth = gpu.elementwise({
  args = { { "camera", gpu.input(Camera), gather = true }, { "p", gpu.inout(Particle) } },
  body = "p.depth = dot(p.pos - camera[0].eye, camera[0].forward);",
})

local frame = gpu.record(function()
  measure_depth(camera, particles)
  particles:filter("x.depth > 0", { out = visible, count = visible_count })
  visible:sort({ by = "depth", descending = true, length = visible_count })
end)

for _, z in ipairs({ -60, 0, 40 }) do
  camera[1] = { eye = { 0, 0, z }, forward = { 0, 0, 1 } }
  frame()
  local drawn = visible:read(1, visible_count[1])
  for i = 2, #drawn do
    assert(drawn[i - 1].depth >= drawn[i].depth)
  end
  print(
    ("camera at z = %3d: %6d particles, from number %d at depth %.3f to number %d at %.3f"):format(
      z,
      #drawn,
      drawn[1].number,
      drawn[1].depth,
      drawn[#drawn].number,
      drawn[#drawn].depth
    )
  )
end
