-- A buffer that a kernel never set is the empty one, and not whatever lay in the variable.
local check = require("spec.support.check")
local gpu = require("gpucompute")

local Part = gpu.struct("Part", { { "data", gpu.inout("int") } })

local FUNCTIONS = {
  ["an out parameter that is not assigned"] = {
    "void find(bool found, out Part part) { if (found) part = parts[0]; }",
    "Part part; find(found, part);",
    glsl = "inout Part part",
  },
  ["the result of a function that ends without a return"] = {
    "Part find(bool found) { if (found) return parts[0]; }",
    "Part part = find(found);",
    glsl = "gpc_nothing = {}",
  },
}

describe("the empty buffer is in", function()
  for what, code in pairs(FUNCTIONS) do
    it(what, function()
      local poke = gpu.kernel({
        args = { { "found", "bool" }, { "parts", gpu.inout(Part) } },
        header = code[1],
        body = code[2] .. "part.data[0]++;",
      })
      local data = gpu.buffer("int", 1)
      local parts = gpu.buffer(Part, { { data } })
      poke(true, parts)
      poke(false, parts)
      check.raises(gpu.wait, "out of range", "length is 0")
      assert.same({ 1 }, data:read())
      check.contains(poke:glsl(), code.glsl) -- a driver may happen to zero what is undefined
    end)
  end
end)
