-- `make imitate`, with which users run their own scripts on imitated devices.
local check = require("spec.support.check")
local disguises = require("spec.support.disguises")
local files = require("spec.support.files")
local path = require("pl.path")
local process = require("spec.support.process")
local tablex = require("pl.tablex")

local SCRIPT = [[
  local gpu = require("gpucompute")
  local sums = gpu.buffer("uint", 64)
  gpu.elementwise({ args = { { "x", gpu.output("uint") } }, body = "x = subgroupAdd(1u);" })(sums)
  print(gpu.device().name, gpu.device().limits.subgroup_size, sums[64], require("beside"), arg[1])
  print((require("elsewhere")))
]]

local function run(words, env)
  return process.run(process.interpreter .. " spec/support/run_disguised.lua " .. words, { env = env })
end

describe("a script on an imitated device #cpu #posix", function()
  for _, lanes in ipairs({ 4, 16 }) do
    it(("runs with the caller's folder and paths, on %d lanes #slow #packaging"):format(lanes), function()
      local folder = path.dirname(files.temp("tool.lua", SCRIPT))
      files.write(folder .. "/beside.lua", "return 'found'")
      local command = "make -C %s imitate DEVICE=mali LANES=%d SCRIPT='tool.lua word' %s"
      command = command:format(process.quote(path.currentdir()), lanes, jit and "LUA=luajit" or "")
      local own_path = path.dirname(files.temp("elsewhere.lua", "return 'reached'")) .. "/?.lua;;"
      local env = { BUILD = false, DISGUISE_DRIVER = "", LUA_PATH = own_path }
      local output = process.succeed(command, { folder = folder, env = env })
      check.contains(output, ("Imitated Mali\t%d\t%d\tfound\tword\nreached"):format(lanes, lanes))
    end)
  end

  it("is told the only size of subgroups that there is", function()
    local source = 'print(pcall(require("gpucompute").kernel, { args = {}, body = "", subgroup_size = 32 }))'
    check.contains(run("--lanes=4 amd " .. process.lua_command(source)), "has only subgroups of 4")
  end)

  it("gets a list of the devices, unless it names one and a command", function()
    local statuses = { [""] = 0, ["--help"] = 0, ["appel true"] = 2, ["'{ 1 +' true"] = 2, apple = 2 }
    statuses["'' true"] = 2
    for words, expected in pairs(statuses) do
      local output, status = run(words)
      check.contains(output, "Usage: make imitate", table.unpack(tablex.keys(disguises)))
      assert.equal(expected, status, words)
    end
  end)

  it("is refused lanes that lavapipe cannot run, and a driver that is not there", function()
    for _, words in ipairs({ "--lanes=32 apple", "--lanes=many amd", [['{ "amd", subgroupSize = 64 }']] }) do
      check.contains(run(words .. " true"), "lanes cannot be imitated")
    end
    check.contains(run("amd true", { DISGUISE_DRIVER = "/absent.so" }), "there is no driver /absent.so")
  end)
end)
