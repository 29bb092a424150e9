-- Short ways to declare and run the small kernels of the specs.
local gpu = require("gpucompute")

local kernels = {}

local function declare(form, signature, body, extra)
  local declaration = { args = {}, body = body }
  for parameter in signature:gmatch("[^,]+") do
    local use, type_name, name = parameter:match("^%s*(%l+) (%S+) (%S+)%s*$")
    if use then
      local buffer_type = gpu[use == "gather" and "input" or use](type_name)
      table.insert(declaration.args, { name, buffer_type, gather = use == "gather" or nil })
    else
      type_name, name = parameter:match("^%s*(%S+) (%S+)%s*$")
      table.insert(declaration.args, { name, type_name })
    end
  end
  for key, value in pairs(extra or {}) do
    declaration[key] = value
  end
  return form(declaration)
end

-- A signature reads "float a, input float x, inout float y"; `gather` marks a gathered input. `extra` holds
-- further keys of the declaration.
function kernels.indexed(signature, body, extra)
  return declare(gpu.kernel, signature, body, extra)
end

function kernels.elementwise(signature, body, extra)
  return declare(gpu.elementwise, signature, body, extra)
end

-- Calls the kernel with the arguments and then a new buffer. Returns that buffer's contents.
function kernels.collect(kernel, element_type, count, ...)
  local arguments, last = { ... }, select("#", ...) + 1
  arguments[last] = gpu.buffer(element_type, count)
  kernel(table.unpack(arguments, 1, last))
  return arguments[last]:read()
end

-- The value of a GLSL expression.
function kernels.evaluate(type_name, expression, extra)
  local kernel =
    kernels.indexed("output " .. type_name .. " result", "result[0] = " .. expression .. ";", extra)
  return kernels.collect(kernel, type_name, 1)[1]
end

return kernels
