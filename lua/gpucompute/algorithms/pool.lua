-- What the algorithms keep for each device: compiled programs and scratch memory.
local core = require("gpucompute.core")
local gpu = require("gpucompute")
local tuning = require("gpucompute.algorithms.tuning")

local MAX_BUILDS = 512 -- a script may well build a new expression for every call
local KEPT_WORDS = 2 ^ 24
local WEAK_KEYS, WEAK_VALUES = { __mode = "k" }, { __mode = "v" }
local TAG_STEP, RECORDED_TAG = 4, 0xFFFC -- see lookback.glsl

---@alias gpucompute.Scratch { buffer: gpucompute.Buffer, words: integer, is_recorded?: boolean }

---@class gpucompute.Pool
---@field device gpucompute.Device
---@field limits table<string, any>
---@field tuning gpucompute.Tuning
---@field counters gpucompute.Buffer zero between calls: a ticket, and TALLIES words from FIRST_TALLY
---@field nothing gpucompute.Buffer empty, for a `length` that is not given
---@field private programs table a tree, with a level for each argument of a build
---@field private latest table<function, table> for each build, the leaf of that tree that was used last
---@field private builds integer
---@field private entries table<string, gpucompute.Scratch> weak
---@field private keepers table<string, table> for each entry, what keeps it alive
---@field private tag integer
local Pool = { FIRST_TALLY = 64, TALLIES = 4096 }
Pool.__index = Pool

---@param device gpucompute.Device
---@return gpucompute.Pool
function Pool.of(device)
  local kept = core.kept_with(device) -- LuaJIT never drops a weak key that its own value refers to
  kept.pool = kept.pool
    or setmetatable({
      device = device,
      limits = device.limits,
      tuning = tuning.of(device),
      counters = gpu.buffer("uint", Pool.FIRST_TALLY + Pool.TALLIES, { device = device }),
      nothing = gpu.buffer("uint", 0, { device = device }),
      programs = {},
      latest = {},
      builds = 0,
      entries = setmetatable({}, WEAK_VALUES),
      keepers = {},
      tag = 0,
    }, Pool)
  return kept.pool
end

local type_keys = setmetatable({}, WEAK_KEYS)

local function key_of(value)
  if type(value) ~= "userdata" then return value or false end
  type_keys[value] = type_keys[value] or value.layout .. value.identity
  return type_keys[value]
end

---The result of `build(self, ...)`, made once for each list of up to six arguments: types, strings, numbers,
---booleans or nil. Equal types count as one.
---@generic T
---@param build fun(pool: gpucompute.Pool, ...): T
---@param a any
---@param b? any
---@param c? any
---@param d? any
---@param e? any
---@param f? any
---@return T
function Pool:program(build, a, b, c, d, e, f)
  local last = self.latest[build]
  if last and last.a == a and last.b == b and last.c == c and last.d == d and last.e == e and last.f == f then
    return last.program
  end
  if self.builds >= MAX_BUILDS then
    self.programs, self.builds = {}, 0
  end
  local node = self.programs
  for i = 1, 6 do
    local key = key_of((select(i, a, b, c, d, e, f)))
    node[key] = node[key] or {}
    node = node[key]
  end
  if not node[build] then
    self.builds = self.builds + 1
    node[build] = { a = a, b = b, c = c, d = d, e = e, f = f, program = build(self, a, b, c, d, e, f) }
  end
  self.latest[build] = node[build]
  return node[build].program
end

---At least `words` of uint, shared by every call that asks for this name. The pool keeps a small one for
---good, and a large one for as long as a buffer that needed it.
---@param name string
---@param words integer
---@param user gpucompute.Buffer
---@param zeroed? boolean whether a new buffer must start as zeros
---@return gpucompute.Buffer
function Pool:scratch(name, words, user, zeroed)
  local entry = self.entries[name]
  if not entry or entry.words < words then
    if entry and not entry.is_recorded then entry.buffer:release() end
    self.entries[name] = nil
    entry =
      { buffer = core.buffer(self.nothing.type, words, self.device, false, nil, not zeroed), words = words }
    self.entries[name], self.keepers[name] = entry, setmetatable({}, WEAK_KEYS)
  end
  local is_small = entry.words <= KEPT_WORDS
  if is_small or words > KEPT_WORDS then self.keepers[name][is_small and self or user] = entry end
  entry.is_recorded = entry.is_recorded or core.is_recording(self.device)
  return entry.buffer
end

---Statuses for a look-back, and a tag that none of them holds yet. A replay cannot take a new tag, so a
---recorded call clears them instead.
---@param words integer
---@param user gpucompute.Buffer
---@return gpucompute.Buffer statuses
---@return integer tag
function Pool:statuses(words, user)
  local statuses = self:scratch("statuses", words, user, true)
  if core.is_recording(self.device) then
    statuses:slice(1, words):fill(0)
    return statuses, RECORDED_TAG
  end
  if self.tag + TAG_STEP == RECORDED_TAG then
    statuses:fill(0)
    self.tag = 0
  end
  self.tag = self.tag + TAG_STEP
  return statuses, self.tag
end

---The `length` option as a kernel's argument. It is copied if the call writes where it lies.
---@param length? gpucompute.Buffer
---@param written gpucompute.Buffer
---@param also_written? gpucompute.Buffer
---@return gpucompute.Buffer
function Pool:length(length, written, also_written)
  if not length then return self.nothing end
  if not (core.overlap(length, written) or also_written and core.overlap(length, also_written)) then
    return length
  end
  local copy = self:scratch("length", 1, length)
  copy:copy(length:slice(1, 1))
  return copy
end

return Pool
