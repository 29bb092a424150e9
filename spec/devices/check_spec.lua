local check = require("spec.support.check")
local disguise = require("spec.support.disguise")
local files = require("spec.support.files")
local gpu = require("gpucompute")
local process = require("spec.support.process")

local function run(arguments, env)
  return process.run(process.interpreter .. " tools/gpucompute-check.lua " .. arguments, { env = env })
end

describe("gpucompute-check", function()
  it("names the device, passes each check and prints rates #slow", function()
    local output, status = run("")
    local dev = gpu.device()
    check.contains(
      output,
      dev.name,
      dev.driver,
      gpu.version,
      "float_atomics",
      "GB/s",
      "GFLOP/s",
      "All is right"
    )
    for name in run("--help"):match("The checks are: (.*)\n"):gmatch("[^, ][^,]*") do
      assert.truthy(output:find("\n  " .. name .. " +ok\n") or output:find(name .. " +skipped"), name)
    end
    assert.equal(0, status)
  end)

  it("fails for a wrong value, from a driver that lies about its subgroups #cpu #posix #slow", function()
    local liar = { real_lanes = 8, subgroupSize = 16, minSubgroupSize = 16, maxSubgroupSize = 16 }
    local output, status = run("transfers reduce", disguise.env(liar))
    assert.truthy(output:find("transfers +ok\n +reduce +FAILED: the sum is %d+, but should be %d+\n"), output)
    check.contains(output, "1 FAILED", "into an issue")
    assert.is_nil(output:find("GB/s"))
    assert.equal(1, status)
  end)

  it("opens the device that it is told to, and skips what that lacks #cpu #posix", function()
    local output, status =
      run("--device 2 --without float64 'scan of doubles'", disguise.env("amd", "nvidia"))
    check.contains(output, "[1] Imitated AMD", "Driver    nvidia_proprietary", "skipped: needs float64")
    assert.equal(0, status)
  end)

  it("says what to install where there is no driver", function()
    local output, status =
      run("", { VK_DRIVER_FILES = "/nonexistent.json", VK_ICD_FILENAMES = "/nonexistent.json" })
    check.contains(output, gpu.version, "Nothing was checked: no Vulkan driver was found", "install")
    assert.equal(2, status)
  end)

  it("says what a device lacks where none can be used #cpu #posix", function()
    local output, status = run("", disguise.env({ "mali", scalarBlockLayout = false }))
    check.contains(output, "Nothing was checked: Imitated Mali lacks the Vulkan feature scalarBlockLayout")
    assert.equal(2, status)
  end)

  it("refuses an unknown argument", function()
    for _, argument in ipairs({ "--fast", "nonesuch", "--device" }) do
      local output, status = run(argument)
      check.contains(output, "'" .. argument .. "'", "usage")
      assert.equal(2, status)
    end
  end)

  it("is installed by make, and finds its modules from any folder #cpu #packaging #posix #slow", function()
    local prefix = files.temp_folder()
    process.succeed(
      "make install PREFIX=" .. prefix .. (jit and " LUA=luajit" or ""),
      { env = { BUILD = false } }
    )
    local elsewhere = { folder = files.temp_folder(), env = { LUA_PATH = false, LUA_CPATH = false } }
    check.contains(process.succeed(prefix .. "/bin/gpucompute-check transfers", elsewhere), "All is right")
  end)
end)
