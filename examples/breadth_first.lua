-- Breadth-first search, a frontier at a time. The size of each frontier stays on the GPU, where it is the
-- grid of the next dispatch, and the levels are recorded once and replayed.
local gpu = require("gpucompute")

local LEVELS_PER_REPLAY = 64
local UNREACHED = -1

local Vertex = gpu.struct("Vertex", { { "neighbours", gpu.input("uint") } })

-- Vertices join one queue as they are found. The frontier is the part of it that begins at `first`.
local Progress = gpu.struct("Progress", { { "first", "uint" }, { "queued", "uint" }, { "depth", "int" } })

local expand = gpu.kernel({
  name = "expand",
  args = {
    { "graph", gpu.input(Vertex) },
    { "depths", gpu.inout("int") },
    { "queue", gpu.inout("uint") },
    { "progress", gpu.inout(Progress) },
  },
  constants = { UNREACHED = UNREACHED },
  body = [[
    uint current = queue[progress[0].first + id];
    Vertex vertex = graph[current];
    for (int i = 0; i < vertex.neighbours.length(); i++) {
      uint next = vertex.neighbours[i];
      if (atomicCompSwap(depths[next], UNREACHED, progress[0].depth + 1) == UNREACHED)
        queue[atomicAdd(progress[0].queued, 1u)] = next;
    }
  ]],
})

local advance = gpu.elementwise({
  name = "advance",
  args = { { "progress", gpu.inout(Progress) }, { "frontier_size", gpu.inout("uint") } },
  body = [[
    progress.first += frontier_size;
    progress.depth++;
    frontier_size = progress.queued - progress.first;
  ]],
})

-- adjacency[v] lists the vertices, from 1, that v leads to. All the lists are slices of one buffer.
local function upload_graph(adjacency)
  local targets = {}
  for _, neighbours in ipairs(adjacency) do
    for _, vertex in ipairs(neighbours) do targets[#targets + 1] = vertex - 1 end
  end
  local edges, vertices, first = gpu.buffer("uint", targets), {}, 1
  for v, neighbours in ipairs(adjacency) do
    vertices[v] = { neighbours = #neighbours > 0 and edges:slice(first, #neighbours) }
    first = first + #neighbours
  end
  return gpu.buffer(Vertex, vertices)
end

-- Gives a buffer of each vertex's distance from `source`, or UNREACHED.
local function search(graph, source)
  local depths, queue = gpu.buffer("int", #graph), gpu.buffer("uint", #graph)
  depths:fill(UNREACHED)
  depths[source], queue[1] = 0, source - 1
  local progress = gpu.buffer(Progress, { { first = 0, queued = 1, depth = 0 } })
  local frontier_size = gpu.buffer("uint", { 1 })

  local levels = gpu.record(function()
    for _ = 1, LEVELS_PER_REPLAY do
      expand:dispatch(frontier_size, graph, depths, queue, progress)
      advance(progress, frontier_size)
    end
  end)
  repeat levels() until frontier_size[1] == 0 -- levels past the end have no threads
  return depths
end

if ... then return { upload_graph = upload_graph, search = search, unreached = UNREACHED } end

local SIDE = 100
local MOVES = { { 1, 2 }, { 2, 1 }, { 2, -1 }, { 1, -2 }, { -1, -2 }, { -2, -1 }, { -2, 1 }, { -1, 2 } }
local board = {}
for y = 0, SIDE - 1 do
  for x = 0, SIDE - 1 do
    local squares = {}
    for _, move in ipairs(MOVES) do
      local column, row = x + move[1], y + move[2]
      if math.min(column, row) >= 0 and math.max(column, row) < SIDE then
        squares[#squares + 1] = row * SIDE + column + 1
      end
    end
    board[#board + 1] = squares
  end
end

local moves = search(upload_graph(board), 1)
print(("a knight crosses a board of %d by %d in %d moves"):format(SIDE, SIDE, moves[#moves]))
