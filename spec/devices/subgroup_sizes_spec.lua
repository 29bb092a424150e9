-- Devices whose subgroups have no one size. Lavapipe really runs 8 lanes under each disguise.
local check = require("spec.support.check")
local disguise = require("spec.support.disguise")
local files = require("spec.support.files")
local process = require("spec.support.process")

local SIZE_CONTROL = "VK_EXT_subgroup_size_control"
local DESCRIBE = [[
  local dev = gpu.device()
  local limits = dev.limits
  print(limits.min_subgroup_size, limits.max_subgroup_size, dev.has_fixed_subgroups)
]]
local ALGORITHMS = [[
  local values, sums, bins = {}, {}, { 0, 0, 0, 0, 0, 0, 0 }
  for i = 1, 5000 do
    values[i] = i * i % 7
    sums[i], bins[values[i] + 1] = (sums[i - 1] or 0) + values[i], bins[values[i] + 1] + 1
  end
  local buffer = gpu.buffer("uint", values)
  assert(buffer:reduce("+") == sums[#sums])
  assert(table.concat(buffer:scan({ inclusive = true }):read(), " ") == table.concat(sums, " "))
  local counted = buffer:histogram({ bins = 7, min = 0, max = 7 })
  assert(table.concat(counted:read(), " ") == table.concat(bins, " "))
]]

local function choosable(settings)
  settings[1], settings.real_lanes, settings.witness_of = "intel", 8, { "pipelines" }
  settings.minSubgroupSize, settings.maxSubgroupSize = 4, 32
  return settings
end

describe("the size of subgroups #cpu #posix", function()
  it("is not counted on where it cannot be pinned #slow", function()
    assert.equal(
      "4\t32\tfalse\n",
      disguise.lua({ "intel_unpinned", deviceType = disguise.CPU }, DESCRIBE .. ALGORITHMS)
    )
  end)

  local function silent(name)
    return { name, subgroupSize = 32, apiVersion = "1.2", hidden_extensions = { SIZE_CONTROL } }
  end
  for what, case in pairs({
    ["unknown where Intel's driver does not tell it"] = { silent("intel"), "1\t32\tfalse\n" },
    ["fixed on NVIDIA's GPUs, whatever the driver tells"] = { silent("nvidia"), "32\t32\ttrue\n" },
    ["fixed on Apple's GPUs"] = { { "apple", subgroupSize = 32, maxSubgroupSize = 32 }, "32\t32\ttrue\n" },
    ["open on other GPUs under Metal"] = { { "amd_metal", maxSubgroupSize = 64 }, "4\t64\tfalse\n" },
  }) do
    it("is " .. what, function()
      assert.equal(case[2], disguise.lua(case[1], DESCRIBE))
    end)
  end

  it("is neither fixed nor asked for once size control is switched off", function()
    local script = [[
      gpu.use(assert(gpu.open({ without = { "subgroup_size_control" } })))
      local kernels = require("spec.support.kernels")
      check.raises(function()
        kernels.evaluate("uint", "1u", { subgroup_size = 16 })
      end, "subgroup_size_control")
      kernels.evaluate("uint", "subgroupAdd(1u)")
    ]]
    local output = disguise.lua(choosable({}), script .. DESCRIBE)
    check.contains(output, "pipeline 0\n", "4\t32\tfalse\n")
    assert.is_nil(output:find("pipeline [1-9]") or output:find("full"))
  end)

  it("is pinned only in a workgroup of as many subgroups as the device allows", function()
    local script = [[
      local kernels = require("spec.support.kernels")
      print(gpu.device().limits.workgroup_subgroups)
      kernels.evaluate("uint", "1u", { subgroup_size = 8, workgroup = 512 })
      check.raises(function()
        kernels.evaluate("uint", "1u", { subgroup_size = 8, workgroup = { 8, 65 } })
      end, "520 threads", "limit of 64 subgroups")
    ]]
    check.contains(disguise.lua(choosable({}), script), "64\n", "pipeline 8 full\n")
  end)

  it("is pinned for a host that has size control from Vulkan 1.3, and names no extension #slow", function()
    local script = 'local gpu = require("gpucompute")'
      .. DESCRIBE
      .. ALGORITHMS
      .. [[
      local features = dev.features
      print(features.robust_images, features.int8, features.float16, features.float_atomics)
    ]]
    local command = process.quote(files.built("spec/newer_host")) .. " " .. files.temp("host.lua", script)
    local output = disguise.succeed(choosable({ deviceType = disguise.CPU }), command)
    check.contains(output, "4\t32\ttrue\n", "pipeline 8 full\n", "true\ttrue\tfalse\tfalse\n")
  end)
end)
