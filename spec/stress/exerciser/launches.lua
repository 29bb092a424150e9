-- Random launches of the exerciser's kernels. Each lists the handles that it uses, and has a kernel, a grid,
-- the arguments after `k` and `delay`, and `apply`, which does the same to the model.
local World = require("spec.stress.exerciser.world")
local lists = require("spec.support.lists")
local programs = require("spec.stress.exerciser.programs")
local values = require("spec.stress.exerciser.values")

local WORD = values.WORD

local launches = {}

local function launch(kernel, grid, arguments, apply)
  local described = { kernel = kernel, grid = grid, arguments = {}, apply = apply }
  for i, argument in ipairs(arguments) do
    local is_handle = type(argument) == "table"
    described[#described + 1] = is_handle and argument or nil
    described.arguments[i] = is_handle and argument.object or argument
  end
  return described
end

-- A direct call reads an overlapping input as it was. A list promises nothing of the kind.
function launches.blend(world, k, is_listed)
  local x, y = values.pair(world, "words")
  local from, to = x.range, y.range
  if is_listed and World.overlap(from, to) then
    world.makers.words(world) -- those in the pool may all overlap
    return launches.blend(world, k, is_listed)
  end
  return launch(programs.blend, to.count, { x, y }, function()
    local added = world:get(from)
    world:put(
      to,
      lists.map(world:get(to), function(word, i)
        return (word * 3 + added[i] + k) % WORD
      end)
    )
  end)
end

local function apart(world)
  local x, y = values.nonempty(world, "words"), values.nonempty(world, "words")
  y = values.part(world, "words", y, world.random:integer(1, y.range.count))
  if not World.overlap(x.range, y.range) then return x, y end
  world.makers.words(world)
  return apart(world)
end

local function rotate(world, k, from, to)
  local source = world:get(from)
  world:put(
    to,
    lists.generate(to.count, function(i)
      return (source[(i - 1 + k) % #source + 1] + 1) % WORD
    end)
  )
end

function launches.rotate(world, k)
  local x, y = apart(world)
  local from, to = x.range, y.range
  return launch(programs.rotate, to.count, { x, y }, function()
    rotate(world, k, from, to)
  end)
end

-- Its grid is what the kernel `measure` leaves in the world's counter.
function launches.counted(world, k)
  local x, y = apart(world)
  local from, to = x.range, y.range
  return launch(programs.rotate, world.counter, { x, y }, function()
    rotate(world, k, from, World.subrange(to, 0, world:get(from)[1] % (to.count + 1)))
  end)
end

function launches.weigh(world, k)
  local triples = world:pick("triples")
  local range, weights = triples.range, values.contents(world, "words", programs.WEIGHTS, {})
  local described = launch(programs.weigh, range.count / 3, { false, triples }, function()
    local words = world:get(range)
    for id = 0, range.count / 3 - 1 do
      words[3 * id + 1] = (words[3 * id + 1] + words[3 * id + 2] + k) % WORD
      words[3 * id + 3] = (words[3 * id + 3] + weights[id % #weights + 1]) % WORD
    end
    world:put(range, words)
  end)
  described.arguments[1] = values.perhaps_treacherous(world, weights, described)
  return described
end

function launches.trade(world)
  local words, canvas = values.nonempty(world, "words"), world.canvas
  local count = math.min(words.range.count, canvas.range.count)
  local a, b = World.subrange(words.range, 0, count), World.subrange(canvas.range, 0, count)
  return launch(programs.trade, count, { words, canvas }, function()
    local old = world:get(a)
    world:put(a, world:get(b))
    world:put(b, old)
  end)
end

-- A handle, an index into it from 0, and the range of that node.
local function pick_node(world)
  local nodes = values.nonempty(world, "nodes")
  local index = world.random:integer(0, nodes.range.count - 1)
  return nodes, index, World.subrange(nodes.range, index, 1)
end

function launches.poke(world, k)
  local nodes, index, place = pick_node(world)
  return launch(programs.poke, programs.POKE_THREADS, { nodes, index }, function()
    local data = world:get(place)[1][1]
    if not data then return end
    data = World.subrange(data, 0, math.min(data.count, programs.POKE_THREADS))
    world:put(
      data,
      lists.map(world:get(data), function(word)
        return (word + k) % WORD
      end)
    )
  end)
end

function launches.walk(world, k)
  local nodes, index, place = pick_node(world)
  local result = values.nonempty(world, "words")
  local to = World.subrange(result.range, 0, 1)
  local function chosen(range)
    return range and range.count > 0 and world:get(World.subrange(range, k % range.count, 1))[1]
  end
  return launch(programs.walk, 1, { nodes, index, result }, function()
    local node, sum = world:get(place)[1], 0
    for _ = 1, programs.HOPS do
      sum, node = sum + node.value + (chosen(node[1]) or 0), chosen(node[2]) or node
    end
    world:put(to, { sum % WORD })
  end)
end

function launches.link(world, k)
  local nodes, index, place = pick_node(world)
  local words, others = values.nonempty(world, "words"), world:pick("nodes")
  local node = { World.subrange(words.range, k % words.range.count, 1), others.range, value = k }
  return launch(programs.link, 1, { nodes, index, words, others }, function()
    world:put(place, { node })
  end)
end

function launches.steal(world)
  local nodes, index, place = pick_node(world)
  local others = values.nonempty(world, "nodes")
  local from = others.range
  return launch(programs.steal, 1, { nodes, index, others }, function()
    local node = world:get(place)[1]
    world:put(place, { { world:get(from)[1][1], node[2], value = node.value } })
  end)
end

return launches
