-- Limits that drivers do not enforce themselves, and that lavapipe and NVIDIA's GPUs set very high.
local check = require("spec.support.check")
local disguise = require("spec.support.disguise")
local gpu = require("gpucompute")
local kernels = require("spec.support.kernels")
local skip = require("spec.support.skip")

describe("shared memory", function()
  local LIMIT = gpu.device().limits.shared_memory

  local function declare(header)
    return kernels.indexed("inout int i", "s[i[0]] = s[i[1]];", { header = header })
  end

  -- The strides are those of std430.
  for item, stride in pairs({
    ["vec3"] = 16,
    ["mat3"] = 48,
    ["mat2x3"] = 32,
    ["bvec3"] = 16,
    ["vec2"] = 8,
    ["struct S { float a; vec3 b; }"] = 32,
    ["struct S { vec3 a; float b; }"] = 16,
    ["struct S { vec2 a; float b[3]; }"] = 24,
  }) do
    it("takes " .. stride .. " bytes for each " .. item, function()
      local most = math.floor(LIMIT / stride)
      declare(("shared %s s[%d];"):format(item, most))
      check.raises(function()
        declare(("shared %s s[%d];"):format(item, most + 1))
      end, ("needs %d bytes of shared memory"):format((most + 1) * stride))
    end)
  end

  it("counts the padding between variables, in their worst order", function()
    local header = "shared float a, b; shared vec4 t[1], s[%d];"
    declare(header:format(LIMIT / 16 - 3))
    check.raises(function()
      declare(header:format(LIMIT / 16 - 2))
    end, "shared memory")
  end)

  it("is not overfilled by the library with elements that a driver may pad #slow", function()
    local count = math.floor(LIMIT / 8 / 12)
    local rows = gpu.buffer(gpu.struct("Rows", { { "v", gpu.array("vec3", count) } }), 9)
    local args = { { "x", gpu.inout(rows.type) } }
    gpu.elementwise({ args = args, body = "for (int i = 0; i < x.v.length(); i++) x.v[i].y += id;" })(rows)
    assert.same({ 0, 8, 0 }, rows:read()[9].v[count])
  end)
end)

describe("on an imitated device #cpu #posix,", function()
  it("a buffer is no larger than maxBufferSize", function()
    local script = [[
      print(gpu.device().limits.buffer_size == 2 ^ 27, #gpu.buffer("uint", 2 ^ 25))
      check.raises(function() gpu.buffer("uint", 2 ^ 25 + 1) end, "134217728")
    ]]
    assert.equal("true\t33554432\n", disguise.lua({ maxBufferSize = 2 ^ 27 }, script))
  end)

  it("the allocations stop at maxMemoryAllocationCount, and go on once some are released", function()
    local script = [[
      local kept = {}
      for i = 1, 300 do kept[i] = gpu.image({ width = 8, height = 8 }) end
      for _, make in ipairs({
        function() return gpu.image({ width = 2048, height = 1024 }) end,
        function() return gpu.buffer("uint", 2 ^ 24 + 1) end,
      }) do
        local large = {}
        check.raises(function()
          for i = 1, 12 do large[i] = make() end
        end, "limit of 12 allocations")
        assert(#large >= 6)
        for _, each in ipairs(large) do each:release() end
        make():release()
      end
      print(gpu.buffer("int", { 7 })[1], #kept)
    ]]
    assert.equal("7\t300\n", disguise.lua({ "amd", maxMemoryAllocationCount = 12 }, script))
  end)

  it("the allocations of kernels that workers have built are counted like any other #slow", function()
    local script = [[
      local header = "const uint T[] = uint[](" .. ("3u, "):rep(299) .. "7u);"
      local declaration = { args = { { "y", gpu.output("uint") } }, header = header, body = "y = T[id];" }
      for _ = 1, 6 do
        local kernel
        assert(gpu.prepare(function() kernel = gpu.elementwise(declaration) end):wait())
        kernel:release()
        gpu.image({ width = 2048, height = 1024 }):release()
        gpu.wait()
      end
      print(gpu.buffer("int", { 7 })[1])
    ]]
    assert.equal("7\n", disguise.lua({ "amd", maxMemoryAllocationCount = 12 }, script))
  end)

  it("a buffer is no larger than its heap", function()
    local script = [[
      check.raises(function() gpu.buffer("uint", 2 ^ 25, { memory = "shared" }) end, "out of GPU memory")
      print(#gpu.buffer("uint", 2 ^ 25))
    ]]
    assert.equal("33554432\n", disguise.lua({ "nvidia", memory_heaps = { 2 ^ 30, 1, 2 ^ 26, 0 } }, script))
  end)

  it("an integrated GPU is not held to a small heap that it calls local", function()
    local script = 'print(gpu.device().limits.memory == 2 ^ 32, gpu.buffer("uint", 2 ^ 25)[1])'
    local heaps = { 2 ^ 26, 1, 2 ^ 32, 0, 2 ^ 26, 1 }
    assert.equal("true\t0\n", disguise.lua({ "amd", deviceType = 1, memory_heaps = heaps }, script))
  end)

  it("a kernel's tables lie in the host's memory when the device has none left to map", function()
    local script = [[
      local header = "const uint T[] = uint[](" .. ("3u, "):rep(299) .. "7u);"
      print(require("spec.support.kernels").evaluate("uint", "T[id + 299u]", { header = header }))
    ]]
    assert.equal("7\n", disguise.lua({ "amd", memory_heaps = { 2 ^ 30, 1, 2 ^ 30, 0, 256, 1 } }, script))
  end)

  it("the host maps only coherent memory, where what it caches is not", function()
    local CACHED_BUT_NOT_COHERENT = 2
    local script =
      'print(gpu.buffer("int", { 7 }, { memory = "shared" })[1], gpu.buffer("int", 99):read()[9])'
    local output = disguise.lua({ "mali", witness_of = { "allocations" } }, script)
    check.contains(output, "allocation 1\n", "7\t0\n")
    assert.is_nil(output:find("allocation " .. CACHED_BUT_NOT_COHERENT))
  end)

  it("work runs without timestamps, and timing it is an error", function()
    local script =
      'check.raises(function() gpu.time(print) end, "timestamps") print(gpu.buffer("int", { 7 })[1])'
    assert.equal("7\n", disguise.lua({ "mali", timestamp_bits = 0 }, script))
  end)

  describe("the table of images", function()
    skip.without("image_arrays")
    local LOAD = [[
      local Holder = gpu.struct("Holder", { { "image", gpu.image2d("r32f") } })
      local image = gpu.image({ width = 1, height = 1, format = "r32f", data = { 5 } })
      local result = gpu.buffer("float", 1)
      local args = { { "holders", gpu.input(Holder) }, { "result", gpu.output("float") } }
      local load = gpu.kernel({ args = args, body = "result[0] = imageLoad(holders[0].image, ivec2(0)).x;" })
      load:dispatch(1, gpu.buffer(Holder, { { image = image } }), result)
      assert(result[1] == 5)
    ]]

    for _, limit in ipairs({
      "maxPerStageDescriptorUpdateAfterBindStorageImages",
      "maxDescriptorSetUpdateAfterBindSampledImages",
      "maxPerStageUpdateAfterBindResources",
    }) do
      it("keeps within " .. limit .. " #slow", function()
        local script = LOAD
          .. [[
          local images = {}
          check.raises(function()
            for i = 1, 2048 do images[i] = gpu.image({ width = 1, height = 1 }) end
          end, "live images")
          assert(#images > 900)
        ]]
        disguise.lua({ [limit] = 2048 }, script)
      end)
    end

    it("is done without where it would be tiny, as under older Metal", function()
      local script = "print(gpu.device().features.image_arrays, gpu.image({ width = 1, height = 1 }) ~= nil)"
      for _, kind in ipairs({ "StorageImages", "Samplers" }) do
        local tiny = { "apple", ["maxPerStageDescriptorUpdateAfterBind" .. kind] = 16 }
        assert.equal("false\ttrue\n", disguise.lua(tiny, script))
      end
    end)
  end)
end)
