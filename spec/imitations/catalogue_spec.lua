local catalogue = require("spec.support.catalogue")
local dir = require("pl.dir")
local files = require("spec.support.files")
local imitations = require("spec.support.imitations")
local process = require("spec.support.process")
local tablex = require("pl.tablex")

local NVIDIA = tablex.union(imitations.with_lanes("nvidia", 32), { maxComputeSharedMemorySize = 49152 })

local function has_name(code, name)
  return code:find("%f[%w_]" .. name .. "%z")
end

-- Lua never reads the core's kernels, and reads all of the maths to take a part. So those show by the
-- names that they leave in SPIR-V: all variables of the former, and any function of the latter.
local function is_reached(file, read, codes)
  local text = files.read("shaders/" .. file):gsub("//[^\n]*", "")
  for _, code in ipairs(codes) do
    if file:find("^builtin/") then
      local has_all = true
      for name in text:gmatch("\n +u%w+ ([%l_]+) =") do
        has_all = has_all and has_name(code, name)
      end
      if has_all then return true end
    elseif file:find("^nd/maths/") then
      for name in text:gmatch("\n[%w_]+ (np_[%w_]+)%(") do
        if code:find(name .. "_%l+%d*_?t?%(") then return true end
      end
    else
      return read[file]
    end
  end
  return false
end

local function is_excused(file, passed)
  for _, entry in ipairs(catalogue.entries) do
    if entry.reaches and not passed[entry.name] and file:find(entry.reaches) then return true end
  end
  return false
end

describe("the catalogue #cpu #posix #slow", function()
  local modules, passed
  local read = {}

  lazy_setup(function()
    local list = files.temp("reached.txt", "")
    modules, passed = imitations.collect(NVIDIA, { "--reached=" .. list })
    for file in io.lines(list) do
      read[file] = true
    end
  end)

  it("reaches every file of shaders/", function()
    local codes, missed = {}, {}
    for i, module in ipairs(modules) do
      codes[i] = files.read(module.path)
    end
    for _, path in ipairs(dir.getallfiles("shaders", "*.glsl")) do
      local file = path:match("^shaders/(.*)")
      if not (is_reached(file, read, codes) or is_excused(file, passed)) then table.insert(missed, file) end
    end
    assert.same({}, missed)
  end)

  it("passes a current validator, as NVIDIA's driver gets it", function()
    imitations.skip_without_tools()
    imitations.validate(modules)
  end)
end)

describe("under a current validation layer #cpu #posix #slow", function()
  imitations.skip_without_tools()

  it("the catalogue is right on a current lavapipe", function()
    local passed = imitations.run({}, {})
    assert.is_true(
      passed["image in a record"] and passed["sort pairs by Onesweep"] and passed["cumsum chained"]
    )
  end)

  it("is where children run", function()
    local source = 'gpu.device() io.write(io.open("/proc/self/maps"):read("*a"))'
    local maps = process.lua(source, { env = imitations.env({}) })
    assert.truthy(maps:find("/conda/lib/libVkLayer_khronos_validation", 1, true))
  end)
end)
