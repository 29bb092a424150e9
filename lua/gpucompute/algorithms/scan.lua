-- buf:scan
local Pool = require("gpucompute.algorithms.pool")
local gpu = require("gpucompute")
local operator = require("gpucompute.algorithms.operator")
local options = require("gpucompute.algorithms.options")
local program = require("gpucompute.algorithms.program")

---@class gpucompute.ScanOptions
---@field op? gpucompute.Operator "+" by default
---@field inclusive? boolean
---@field out? gpucompute.Buffer may be the buffer itself
---@field length? gpucompute.Buffer its first `uint` is the number of elements to use
---@field header? string GLSL for the expressions to use

local WHAT = "buf:scan"
local KEYS = { op = true, inclusive = true, out = true, length = true, header = true }

local function build(pool, op, is_users, T, inclusive, in_place, header)
  local plan = {
    name = "scan",
    shape = pool.tuning.shapes.scan,
    element = T,
    value = T,
    args = { { "target_buffer", gpu.output(T) } },
    files = { "load", "combine", "lookback", "scan" },
    defines = { ITEM_T = "VALUE_T", NO_ITEM = "IDENTITY", INCLUSIVE = inclusive, IN_PLACE = in_place },
    header = header,
    expressions = {},
  }
  operator.add_to(plan, op, is_users)
  return program.compile_looking_back(pool, plan)
end

---@param source gpucompute.Buffer
---@param given? gpucompute.ScanOptions
---@return gpucompute.Buffer
return function(source, given)
  local T, device, count
  given, T, device, count = options.read(source, given, KEYS, WHAT)
  local op, is_users, identity = operator.read(given.op == nil and "+" or given.op, WHAT)
  local inclusive = options.flag(given, "inclusive", WHAT)
  local pool = Pool.of(device)
  local out = options.buffer(device, given, "out", WHAT, T, count)
  local length = options.cell(device, given, "length", WHAT)
  local in_place = options.is_in_place(source, out, WHAT)
  local scan = pool:program(build, op, is_users, T, inclusive, in_place, given.header)
  out = out or gpu.buffer(T, count, { device = device })
  local tiles = math.max(1, math.ceil(count / scan.tile))
  scan.kernel:dispatch(
    tiles * scan.threads,
    source,
    pool:length(length, out),
    pool.counters,
    out,
    identity,
    pool:statuses(tiles * scan.status_words, source)
  )
  return out
end
