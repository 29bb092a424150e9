-- A swarm that chases a point. It lives on the GPU, and a frame never waits for it.
local ffi = require("ffi")
local gpu = require("gpucompute")

local Bee = gpu.struct("Bee", { { "pos", "vec2" }, { "vel", "vec2" } })
-- What LÖVE's mesh holds for each of them.
local Vertex = gpu.struct("Vertex", { { "pos", "vec2" }, { "colour", "vec4" } })
local VERTEX_FORMAT = { { "VertexPosition", "float", 2 }, { "VertexColor", "float", 4 } }
ffi.cdef(Bee:cdef())

local fly = gpu.elementwise({
  args = {
    { "dt", "float" },
    { "goal", "vec2" },
    { "bee", gpu.inout(Bee) },
    { "vertex", gpu.output(Vertex) },
  },
  body = [[
    // Each bee circles the goal, at a distance of its own.
    float rank = fract(float(id) * 0.618034);
    vec2 away = bee.pos - goal, outward = away / max(length(away), 0.001);
    vec2 wish = outward * 4.0 * (mix(60.0, 110.0, rank) - length(away)) + 200.0 * vec2(-outward.y, outward.x);
    bee.vel += (wish - bee.vel) * min(12.0 * dt, 1.0);
    bee.pos += bee.vel * dt;
    vertex.pos = bee.pos;
    vertex.colour = vec4(1.0, mix(0.9, 0.3, rank), 0.1, 0.6);
  ]],
})

local Swarm = {}
Swarm.__index = Swarm

function Swarm.new(count, width, height)
  local start = ffi.new("Bee[?]", count)
  for i = 0, count - 1 do
    start[i].pos[0], start[i].pos[1] = width * math.random(), height * math.random()
  end
  local vertices = gpu.buffer(Vertex, count)
  return setmetatable({
    bees = gpu.buffer(Bee, start),
    vertices = vertices,
    arriving = vertices:read_async(),
    data = love.data.newByteData(count * Vertex.size),
    mesh = love.graphics.newMesh(VERTEX_FORMAT, count, "points", "stream"),
    goal = { 0, 0 },
    pending_seconds = 0,
  }, Swarm)
end

-- Takes the last step's result if it has come, and starts the next. Returns whether it did.
function Swarm:update(seconds, x, y)
  self.pending_seconds = math.min(self.pending_seconds + seconds, 1 / 30)
  if not self.arriving:ready() then return false end
  ffi.copy(self.data:getPointer(), self.arriving:pointer(), self.data:getSize())
  self.mesh:setVertices(self.data)
  self.goal[1], self.goal[2] = x, y
  fly(self.pending_seconds, self.goal, self.bees, self.vertices)
  self.arriving:refresh(self.vertices)
  self.pending_seconds = 0
  return true
end

function Swarm:draw()
  love.graphics.setColor(1, 1, 1)
  love.graphics.draw(self.mesh)
end

return Swarm
