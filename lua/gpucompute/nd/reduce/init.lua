-- The reductions, and how each reads its axes and options.
local arguments = require("gpucompute.nd.base.arguments")
local arrays = require("gpucompute.nd.arrays")
local core = require("gpucompute.core")
local dtypes = require("gpucompute.nd.base.dtypes")
local errors = require("gpucompute.support.errors")
local exponentials = require("gpucompute.nd.reduce.exponentials")
local masked = require("gpucompute.nd.reduce.masked")
local norm = require("gpucompute.nd.reduce.norm")
local run = require("gpucompute.nd.reduce.run")
local slicing = require("gpucompute.nd.slicing")

---@alias gpucompute.ReductionCall fun(x: gpucompute.Array, axes: any, options: table): gpucompute.Array

local OPTION_TYPES = { keepdims = "boolean", ddof = "number", correction = "number" }
local VALUE_TYPES = { number = true, boolean = true, cdata = true }
local NONE = {}
local show = arguments.show_shape

---@type table<string, gpucompute.Reduce>
local reduce = {}

local function check_options(name, options)
  for key, value in pairs(options) do
    if OPTION_TYPES[key] and (type(value) ~= OPTION_TYPES[key] or value ~= value) then
      errors.raise("%s: %s must be a %s, not %s", name, key, OPTION_TYPES[key], errors.show(value))
    end
  end
  if options.ddof and options.correction then errors.raise("%s: give ddof or correction, not both", name) end
  local initial, out = options.initial, options.out
  if initial ~= nil and not (VALUE_TYPES[type(initial)] or core.is_array(initial) and initial.ndim == 0) then
    errors.raise("%s: initial must be a number, not %s", name, errors.show(initial))
  end
  if out ~= nil and not core.is_array(out) then
    errors.raise("%s: out must be an array, not %s", name, errors.show(out))
  end
end

local function read_axes(name, x, axes, options)
  if options.axis ~= nil then
    if axes ~= nil then errors.raise("%s: the axis is given twice", name) end
    axes = options.axis
  end
  if type(axes) ~= "table" then return axes end
  return ((name == "cumsum" and arguments.axis or arguments.axes)(axes, x.shape, name))
end

local function store(name, result, out)
  local shape, wanted = show(out.shape), show(result.shape)
  if shape ~= wanted then errors.raise("%s: out has the shape %s, but the result %s", name, shape, wanted) end
  slicing.assign(out, result)
  return out
end

local function compute(name, x, axes, options)
  local wanted = options.dtype ~= nil and dtypes.named(options.dtype, name) or nil
  if options.where ~= nil or options.initial ~= nil then return masked(name, x, axes, options, wanted) end
  return run(name, x, axes, options.keepdims, wanted, options.ddof or options.correction)
end

-- For the calls that give a result for each element, whose kernels depend on the length.
local function rehearsing(call)
  return function(x, axes, options)
    if core.array_outline(x) == 1 then
      slicing.rehearse_shorter(x, 1, 1, function(start)
        call(start, axes, options)
      end)
    end
    return call(x, axes, options)
  end
end

local function cumsum(x, axes, options)
  return compute("cumsum", x, axes, options)
end

local function define(name, keys, call)
  local known = { axis = true, out = true }
  for key in keys:gmatch("%S+") do
    known[key] = true
  end
  reduce[name] = function(x, axes, options)
    x = arrays.coerce(x, name)
    if options == nil and type(axes) ~= "table" then
      return call and call(x, axes, NONE) or run(name, x, axes)
    end
    axes, options = arguments.then_options(axes, options, known, name)
    check_options(name, options)
    axes = read_axes(name, x, axes, options)
    local result = call and call(x, axes, options) or compute(name, x, axes, options)
    return options.out and store(name, result, options.out) or result
  end
end

define("sum", "keepdims dtype where initial")
define("prod", "keepdims dtype where initial")
define("any", "keepdims where")
define("all", "keepdims where")
define("min", "keepdims where initial")
define("max", "keepdims where initial")
define("argmin", "keepdims")
define("argmax", "keepdims")
define("mean", "keepdims dtype where")
define("var", "keepdims dtype where ddof correction")
define("std", "keepdims dtype where ddof correction")
define("cumsum", "dtype", rehearsing(cumsum))
define("norm", "keepdims ord", norm)
define("logsumexp", "keepdims", exponentials.logsumexp)
define("softmax", "", rehearsing(exponentials.softmax))

return reduce
