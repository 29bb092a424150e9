-- sort, argsort and topk.
local Pool = require("gpucompute.algorithms.shared.pool")
local arguments = require("gpucompute.nd.base.arguments")
local arithmetic = require("gpucompute.nd.arithmetic")
local arrays = require("gpucompute.nd.arrays")
local core = require("gpucompute.core")
local dtypes = require("gpucompute.nd.base.dtypes")
local errors = require("gpucompute.support.errors")
local keys = require("gpucompute.nd.order.keys")
local lines_of_buffer = require("gpucompute.nd.order.lines")
local operations = require("gpucompute.nd.engine.operations")
local selecting = require("gpucompute.nd.select")
local slicing = require("gpucompute.nd.slicing")
local top = require("gpucompute.nd.order.top")

local FLOAT, INT, UINT, UINT64 =
  dtypes.by_name.float, dtypes.by_name.int, dtypes.by_name.uint, dtypes.by_name.uint64_t
-- The rank of a float is as in keys.glsl. A number with a NaN in either part comes behind the others.
local RANK_TEXT = "B << 1 > 0xFF000000u ? ~0u : (int(B) < 0 ? -B : B | 0x80000000u) ^ b"
local RANK = { name = "rank", arity = 2, glsl = { any = RANK_TEXT:gsub("B", "floatBitsToUint(a)") } }
local JOIN_TEXT = "packUint2x32(b == ~0u && a != ~0u ? uvec2(a, ~1u) : uvec2(b, a))"
local JOIN_RANKS = { name = "join ranks", arity = 2, glsl = { any = JOIN_TEXT } }
local SORT_KEYS, TOPK_KEYS = { axis = true, descending = true }, { axis = true, largest = true }

local sorting = {}

-- The view in which the axis and the last have changed places.
local function swapped(x, axis)
  local shape, _, _, strides, offset = core.array_layout(x)
  local last = #shape
  shape[axis], shape[last], strides[axis], strides[last] =
    shape[last], shape[axis], strides[last], strides[axis]
  return core.array_view(x, shape, strides, offset)
end

local function order_reals(x, kept, wanted, order_mask)
  local shape, id, device, _, _, is_contiguous = core.array_layout(x)
  local dtype, extent, size = dtypes.by_id[id], shape[#shape], arguments.size_of(shape)
  shape[#shape] = kept
  if size * kept == 0 then
    return arrays.uninitialized(shape, dtype, device), arrays.uninitialized(shape, INT, device)
  end
  local is_copied = not is_contiguous or select(7, core.array_layout(x))
  local source = is_copied and arrays.convert(x, dtype) or x
  local numbers = arrays.flat_buffer(source)
  if is_copied then source:release() end
  local count = math.floor(size / extent)
  local lines =
    { pool = Pool.of(device), numbers = numbers, count = count, extent = extent, order_mask = order_mask }
  local sorted, positions = (kept < extent and top or lines_of_buffer.sort)(lines, kept, wanted, is_copied)
  if sorted ~= numbers then numbers:release() end
  return sorted and arrays.adopt(sorted, dtype, shape), positions and arrays.adopt(positions, INT, shape)
end

-- An integer for each complex number of two floats, in the order of the numbers.
local function joint_ranks(x, order_mask)
  local device, rank = select(3, core.array_layout(x)), operations.rule(RANK, { FLOAT, UINT }, UINT)
  local real = core.array_apply(rank, device, arithmetic.real(x), order_mask)
  local imaginary = core.array_apply(rank, device, arithmetic.imag(x), order_mask)
  return core.array_apply(operations.rule(JOIN_RANKS, { UINT, UINT }, UINT64), device, real, imaginary)
end

-- Stable sorts from the least weighty key: the imaginary part, the real part, and which of them are NaN.
local function order_by_parts(x, extent, order_mask)
  local real, imaginary = arithmetic.real(x), arithmetic.imag(x)
  local nans = arrays.convert(arithmetic.isnan(real), INT) * 2 + arithmetic.isnan(imaginary)
  local _, positions = order_reals(imaginary, extent, "positions", order_mask)
  for _, pass in ipairs({ { real, order_mask }, { nans, keys.ASCENDING } }) do
    local _, moves = order_reals(selecting.take_along_axis(pass[1], positions), extent, "positions", pass[2])
    positions = selecting.take_along_axis(positions, moves)
  end
  return positions
end

local function order_complex(x, kept, wanted, order_mask)
  local shape, dtype, device = arrays.describe(x)
  local positions
  if dtype.part == FLOAT and device.features.int64 then
    positions = select(2, order_reals(joint_ranks(x, order_mask), kept, "positions", keys.ASCENDING))
  else
    positions =
      arrays.convert(slicing.along(order_by_parts(x, shape[#shape], order_mask), #shape, 1, kept), INT)
  end
  return wanted ~= "positions" and selecting.take_along_axis(x, positions) or nil, positions
end

local function restored(x, axis)
  if not x or axis == #core.array_layout(x) then return x end
  local view = swapped(x, axis)
  local copy = arrays.convert(view, (select(2, arrays.describe(x))))
  x:release()
  view:release()
  return copy
end

---The first `kept` of each sorted line along the axis, and their indices.
---@param x gpucompute.Array
---@param axis integer
---@param kept integer
---@param wanted "numbers"|"positions"|"both"
---@param descends boolean
---@return gpucompute.Array numbers
---@return gpucompute.Array positions
local function order(x, axis, kept, wanted, descends)
  local view, order_mask = swapped(x, axis), descends and keys.DESCENDING or keys.ASCENDING
  local is_complex = select(2, arrays.describe(x)).kind == "complex"
  local numbers, positions = (is_complex and order_complex or order_reals)(view, kept, wanted, order_mask)
  view:release()
  return restored(numbers, axis), restored(positions, axis)
end

local function read_flag(options, name, what)
  if options[name] ~= nil then errors.check_type(options[name], "boolean", what .. ": " .. name) end
  return options[name]
end

local function sort_whole(x, axis, options, wanted, what)
  x = arrays.coerce(x, what)
  axis, options = arguments.then_options(axis, options, SORT_KEYS, what)
  local shape = core.array_layout(x)
  axis = arguments.axis(axis or options.axis or -1, shape, what)
  local descends = read_flag(options, "descending", what) or false
  slicing.rehearse_shorter(x, axis, 1, function(start, length)
    order(start, axis, length, wanted, descends)
  end)
  return order(x, axis, shape[axis], wanted, descends)
end

---A copy in which each line along the axis, by default the last, ascends. NaN comes last.
---@param x gpucompute.Array
---@param axis? integer
---@param options? { descending?: boolean }
---@return gpucompute.Array
function sorting.sort(x, axis, options)
  return (sort_whole(x, axis, options, "numbers", "sort"))
end

---The indices that sort each line. Equal elements keep their order.
---@param x gpucompute.Array
---@param axis? integer
---@param options? { descending?: boolean }
---@return gpucompute.Array
function sorting.argsort(x, axis, options)
  return (select(2, sort_whole(x, axis, options, "positions", "argsort")))
end

---The k largest of each line, from the largest down, and their indices. Of equal elements the first win.
---@param x gpucompute.Array
---@param k integer
---@param axis? integer by default the last
---@param options? { largest?: boolean }
---@return gpucompute.Array values
---@return gpucompute.Array indices
function sorting.topk(x, k, axis, options)
  x = arrays.coerce(x, "topk")
  axis, options = arguments.then_options(axis, options, TOPK_KEYS, "topk")
  local shape = core.array_layout(x)
  axis, k =
    arguments.axis(axis or options.axis or -1, shape, "topk"),
    errors.check_integer(k, 0, 2 ^ 31 - 1, "topk: k")
  if k > shape[axis] then
    local text = "topk: k is %d, but axis %d of an array of shape %s has fewer elements"
    errors.raise(text, k, axis, arguments.show_shape(shape))
  end
  local descends = read_flag(options, "largest", "topk") ~= false
  slicing.rehearse_shorter(x, axis, k, function(start)
    order(start, axis, k, "both", descends)
  end)
  return order(x, axis, k, "both", descends)
end

return sorting
