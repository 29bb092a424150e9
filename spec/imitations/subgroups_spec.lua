local check = require("spec.support.check")
local imitations = require("spec.support.imitations")
local lists = require("spec.support.lists")
local process = require("spec.support.process")

describe("the catalogue is right #cpu #posix #slow", function()
  imitations.skip_without_tools()

  it("where subgroups are smaller than the device claims, and cannot be pinned", function()
    imitations.run(imitations.with_small_tiles({ "intel_unpinned" }), { "--lanes" })
  end)

  it("there also without shuffles and ballots", function()
    imitations.run({ "intel_unpinned" }, { "--bare", "^include" })
  end)

  it("with 64 lanes in a scrambled order", function()
    local device = imitations.with_small_tiles(imitations.with_lanes("amd", 64))
    device.maxComputeSharedMemorySize = 40 * 1024 -- AMD's tiles fill 32 KiB, and the emulation takes more
    assert.is_true(imitations.run(device, { "--lanes", "--emulate-lanes" })["sort pairs by Onesweep"])
  end)

  it("with 128 lanes, where a team is half of a subgroup", function()
    imitations.run(
      imitations.with_small_tiles(imitations.with_lanes("adreno", 128)),
      { "--lanes", "--emulate-lanes" }
    )
  end)
end)

describe("a device whose subgroups cannot be pinned #cpu #posix #slow", function()
  it("refuses a kernel that demands a size", function()
    local source = [[
      print(select(2, pcall(gpu.kernel, { args = {}, body = "", subgroup_size = 32 })))
    ]]
    local output = process.lua(source, { env = imitations.env({ "intel_unpinned" }) })
    check.contains(output, "subgroup_size needs the feature subgroup_size_control")
  end)
end)

describe("emulated lanes #cpu #posix #slow", function()
  imitations.skip_without_tools()

  local function run(device, body)
    local source = [[
      require("spec.support.catalogue.lanes")()
      local kernels = require("spec.support.kernels")
      local kernel = kernels.indexed("output uint found", %q, { workgroup = 128, whole_groups = true })
      local _, found = pcall(kernels.collect, kernel, "uint", 128)
      print(type(found) == "table" and table.concat(found, " ") or found)
    ]]
    return process.lua(source:format(body), { env = imitations.env(device) })
  end

  it("fill each subgroup, though not in the order of the threads", function()
    local places, is_in_order = {}, true
    local body =
      "found[id] = gl_SubgroupID * 64u + subgroupShuffle(gl_SubgroupInvocationID, gl_SubgroupInvocationID);"
    for place in run(imitations.with_lanes("amd", 64), body):gmatch("%d+") do
      is_in_order = is_in_order and tonumber(place) == #places
      table.insert(places, tonumber(place))
    end
    table.sort(places)
    assert.is_false(is_in_order)
    check.same(lists.sequence(128, 0), places)
  end)

  for _, condition in ipairs({ "id == 0u", "gl_SubgroupID == 0u" }) do
    it("catch a fence under " .. condition .. ", but only for Metal", function()
      local body = ("if (%s) memoryBarrierBuffer(); barrier(); found[id] = 7u;"):format(condition)
      check.contains(run(imitations.with_lanes("apple", 32), body), "did not all reach one barrier")
      check.contains(run(imitations.with_lanes("amd", 32), body), "7 7 7")
    end)
  end
end)
