-- The shapes of each family of GPUs, on lavapipe in disguise.
local check = require("spec.support.check")
local disguise = require("spec.support.disguise")
local effort = require("spec.support.effort")
local process = require("spec.support.process")

local function tuned(device, fields)
  local source = 'local tuning = require("gpucompute.algorithms.shared.tuning").of(gpu.device()) print(%s)'
  return (disguise.lua(device, source:format((fields:gsub("[%a_][%w_.]*", "tuning.%0")))):gsub("%s+", " "))
end

describe("#cpu #posix #slow the tuning", function()
  it("lets workgroups wait for each other by the driver, and not by the vendor", function()
    assert.equal("nvidia true GROUP ", tuned("nvidia", "family.name, onesweep, tile_order"))
    assert.equal("amd true take_ticket() ", tuned("amd", "family.name, onesweep, tile_order"))
    assert.equal("amd false ", tuned("amd_metal", "family.name, onesweep"))
    local under_dozen = { "nvidia", driverID = 23 }
    assert.equal("nvidia false take_ticket() ", tuned(under_dozen, "family.name, onesweep, tile_order"))
  end)

  it("gives Adreno teams of 64 lanes, whether or not its subgroups can be that narrow", function()
    assert.equal("64 64 ", tuned(disguise.with_subgroups("adreno", 64, 128, 128), "lanes, subgroup_size"))
    assert.equal("64 128 ", tuned(disguise.with_subgroups("adreno", 128), "lanes, subgroup_size"))
  end)

  it("gives Intel its narrowest subgroups, and no more of them than it allows", function()
    local device = disguise.with_subgroups("intel", 8, 32, 32)
    device.maxComputeWorkgroupSubgroups = 28
    assert.equal("8 128 ", tuned(device, "lanes, most_threads"))
  end)
end)

local GROUPS = "reduce scan filter histogram sort kernel axis cumsum order select matmul fourier convolve"

describe("#cpu #posix #slow the kernels", function()
  local function run(device, command)
    -- A GPU's shapes would take lavapipe's optimizer minutes.
    return disguise.succeed(device, process.interpreter .. " " .. command, { GALLIVM_PERF = "nopt" })
  end

  for _, name in ipairs(effort.IS_SOAK and { "intel", "mali", "adreno", "apple", "amd" } or { "intel" }) do
    it("are right with the shapes for " .. name, function()
      local patterns = (effort.IS_SOAK and GROUPS or "sort"):gsub("%S+", "^%0")
      check.contains(run(name, "spec/support/catalogue/run.lua " .. patterns), "ok ")
      check.contains(run(name, "spec/devices/cut_shapes.lua"), "checked")
    end)
  end
end)
