local files = require("spec.support.files")
local imitations = require("spec.support.imitations")
local process = require("spec.support.process")

local APPLE = imitations.with_lanes("apple", 32)
-- As MoltenVK has them, with the table of images in an argument buffer.
local OPTIONS = "--msl --msl-argument-buffers --msl-argument-buffer-tier 1 --msl-device-argument-buffer 1"
local HEADER_BYTES, MEMORY_BARRIER = 20, 225

local function has_fence(spirv)
  local at = HEADER_BYTES + 1
  while at <= #spirv do
    local opcode, words = string.unpack("I2I2", spirv, at)
    if opcode == MEMORY_BARRIER then return true end
    at = at + 4 * words
  end
  return false
end

describe("on Apple's GPUs, the kernels of the catalogue #cpu #posix #slow", function()
  imitations.skip_without_tools()
  local modules

  lazy_setup(function()
    modules = imitations.collect(APPLE)
  end)

  it("pass a current validator", function()
    imitations.validate(modules)
  end)

  for name, version in pairs({ ["3.0"] = 30000, ["3.2"] = 30200 }) do
    it("translate to Metal " .. name, function()
      local translator = process.quote(imitations.tool("spirv-cross"))
      local command = ("%s %s --msl-version %d %%s"):format(translator, OPTIONS, version)
      for i, source in ipairs(imitations.apply(command, modules)) do
        assert(source:find("kernel void main0", 1, true), modules[i].entry.name)
        assert(not source:find("unimplemented op") and not source:find("%f[%w_]double%d?%f[^%w_]"), source)
      end
    end)
  end

  -- Before Metal 3.2 a fence is a barrier. The entries that are named have other code for Metal.
  it("are right, and reach each fence with all threads", function()
    local words = { "--emulate-lanes", "^scan", "^filter words", "^commands", "copies arrays" }
    for _, module in ipairs(modules) do
      if has_fence(files.read(module.path)) then table.insert(words, "^" .. module.entry.name .. "$") end
    end
    assert.is_true(imitations.run(imitations.with_small_tiles(APPLE), words)["reduce a sum"])
  end)
end)
