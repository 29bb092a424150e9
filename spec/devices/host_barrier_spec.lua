-- The barrier that lets the host read what the GPU wrote. No value shows it on lavapipe, so the driver tells.
local disguise = require("spec.support.disguise")

local WORK = [[
  local ones = gpu.buffer("int", { 1, 1 }) -- which fills only the prologue
  gpu.wait()
  ones:fill(2)
  gpu.wait()
  local twos = gpu.buffer("int", { 2, 2 })
  twos:copy(ones)
  gpu.wait()
]]

-- The number of batches, and of those that end with a barrier for the host.
local function count_batches(device, before)
  device.witness_of = { "barriers" }
  local output = disguise.lua(device, (before or "") .. WORK)
  local function count(pattern)
    return select(2, output:gsub(pattern, ""))
  end
  assert.equal(count("barrier host\n"), count("barrier host\nsubmit\n"))
  assert.is_true(count("submit\n") >= 3)
  return count("submit\n"), count("barrier host\n")
end

describe("a barrier for the host #cpu #posix", function()
  it("ends every batch, even one that only gives buffers their first contents", function()
    assert.equal(count_batches({ "amd" }))
  end)

  it("is left out on NVIDIA's driver for a discrete GPU", function()
    assert.equal(0, select(2, count_batches({ "nvidia" })))
  end)

  it("is kept on NVIDIA's integrated GPUs, under Mesa's driver, and on request", function()
    assert.equal(count_batches({ "nvidia", deviceType = 1 }))
    assert.equal(count_batches({ "nvidia", driverID = 24 }))
    assert.equal(count_batches({ "nvidia" }, 'gpu.use(gpu.open({ without = { "implicit_host_barrier" } }))'))
  end)
end)
