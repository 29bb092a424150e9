-- The members that a GLSL struct needs besides a record's fields, for those to lie where the record has them.
-- A filler is an array of words, or of a scalar that the record has, to need no further feature.
local round_up = require("gpucompute.support.round_up")
local scalars = require("gpucompute.types.scalars")
local types = require("gpucompute.types")

local fillers = {}

local function last_scalar(T)
  while T.stride or T.kind == "record" do
    T = T.element or T.fields[#T.fields].type
  end
  return types.type(T.extent >= 4 and "uint" or scalars.glsl_name(T.name))
end

---GLSL's scalar layout does not round a struct up to its alignment as C does, so a last member fills it.
---@param T gpucompute.Type a record
---@return gpucompute.Type? array
function fillers.padding(T)
  local last = T.fields[#T.fields]
  local bytes = T.layout == "c" and not T.has_gaps and T.size - last.offset - last.type.extent or 0
  if bytes == 0 then return nil end
  local scalar = last_scalar(last.type)
  return types.array(scalar, math.floor(bytes / scalar.extent))
end

---The arrays that stand for the hidden bytes before a field, or at the end for the number after the last.
---@param T gpucompute.Type a record
---@param number integer
---@return gpucompute.Type[]
function fillers.gap(T, number)
  local before, field, arrays = T.fields[number - 1], T.fields[number], {}
  if not T.has_gaps then return arrays end
  local at, goal = before and before.offset + before.type.extent or 0, field and field.offset or T.size
  local function fill(scalar)
    local start = round_up(at, scalar.extent)
    local count = math.floor((goal - start) / scalar.extent)
    if count < 1 or round_up(at, field and field.type.align or 1) == goal then return end
    arrays[#arrays + 1], at = types.array(scalar, count), start + count * scalar.extent
  end
  if T.align >= 4 then fill(types.type("uint")) end
  fill(last_scalar((field or before).type))
  return arrays
end

return fillers
