-- Marshalling from Lua tables.
local gpu = require("gpucompute")
local measure = require("harness.measure")
local settings = require("harness.settings")

local COUNT = settings.size(1e6, 100)

-- Both sides write the same tables into the same buffer.
local list, buffer

local function from_tables()
  local random = math.random
  list = {}
  for i = 1, COUNT do
    local pos, vel = { random(), random(), random() }, { random(), random(), random() }
    list[i] = { pos = pos, vel = vel, mass = random(), id = i }
  end
  local fields = { { "pos", "vec3" }, { "vel", "vec3" }, { "mass", "float" }, { "id", "int" } }
  buffer = gpu.buffer(gpu.struct("Particle", fields), COUNT)
  return measure.wall(function() buffer:write(list) end)
end

local function from_packed_strings()
  local marshalled, records, pack = buffer:bytes(), list, string.pack
  local seconds = measure.wall(function()
    local parts = {}
    for i = 1, COUNT do
      local record = records[i]
      local pos, vel = record.pos, record.vel
      parts[i] = pack("fffffffi4", pos[1], pos[2], pos[3], vel[1], vel[2], vel[3], record.mass, record.id)
    end
    buffer:write(table.concat(parts))
  end)
  assert(buffer:bytes() == marshalled, "the tables and the packed strings give different bytes")
  list, buffer = nil, nil
  return seconds
end

return {
  {
    name = "a million 32-byte records from tables",
    run = from_tables,
    peers = { { "string.pack", lua = from_packed_strings, rate_at_least = 3 } },
  },
}
