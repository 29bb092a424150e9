-- What the specs of argument buffers, command lists and recordings share.
local gpu = require("gpucompute")

local driven = {}

driven.In, driven.Out, driven.Both = gpu.input("uint"), gpu.output("uint"), gpu.inout("uint")

-- A record whose one field, `items`, is a buffer that kernels read and write.
driven.Box = gpu.struct("Box", { { "items", driven.Both } })

function driven.box(items)
  return gpu.buffer(driven.Box, { { items = items } })
end

function driven.uints(count_or_list)
  return gpu.buffer("uint", count_or_list)
end

-- A kernel from its name, arguments and body, and any other keys.
function driven.kernel(name, args, body, declaration)
  declaration = declaration or {}
  declaration.name, declaration.args, declaration.body = name, args, body
  return gpu.kernel(declaration)
end

driven.add = driven.kernel("add", { { "x", driven.Both }, { "amount", "uint" } }, "x[id] += amount;")
driven.square = driven.kernel("square", { { "x", driven.Both } }, "x[id] *= x[id];")
driven.assign = driven.kernel("assign", { { "from", driven.In }, { "to", driven.Out } }, "to[id] = from[id];")
driven.unbox = driven.kernel("unbox", { { "boxes", gpu.input(driven.Box) }, { "to", driven.Out } },
  "to[id] = boxes[0].items[id];")

-- A kernel named "plan" whose arguments are `cmds`, `data` and any others given.
function driven.planner(list, body, ...)
  return driven.kernel("plan", { { "cmds", list.type }, { "data", driven.Both }, ... }, body)
end

-- churn() keeps a thread busy for tens of microseconds, so that on a real GPU the work that follows it
-- overtakes it unless there is a barrier.
local CHURN_STEPS = 4000

driven.CHURN = ([[
  uint churn(uint x) {
    for (int i = 0; i < %d; i++) x = x * 69069u + (x >> 16) + 1u;
    return x;
  }]]):format(CHURN_STEPS)

function driven.churn(x)
  for _ = 1, CHURN_STEPS do x = (x * 69069 + math.floor(x / 65536) + 1) % 4294967296 end
  return x
end

driven.slow = driven.kernel("slow", { { "x", driven.Both } }, "x[id] = churn(x[id]);",
  { header = driven.CHURN })

-- Collects all that is unreachable, and gives the number of buffers that remain.
function driven.live_buffers()
  collectgarbage()
  collectgarbage()
  gpu.wait()
  return gpu.stats().buffers
end

-- Collects, then fills whatever memory that freed, so that a dangling reference reads wrong values.
function driven.scribble()
  driven.live_buffers()
  local fillers = {}
  for i = 1, 32 do fillers[i] = driven.uints({ 999, 999, 999, 999 }) end
  gpu.wait()
  return fillers
end

-- Wraps an action so that it also waits, as an error from the GPU needs.
function driven.waiting(action)
  return function()
    action()
    gpu.wait()
  end
end

return driven
