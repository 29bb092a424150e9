-- The library's kernels under AMD's and Intel's compilers. Nothing runs; shapes_spec.lua checks the values.
local compilers = require("spec.support.compilers")
local effort = require("spec.support.effort")
local skip = require("spec.support.skip")

local NVIDIA = 0x10DE
local TILED = { "^reduce", "^scan", "^filter", "^histogram", "^sort" }
local ARRAYS = { "^fourier", "^convolve", "^axis", "^order", "^expression", "^elementwise" }
-- Three copies of its value, which its operator takes and gives, are more than Intel's registers.
local OVERSIZED = "catalogue reduce large values"
local FEW_SPILLS = 4 -- which Polaris may have, since it shares its shapes with newer GPUs

local function spills_of(rows, tolerated)
  local found = {}
  for _, row in ipairs(rows) do
    if (row.spills > tolerated or tolerated == 0 and row.scratch > 0) and row.entry ~= OVERSIZED then
      local text = "%s: %s spills %d times, and has %d bytes of scratch"
      found[#found + 1] = text:format(row.entry, row.kernel, row.spills, row.scratch)
    end
  end
  return found
end

-- Unless soaking, it takes every so many entries. Those steps are primes, so as to vary the kinds.
local function check_no_spills(target, patterns, step)
  local rows = compilers.measure(target, patterns, effort.IS_SOAK and 1 or step)
  assert.is_true(#rows > 0)
  assert.same({}, spills_of(rows, target == compilers.polaris10 and FEW_SPILLS or 0))
end

describe("#cpu #posix #slow the real compiler", function()
  skip.unless(compilers.are_installed(), "needs Mesa's drivers for AMD and Intel")

  for _, target in ipairs(compilers.targets) do
    local is_main = target == compilers.navi21 or target == compilers.tigerlake

    it(("for %s builds the catalogue without spills"):format(target.name), function()
      check_no_spills(target, { "^catalogue" }, is_main and 1 or 5)
    end)

    if is_main then
      it(("for %s spills in no tile of a product"):format(target.name), function()
        check_no_spills(target, { "^matmul" }, 53)
      end)
    elseif effort.IS_SOAK then
      it(("for %s builds every tile of a product"):format(target.name), function()
        assert.is_true(#compilers.measure(target, { "^matmul" }) > 0)
      end)
    end

    if is_main or effort.IS_SOAK then
      it(("for %s spills in no algorithm, whatever the element"):format(target.name), function()
        check_no_spills(target, TILED, 11)
      end)

      it(("for %s spills in no other large kernel"):format(target.name), function()
        check_no_spills(target, ARRAYS, 17)
      end)
    end
  end

  it("for tigerlake does spill with NVIDIA's shapes", function()
    local rows = compilers.measure(compilers.as(compilers.tigerlake, NVIDIA), { "^scan sum float$" })
    assert.equal(1, #spills_of(rows, 0))
  end)
end)
