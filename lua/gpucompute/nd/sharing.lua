-- Arrays over buffers, and buffers over arrays.
local arguments = require("gpucompute.nd.base.arguments")
local arrays = require("gpucompute.nd.arrays")
local core = require("gpucompute.core")
local dtypes = require("gpucompute.nd.base.dtypes")
local errors = require("gpucompute.support.errors")
local scalars = require("gpucompute.types.scalars")
local types = require("gpucompute.types")

local FROM_KEYS = { dtype = true }
local COMPONENTS = { x = 0, y = 1, z = 2, w = 3, r = 0, g = 1, b = 2, a = 3 }

local sharing = {}

local function field_names(T)
  local names = {}
  for _, field in ipairs(T.kind == "record" and T.fields or {}) do
    names[field.name] = true
  end
  return names
end

-- Adds the axes of the arrays that `place` is within, until its type is one for which `is_reached` holds.
local function descend(place, is_reached)
  while place.type.count and not is_reached(place.type) do
    local T, axis = place.type, #place.shape + 1
    place.shape[axis], place.strides[axis], place.type = T.count, T.stride, T.element
  end
end

local function is_vector(T)
  return T.kind == "vector"
end

local function enter_field(place, name)
  descend(place, is_vector)
  local T = place.type
  local field = T.kind == "record" and types.find_field(T, name)
  if field then
    place.type, place.offset = field.type, place.offset + field.offset
  elseif is_vector(T) and (COMPONENTS[name] or T.count) < T.count then
    place.type, place.offset = T.element, place.offset + COMPONENTS[name] * T.stride
  else
    errors.raise(
      "nd.from: %s has no field %s%s",
      T.name,
      errors.show(name),
      errors.suggest(name, field_names(T))
    )
  end
end

-- Where the numbers of a field lie, in bytes.
local function locate(buffer, path)
  local place = { type = buffer.type, shape = { #buffer }, strides = { buffer.type.size }, offset = 0 }
  for name in (path and path .. "." or ""):gmatch("(.-)%.") do
    enter_field(place, name)
  end
  descend(place, function() end)
  local T = place.type
  if T.kind == "record" then
    errors.raise("nd.from: name a field of the record %s%s", T.name, errors.suggest(nil, field_names(T)))
  elseif T.kind ~= "scalar" and T.kind ~= "enum" then
    errors.raise("nd.from: an array cannot hold %s", T.name)
  end
  return place, dtypes.by_name[T.kind == "enum" and "uint" or scalars.glsl_name(T.name)]
end

-- Takes a last axis of two floats for the parts of complex numbers.
local function pair_up(place, part, wanted)
  local is_pairs = wanted.kind == "complex" and wanted.part == part and #place.shape > 1
  is_pairs = is_pairs and table.remove(place.shape) == 2 and table.remove(place.strides) == part.size
  for _, distance in ipairs({ place.offset, place.start, (table.unpack or unpack)(place.strides) }) do
    is_pairs = is_pairs and distance % wanted.size == 0
  end
  if not is_pairs then
    errors.raise("nd.from: these %s cannot be viewed as %s; use astype", part.name, wanted.name)
  end
end

local function of_buffer(buffer, path, options)
  local place, dtype = locate(buffer, path)
  local wanted = options.dtype ~= nil and dtypes.named(options.dtype, "nd.from") or dtype
  place.start = core.placement(buffer)
  if wanted ~= dtype then pair_up(place, dtype, wanted) end
  for axis, stride in ipairs(place.strides) do
    place.strides[axis] = math.floor(stride / wanted.size)
  end
  local flat = core.array_of(buffer, wanted.id)
  return core.array_view(flat, place.shape, place.strides, math.floor(place.offset / wanted.size))
end

local function of_image(image)
  local texels = image:buffer()
  local T = texels.type
  local shape = { image.height, image.width, T.count or 1 }
  if image.dimensions == 3 or image.is_layered then table.insert(shape, 1, image.depth * image.layers) end
  return arrays.adopt(texels, dtypes.by_name[(T.element or T).name], shape)
end

---A view of a buffer's numbers, or of one field of its records; or a copy of an image's texels.
---@param source gpucompute.Buffer|gpucompute.Image
---@param field? string such as "pos", "pos.x" or "body.mass"
---@param options? { dtype?: string } a complex dtype takes a last axis of two floats as one number
---@return gpucompute.Array
---@overload fun(source: gpucompute.Buffer, options: { dtype?: string }): gpucompute.Array
function sharing.from(source, field, options)
  field, options = arguments.then_options(field, options, FROM_KEYS, "nd.from")
  if field ~= nil then errors.check_type(field, "string", "nd.from: the field") end
  if core.describe(source) then return of_buffer(source, field, options) end
  if getmetatable(source) ~= "gpucompute.image" then
    errors.raise("nd.from takes a buffer or an image, not %s; nd.array takes lists", errors.show(source))
  end
  if field ~= nil or options.dtype ~= nil then
    errors.raise("nd.from: an image has no fields or other dtypes")
  end
  return of_image(source)
end

-- The type of that name, if its numbers are the last axes of the array with no gaps.
local function type_of_last_axes(name, shape, dtype)
  local is_known, T = pcall(types.type, name)
  if not is_known or T.kind == "scalar" or T.name == dtype.glsl then return nil end
  local place = { type = T, shape = {}, strides = {} }
  descend(place, function() end)
  local fits = place.type.name == dtype.name and T.size == arguments.size_of(place.shape) * dtype.size
  for axis, extent in ipairs(place.shape) do
    fits = fits and shape[#shape - #place.shape + axis] == extent
  end
  return fits and T or nil
end

---The buffer that a kernel gets for an array. The C module calls this.
---@param x gpucompute.Array
---@param element string the name of the type that the kernel takes
---@param is_written boolean
---@param may_be_stored boolean
---@return gpucompute.Buffer
function sharing.as_argument(x, element, is_written, may_be_stored)
  local shape, id, _, _, _, is_contiguous = core.array_layout(x)
  if is_written and not is_contiguous then
    local text =
      "a kernel cannot write to a view of shape %s that is not contiguous; pass a copy, and assign it back"
    errors.raise(text, arguments.show_shape(shape))
  end
  local buffer, T =
    arrays.flat_buffer(x, true, may_be_stored), type_of_last_axes(element, shape, dtypes.by_id[id])
  if not T and element ~= dtypes.by_id[id].glsl and element:find("vec%d$") then
    errors.raise(
      "an array of %s of shape %s cannot serve as a buffer of %s",
      dtypes.by_id[id].name,
      arguments.show_shape(shape),
      element
    )
  end
  return T and core.cast(buffer, T) or buffer
end

return sharing
