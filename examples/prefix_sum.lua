-- An exclusive prefix sum whose length only the GPU knows. One thread plans the whole job: it scans the
-- blocks of the values, then the blocks of their totals, and so on, and adds each level back on the way down.
local gpu = require("gpucompute")

local THREADS, ITEMS = 64, 8
local BLOCK = THREADS * ITEMS
local LEVELS = 4 -- BLOCK^LEVELS exceeds the length of any buffer
local SLOTS = 2 * LEVELS

local constants = {
  THREADS = { "uint", THREADS },
  ITEMS = { "uint", ITEMS },
  BLOCK = { "uint", BLOCK },
  SLOTS = { "uint", SLOTS },
}

local scan_blocks = gpu.kernel({
  name = "scan_blocks",
  args = { { "values", gpu.inout("uint") }, { "totals", gpu.output("uint") } },
  constants = constants,
  workgroup = THREADS,
  whole_groups = true,
  header = "shared uint sums[THREADS];",
  body = [[
    uint thread = gl_LocalInvocationID.x;
    uint first = id * ITEMS, end = min(first + ITEMS, uint(values.length()));
    uint own = 0u;
    for (uint i = first; i < end; i++) own += values[i];
    sums[thread] = own;
    barrier();

    uint sum = 0u;
    for (uint other = 0u; other < thread; other++) sum += sums[other];
    if (thread == THREADS - 1u) totals[gl_WorkGroupID.x] = sum + own;
    for (uint i = first; i < end; i++) {
      uint value = values[i];
      values[i] = sum;
      sum += value;
    }
  ]],
})

local add_back = gpu.kernel({
  name = "add_back",
  args = { { "values", gpu.inout("uint") }, { "totals", gpu.input("uint") } },
  constants = constants,
  body = "values[id] += totals[id / BLOCK];",
})

local commands = gpu.commands({ kernels = { scan_blocks, add_back }, capacity = SLOTS, barriers = SLOTS })

local plan = gpu.kernel({
  name = "plan",
  args = {
    { "commands", commands.type },
    { "values", gpu.inout("uint") },
    { "length", gpu.input("uint") },
    { "scratch", gpu.inout("uint") }, -- the totals of each level, one level after another
  },
  constants = constants,
  body = [[
    #define VALUES (level == 0u ? slice(values, 0u, count) : slice(scratch, used - count, count))
    uint count = length[0], used = 0u;
    for (uint level = 0u; count > 0u; level++) {
      uint blocks = (count + BLOCK - 1u) / BLOCK;
      uint up = level, down = SLOTS - 1u - level;
      if (level > 0u) encode_barrier(commands, up);
      encode_scan_blocks(commands, up, blocks * THREADS, VALUES, slice(scratch, used, blocks));
      if (blocks == 1u) break;

      encode_barrier(commands, down);
      encode_add_back(commands, down, count, VALUES, slice(scratch, used, blocks));
      used += blocks;
      count = blocks;
    }
  ]],
})

-- Scans the first length[1] elements of `values` in place. Nothing here waits for the GPU.
local function prefix_sum(values, length)
  local scratch = gpu.buffer("uint", math.ceil(#values / (BLOCK - 1)) + LEVELS)
  commands:clear() -- an earlier, longer sum has left more levels
  plan:dispatch(1, commands, values, length, scratch)
  commands:execute()
end

if ... then return { prefix_sum = prefix_sum, block = BLOCK } end

-- A kernel gathers the last digits of the multiples of 3, so the host does not know how many there are.
local gather = gpu.kernel({
  name = "gather",
  args = { { "values", gpu.output("uint") }, { "length", gpu.inout("uint") } },
  body = "if (id % 3u == 0u) { values[id / 3u] = id % 10u; atomicAdd(length[0], 1u); }",
})
local values, length = gpu.buffer("uint", 1000000), gpu.buffer("uint", 1)
gather(values, length)
prefix_sum(values, length)

print(commands)
print("the sums begin " .. table.concat(values:read(1, 8), " "))
print(("the last of %d is %d"):format(length[1], values[length[1]]))
