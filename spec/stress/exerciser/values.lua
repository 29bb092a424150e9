-- Random contents, in the forms that the model and the library take.
local World = require("spec.stress.exerciser.world")
local lists = require("spec.support.lists")

local values = { WORD = 4294967296, EMPTY_NODE = { false, false, value = 0 } }

-- How many cells an element takes.
values.WIDTHS = { words = 1, triples = 3, nodes = 1 }

function values.word(world)
  return world.random:step()
end

-- Mostly short, and sometimes past the size at which copies change their method.
function values.length(world)
  local choice = world.random:real()
  return world.random:integer(choice < 0.02 and 0 or 1, choice < 0.9 and 40 or choice < 0.99 and 600 or 6000)
end

local function random_node(world, uses)
  local node, record = { value = values.word(world) }, {}
  for i, field in ipairs({ { "data", "words" }, { "next", "nodes" } }) do
    local handle = #world.pools[field[2]] > 1 and world.random:chance(0.6) and world:pick(field[2])
    node[i], record[field[1]] = handle and handle.range, handle and handle.object
    uses[#uses + 1] = handle or nil
    uses.roots[#uses.roots + 1] = handle and handle.range or nil
  end
  record.value = node.value
  return node, record
end

-- Returns the cells and the list of so many elements, and adds what they refer to to the call `uses`.
function values.contents(world, kind, count, uses)
  local cells, list = {}, {}
  uses.roots = uses.roots or {}
  for i = 1, count do
    if kind == "nodes" then
      cells[i], list[i] = random_node(world, uses)
    elseif kind == "words" then
      cells[i] = values.word(world)
      list[i] = cells[i]
    else
      local a, x, y = values.word(world), values.word(world), values.word(world)
      cells[3 * i - 2], cells[3 * i - 1], cells[3 * i] = a, x, y
      list[i] = i % 2 == 0 and { a = a, v = { x, y } } or { a, { x = x, y = y } }
    end
  end
  return cells, list
end

function values.bytes(words)
  return table.concat(lists.map(words, function(word)
    local floor = math.floor
    return string.char(word % 256, floor(word / 256) % 256, floor(word / 65536) % 256, floor(word / 16777216))
  end))
end

-- Usually the list itself. Otherwise a proxy that, while it is read, collects garbage or releases one of the
-- handles that the call uses.
function values.perhaps_treacherous(world, list, uses)
  if #list == 0 or not world.random:chance(0.05) then return list end
  local moment = world.random:integer(1, #list)
  local victim = #uses > 0 and world.random:chance(0.7) and world.random:pick(uses)
  local proxy = lists.map(list, function(item, i)
    return i ~= moment and item or nil
  end)
  if #proxy ~= #list and _VERSION == "Lua 5.1" then return list end -- it has no __len for tables
  return setmetatable(proxy, {
    __len = function()
      return #list
    end,
    __index = function(_, i)
      if victim then world:release(victim) end
      if not victim or moment % 4 == 0 then collectgarbage() end
      return list[i]
    end,
  })
end

function values.length_of(kind, handle)
  return math.floor(handle.range.count / values.WIDTHS[kind])
end

-- A handle on `count` elements somewhere in the handle. That of a dead handle is the handle itself.
function values.part(world, kind, handle, count)
  local length, width = values.length_of(kind, handle), values.WIDTHS[kind]
  if count == length then return handle end
  local first = world.random:integer(0, length - count)
  local succeeded, slice = world:attempt({
    handle,
    run = function()
      return handle.object:slice(first + 1, count)
    end,
  })
  if not succeeded then return handle end
  return { object = slice, range = World.subrange(handle.range, first * width, count * width) }
end

-- Two handles of one length, which often overlap.
function values.pair(world, kind)
  local a = world:pick(kind)
  local b = world.random:chance(0.2) and a or world:pick(kind)
  local count = math.min(values.length_of(kind, a), values.length_of(kind, b))
  if world.random:chance(0.5) then count = world.random:integer(math.min(count, 1), count) end
  a, b = values.part(world, kind, a, count), values.part(world, kind, b, count)
  if a.range.count == b.range.count then return a, b end
  return values.pair(world, kind)
end

function values.nonempty(world, kind)
  for _ = 1, 4 do
    local handle = world:pick(kind)
    if handle.range.count > 0 then return handle end
  end
  world.makers[kind](world)
  return values.nonempty(world, kind)
end

return values
