-- y = 0.5 * x + y over random floats, which more than one suite times.
local data = require("harness.data")
local gpu = require("gpucompute")
local measure = require("harness.measure")

local BODIES = { elementwise = "y = a * x + y;", kernel = "y[id] = a * x[id] + y[id];" }

local saxpy = {}

function saxpy.call_directly(kernel, a, x, y)
  return function() kernel(a, x, y) end
end

-- `form` is "elementwise" or "kernel"; make_work(kernel, a, x, y) gives the function to time.
function saxpy.time(form, count, calls, make_work)
  local kernel = gpu[form]({
    name = "saxpy",
    args = { { "a", "float" }, { "x", gpu.input("float") }, { "y", gpu.inout("float") } },
    body = BODIES[form],
  })
  local x, y = data.random("float", count), data.random("float", count)
  local work, wanted = make_work(kernel, 0.5, x, y), {}
  for _, i in ipairs(data.sample_indices(count)) do wanted[i] = 0.5 * x[i] + y[i] end
  work()
  for i, value in pairs(wanted) do data.expect("y[" .. i .. "]", y[i], value, 1e-6) end
  return measure.wall(work, { calls = calls })
end

return saxpy
