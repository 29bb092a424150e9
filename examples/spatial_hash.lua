-- Counts each point's neighbours through a spatial hash grid. A sort gathers the points of each bucket, and a
-- scan of the buckets' sizes tells where each starts, so a point looks at 27 cells instead of every point.
local gpu = require("gpucompute")

local COUNT, BUCKETS, RADIUS = 50000, 65536, 1 / 32

local GRID = ([[
  const float RADIUS = %.9g;
  ivec3 cell_of(vec3 point) { return ivec3(floor(point / RADIUS)); }
  uint bucket_of(ivec3 cell) {
    uvec3 spread = uvec3(cell) * uvec3(0x9E3779B1u, 0x85EBCA77u, 0xC2B2AE3Du);
    return ((spread.x ^ spread.y ^ spread.z) >> 12) %% %du;
  }
]]):format(RADIUS, BUCKETS)

local points = gpu.random("vec3", COUNT, 7)
local buckets = points:map("bucket_of(cell_of(x))", { type = "uint", header = GRID })
buckets:sort({ values = points })
-- One bin more than there are buckets, so that the last bucket has an end too.
local starts = buckets:histogram({ bins = BUCKETS + 1, min = 0, max = BUCKETS + 1 }):scan()

local count_neighbours = gpu.kernel({
  args = {
    { "points", gpu.input("vec3") },
    { "starts", gpu.input("uint") },
    { "counts", gpu.output("uint") },
  },
  header = GRID,
  body = [[
    uint found = 0;
    for (int near = 0; near < 27; near++) {
      ivec3 cell = cell_of(points[id]) + ivec3(near % 3, near / 3 % 3, near / 9) - 1;
      uint bucket = bucket_of(cell);
      for (uint other = starts[bucket]; other < starts[bucket + 1]; other++) {
        bool in_cell = cell_of(points[other]) == cell; // cells can share a bucket
        if (in_cell && other != id && distance(points[other], points[id]) < RADIUS) found++;
      }
    }
    counts[id] = found;
  ]],
})
local counts = gpu.buffer("uint", COUNT)
count_neighbours(points, starts, counts)

-- Some of the points again, against every other one.
local all = points:read()
for i = 1, COUNT, 2500 do
  local p, found = all[i], -1
  for _, q in ipairs(all) do
    if (p[1] - q[1]) ^ 2 + (p[2] - q[2]) ^ 2 + (p[3] - q[3]) ^ 2 < RADIUS ^ 2 then found = found + 1 end
  end
  assert(counts[i] == found)
end
print(
  ("%d points have %.2f neighbours on average, and at most %d"):format(
    COUNT,
    counts:reduce("+") / COUNT,
    counts:reduce("max")
  )
)
