-- Which device is opened where several are installed, and some cannot be used.
local check = require("spec.support.check")
local disguise = require("spec.support.disguise")
local process = require("spec.support.process")

local OLD = { "amd", deviceName = "Old", apiVersion = "1.1" }
local NO_ADDRESSES = { "nvidia", deviceName = "Plain", bufferDeviceAddress = false }
local NO_COMPUTE = { "amd", deviceName = "Blind", queue_flags = 4 }
local BROKEN = { "nvidia", deviceName = "Broken", opening_fails = 3 }

local function run(source, ...)
  return process.lua(source, { env = disguise.env(...) })
end

describe("the default device #cpu #posix", function()
  it("is the best that can be used, and a warning says why each better one cannot", function()
    local script = [[
      local dev = gpu.device()
      print("opened " .. dev.name, gpu.buffer("int", { 7 })[1], select(2, dev.passed_over:gsub(";", "")))
    ]]
    check.contains(
      run(script, {}, OLD, NO_ADDRESSES, "intel", NO_COMPUTE, BROKEN),
      "opened Imitated Intel Xe\t7\t3",
      "warning: using Imitated Intel Xe, because Old lacks Vulkan 1.2",
      "Plain lacks the Vulkan feature bufferDeviceAddress",
      "Blind has no compute queue",
      "while opening Broken"
    )
  end)

  it("takes on nothing from one that was passed over", function()
    local script = "local dev = gpu.device() print(dev.features.float64, dev.features.implicit_host_barrier)"
    check.contains(run(script, BROKEN, "intel"), "\nfalse\tfalse\n")
  end)

  it("brings no warning about worse ones", function()
    local slow = { "mali", bufferDeviceAddress = false }
    local output = run("print(gpu.device().name, gpu.device().passed_over)", slow, "amd")
    assert.equal("Imitated AMD Radeon\tnil\n", output)
  end)

  it("is not given up for a slower one when memory is short", function()
    check.contains(run("print(gpu.open())", { "amd", opening_fails = 2 }, {}), "nil", "out of GPU memory")
  end)

  it("is an error that gives every reason, where none can be used", function()
    check.contains(run("print(gpu.open())", OLD, NO_ADDRESSES), "nil", "Old lacks", "Plain lacks")
  end)

  it("may be one with a subset of Vulkan, as MoltenVK has", function()
    local script =
      'print(gpu.device().driver, gpu.buffer("int", { 7 })[1], gpu.image({ width = 2, height = 2 }) ~= nil)'
    assert.equal("moltenvk\t7\ttrue\n", disguise.lua("apple", script))
  end)
end)

describe("a device that cannot be used #cpu #posix", function()
  it("is listed with the reason, and is not replaced when it is asked for", function()
    local script = "print(gpu.devices()) print(gpu.devices()[2].problem, gpu.open({ index = 1 }))"
    check.contains(
      run(script, NO_ADDRESSES, "intel"),
      "[1] Plain (discrete), cannot be opened: Plain lacks the Vulkan feature bufferDeviceAddress\n",
      "[2] Imitated Intel Xe (integrated)\n",
      "nil\tnil\tPlain lacks"
    )
  end)
end)
