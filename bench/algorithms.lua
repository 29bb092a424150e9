-- The algorithms over random uint, beside CUB and CuPy. Plain kernels check every element of each result.
local data = require("harness.data")
local gpu = require("gpucompute")
local measure = require("harness.measure")
local settings = require("harness.settings")

-- `sorts` stands for `calls` in the rows that sort.
local SIZES = {
  { power = 28, calls = 100, sorts = 1 },
  { power = 24, calls = 1000, sorts = 16 },
  { power = 20, calls = 1000, sorts = 64 },
}
local SMALL_POWER, SMALL_TARGET = 20, 1.2
local BINS = 256

-- Runs the body for each element of `x`, with `buffers` under their keys, and gives `size` sums.
local function tally(size, body, buffers)
  local args = { { "sums", gpu.inout("uint") } }
  for name in pairs(buffers) do
    args[#args + 1] = { name, gpu.input("uint") }
  end
  buffers.sums = gpu.buffer("uint", size)
  gpu.kernel({ name = "tally", args = args, over = "x", body = body })(buffers)
  return buffers.sums
end

local function expect_everywhere(condition, buffers)
  local failures = tally(1, ("if (!(%s)) atomicAdd(sums[0], 1u);"):format(condition), buffers)[1]
  data.expect("the number of elements that fail " .. condition, failures, 0)
end

local function sum_of(term, x)
  local sum = 0
  for _, part in ipairs(tally(4096, ("atomicAdd(sums[id %% 4096u], %s);"):format(term), { x = x }):read()) do
    sum = (sum + part) % 2 ^ 32
  end
  return sum
end

local function reduce(count, calls)
  local x, options = data.random("uint", count), { out = gpu.buffer("uint", 1) }
  local seconds = measure.wall(function()
    x:reduce("+", options)
  end, { calls = calls })
  data.expect("the sum", options.out[1], sum_of("x[id]", x))
  return seconds
end

local function expect_scanned(x, before)
  expect_everywhere("before[id] == (id == 0 ? 0 : before[id - 1] + x[id - 1])", { x = x, before = before })
end

local function scan(count, calls)
  local x, options = data.random("uint", count), { out = gpu.buffer("uint", count) }
  local seconds = measure.wall(function()
    x:scan(options)
  end, { calls = calls })
  expect_scanned(x, options.out)
  return seconds
end

local function filter(count, calls)
  local x = data.random("uint", count)
  local options = { out = gpu.buffer("uint", count), count = gpu.buffer("uint", 1) }
  local seconds = measure.wall(function()
    x:filter("x < 0x80000000u", options)
  end, { calls = calls })
  local kept = x:map("~x >> 31")
  local places = kept:scan()
  expect_scanned(kept, places)
  expect_everywhere("x[id] >> 31 == 1 || y[places[id]] == x[id]", { x = x, y = options.out, places = places })
  data.expect("the number of matches", options.count[1], places[count] + kept[count])
  return seconds
end

local function histogram(count, calls)
  local x = data.random("uint", count)
  local options = { bins = BINS, min = 0, max = 2 ^ 32, out = gpu.buffer("uint", BINS) }
  local seconds = measure.wall(function()
    x:histogram(options)
  end, { calls = calls })
  data.expect_equal(options.out, tally(BINS, "atomicAdd(sums[x[id] >> 24], 1u);", { x = x }))
  return seconds
end

-- A sort works in place, so each call of a batch has a slice of its own, refilled before the batch.
local function time_sorts(count, calls, with_values)
  local unsorted, indices = data.random("uint", count * calls), gpu.range("uint", count * calls)
  local keys, values = gpu.buffer("uint", count * calls), gpu.buffer("uint", count * calls)
  local slices, options, call = {}, {}, 0
  for i = 1, calls do
    slices[i] = keys:slice((i - 1) * count + 1, count)
    options[i] = { values = with_values and values:slice((i - 1) * count + 1, count) or nil }
  end
  local function refill()
    keys:copy(unsorted)
    if with_values then values:copy(indices) end
    call = 0
  end
  local function sort_next()
    call = call + 1
    slices[call]:sort(options[call])
  end
  local seconds = measure.wall(sort_next, { calls = calls, prepare = refill })
  return seconds, unsorted:slice(1, count), slices[1], options[1].values
end

local function sort_keys(count, calls)
  local seconds, unsorted, x = time_sorts(count, calls, false)
  local scrambled = "(x[id] ^ x[id] >> 15) * x[id]"
  expect_everywhere("id == 0 || x[id - 1] <= x[id]", { x = x })
  data.expect("the checksum", sum_of(scrambled, x), sum_of(scrambled, unsorted))
  return seconds
end

local function sort_pairs(count, calls)
  local seconds, unsorted, x, origin = time_sorts(count, calls, true)
  expect_everywhere("x[id] == unsorted[origin[id]]", { x = x, origin = origin, unsorted = unsorted })
  expect_everywhere(
    "id == 0 || x[id - 1] < x[id] || x[id - 1] == x[id] && origin[id - 1] < origin[id]",
    { x = x, origin = origin }
  )
  return seconds
end

local WORKS = {
  { "reduce", job = "reduce", time = reduce, target = 1.03 },
  { "exclusive scan", job = "scan", time = scan, target = 0.95 },
  { "filter, half kept", job = "select", time = filter, target = 1.0 },
  { "256-bin histogram", job = "histogram", time = histogram, target = 1.0 },
  { "sort keys", job = "sort_keys", time = sort_keys, target = 1.2, batch = "sorts" },
  { "sort pairs", job = "sort_pairs", time = sort_pairs, target = 1.2, batch = "sorts" },
}

local rows = {}
for _, work in ipairs(WORKS) do
  for _, size in ipairs(SIZES) do
    local count = settings.size(2 ^ size.power, 2 ^ (size.power / 2))
    local calls = settings.size(size[work.batch or "calls"], 2)
    local job = { work.job, count, calls }
    rows[#rows + 1] = {
      name = ("%s, 2^%d uint"):format(work[1], size.power),
      run = function()
        return work.time(count, calls)
      end,
      peers = {
        { "CUB", cuda = job, time_at_most = size.power == SMALL_POWER and SMALL_TARGET or work.target },
        { "CuPy", python = job },
      },
    }
  end
end
return rows
