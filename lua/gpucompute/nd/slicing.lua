-- Parts of arrays, and assignment to them.
local arrays = require("gpucompute.nd.arrays")
local core = require("gpucompute.core")
local dtypes = require("gpucompute.nd.base.dtypes")
local operations = require("gpucompute.nd.engine.operations")

local slicing = { view = core.array_slice }

---The view of `count` elements from `first` along an axis, all of which it has.
---@param x gpucompute.Array
---@param axis integer
---@param first integer
---@param count integer
---@return gpucompute.Array
function slicing.along(x, axis, first, count)
  local shape, _, _, strides, offset = core.array_layout(x)
  shape[axis] = count
  return core.array_view(x, shape, strides, offset + (first - 1) * strides[axis])
end

---In a dry run that has guessed a length, the real call may get a shorter line than `x`, and so need other
---kernels. This then calls `action` with the start of the line, at twice the length each time.
---@param x gpucompute.Array
---@param axis integer
---@param least integer
---@param action fun(start: gpucompute.Array, length: integer)
function slicing.rehearse_shorter(x, axis, least, action)
  if not core.has_guessed(select(3, core.array_outline(x))) or x.shape[axis] ~= x.size then return end
  local length = math.max(least, 1)
  while length < x.size do
    action(slicing.along(x, axis, 1, length), length)
    length = 2 * length
  end
end

---Stores an array, a Lua value or nested lists in all of `target`, with broadcasting.
---@param target gpucompute.Array
---@param source any
function slicing.assign(target, source)
  local axes, id, device = core.array_outline(target)
  local dtype = dtypes.by_id[id]
  source = arrays.coerce(source, "assignment", dtype, device)
  while core.array_outline(source) > axes and #source == 1 do
    source = slicing.view(source, 1)
  end
  core.array_assign(operations.conversion(dtype), target, source)
end

return slicing
