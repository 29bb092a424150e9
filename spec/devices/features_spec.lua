-- Features that devices have only in part: atomics, subgroup operations on other types, and NaN.
local check = require("spec.support.check")
local device = require("spec.support.device")
local disguise = require("spec.support.disguise")
local gpu = require("gpucompute")
local kernels = require("spec.support.kernels")
local skip = require("spec.support.skip")

local function shader(declarations, statement)
  local source = [[#version 450
    #extension GL_EXT_shader_atomic_float : enable
    #extension GL_EXT_shader_atomic_int64 : enable
    #extension GL_EXT_shader_explicit_arithmetic_types : enable
    layout(local_size_x = 1) in;
    %s
    void main() { %s; }]]
  return gpu.shader({ source = source:format(declarations, statement) })
end

describe("an atomic operation", function()
  local PLACES = {
    buffer = { "layout(binding = 0) buffer B { TYPE x; };", "atomicCALL(x, TYPE(1))" },
    shared = { "shared TYPE x;", "atomicCALL(x, TYPE(1))" },
    image = { "layout(binding = 0, r32f) uniform image2D x;", "imageAtomicCALL(x, ivec2(0), 1.0)" },
  }
  for feature, case in pairs({
    buffer_float_atomics = { "float", "Exchange" },
    buffer_float_atomic_add = { "float", "Add" },
    shared_float_atomics = { "float", "Exchange" },
    shared_float_atomic_add = { "float", "Add" },
    image_float_atomics = { "float", "Exchange" },
    image_float_atomic_add = { "float", "Add" },
    buffer_float64_atomics = { "double", "Exchange" },
    buffer_float64_atomic_add = { "double", "Add" },
    shared_float64_atomics = { "double", "Exchange" },
    shared_float64_atomic_add = { "double", "Add" },
    buffer_int64_atomics = { "uint64_t", "Max" },
    shared_int64_atomics = { "int64_t", "Add" },
  }) do
    it("is refused without " .. feature .. ", and needs no other part", function()
      local place, whole = feature:match("^%l+"), feature:match("_(%w+)_atomic") .. "_atomics"
      local function declare()
        local words = { TYPE = case[1], CALL = case[2] }
        return shader(PLACES[place][1]:gsub("TYPE", words), (PLACES[place][2]:gsub("%u%u%u%u", words)))
      end
      local others = {}
      for name in pairs(gpu.device().features) do
        if name ~= feature and name:find("^%l+_%w+_atomic") then others[#others + 1] = name end
      end
      local is_present = device.has(feature)
      device.with({ without = { feature } }, function()
        check.raises(declare, "needs the feature " .. feature, whole)
      end)
      if is_present then device.with({ without = others }, declare) end
    end)
  end

  it("loses every part with the feature that sums them up", function()
    device.with({ without = { "float_atomics", "int64_atomics" } }, function(weak)
      for name, is_present in pairs(weak.features) do
        assert.is_false(is_present and (name:find("float_atomic") or name:find("int64_atomic")) ~= nil, name)
      end
    end)
  end)

  it("goes with its type", function()
    local weak = assert(gpu.open({ name = gpu.device().name, without = { "int64", "float64" } }))
    for name, is_on in pairs(weak.features) do
      assert.is_false(is_on and name:find("64") ~= nil, name)
    end
    weak:close()
  end)

  it("runs where the device has that one and lacks others, as Intel's and AMD's do #cpu #posix", function()
    local script = [[
      local kernels = require("spec.support.kernels")
      local features, x = gpu.device().features, gpu.buffer("float", { 5, 0 })
      assert(not features.float_atomics and not features.int64_atomics and features.buffer_int64_atomics)
      local function run(body) kernels.indexed("inout float x", body):dispatch(1, x) end
      run("x[1] = atomicExchange(x[0], 7.0); atomicMax(x[0], 9.0);")
      assert(x[1] == 9 and x[2] == 5)
      check.raises(function() run("atomicAdd(x[0], 1.0);") end, "buffer_float_atomic_add")
      local total = gpu.buffer("uint64_t", { 4 })
      kernels.indexed("inout uint64_t x", "atomicAdd(x[0], 3ul);"):dispatch(10, total)
      print(total[1] == 34)
    ]]
    local real =
      { "intel", shaderBufferFloat32Atomics = true, added_extensions = { "VK_EXT_shader_atomic_float" } }
    assert.equal("true\n", disguise.lua(real, script))
  end)
end)

describe("without subgroup_extended_types", function()
  for T, feature in pairs({ int64_t = "int64", u8vec2 = "int8", int16_t = "int16", float16_t = "float16" }) do
    it("a subgroup operation on " .. T .. " names it", function()
      skip.without(feature, "subgroup_shuffle", "subgroup_vote")
      device.with({ without = { "subgroup_extended_types" } }, function()
        for _, expression in ipairs({ "subgroupShuffle(@(id), 0u)", "subgroupAllEqual(@(id))" }) do
          check.raises(function()
            kernels.evaluate("uint", "uint(" .. expression:gsub("@", T) .. ")")
          end, "subgroup_extended_types")
        end
      end)
    end)
  end

  it("one on doubles runs", function()
    skip.without("float64", "subgroup_ballot")
    device.with({ without = { "subgroup_extended_types" } }, function()
      assert.equal(2.5, kernels.evaluate("double", "subgroupBroadcastFirst(2.5lf + id)"))
    end)
  end)
end)

describe("a shared variable with an initializer", function()
  it("is refused", function()
    check.raises(function()
      kernels.evaluate("uint", "s", { header = "shared uint s = {};" })
    end, "initializer")
  end)
end)

describe("NaN and infinity", function()
  local SCRIPT = [[
    local kernels = require("spec.support.kernels")
    kernels.indexed("inout float x, inout double y", "x[0] = float(isnan(x[0])); y[0] *= y[0];")
  ]]

  it("are preserved in each width that the module has and the device can #cpu #posix", function()
    local able = { witness_of = { "floats" }, shaderSignedZeroInfNanPreserveFloat64 = false }
    local output = disguise.lua(able, SCRIPT)
    check.contains(output, "preserves 32\n", "asks isnan\n")
    assert.is_nil(output:find("preserves [16]"))
  end)

  it("are found by their bits on a device that cannot preserve them #cpu #posix", function()
    local unable = { witness_of = { "floats" }, shaderSignedZeroInfNanPreserveFloat32 = false }
    assert.equal("false\n", disguise.lua(unable, SCRIPT .. "print(gpu.device().features.nan_preservation)"))
  end)

  local NAN = 0 / 0
  local function fmin(a, b)
    return (a ~= a or b < a) and b or a
  end
  local function fmax(a, b)
    return (a ~= a or b > a) and b or a
  end
  local function expect(a, b)
    local flags = 0
    local is_infinite = math.abs(a) == math.huge
    for _, flag in ipairs({ a ~= a, is_infinite, a < b, a <= b, a > b, a >= b, a == b, a ~= b }) do
      flags = 2 * flags + (flag and 1 or 0)
    end
    return { flags, fmin(a, b), fmax(a, b), fmin(fmax(a, -1), 2) }
  end

  for T, vector in pairs({ float = "vec", double = "dvec", float16_t = "f16vec" }) do
    for _, without in ipairs({ {}, { "nan_preservation" } }) do
      it(("follow C in %s, without {%s}"):format(T, without[1] or ""), function()
        skip.without(({ double = "float64", float16_t = "float16" })[T])
        local pairs_of, expected = {}, {}
        for _, a in ipairs({ NAN, -NAN, math.huge, -math.huge, 0, 1.5, -65504 }) do
          for _, b in ipairs({ NAN, math.huge, -math.huge, 1.5 }) do
            pairs_of[#pairs_of + 1], expected[#expected + 1] = { a, b }, expect(a, b)
          end
        end
        local body = [[
          bool tests[] = { isnan(p).x, isinf(p.x), p.x < p.y, lessThanEqual(p, p.yx).x, p.x > p.y, p.x >= p.y,
                           p.x == p.y, p.x != p.y };
          int flags = 0;
          for (int i = 0; i < 8; i++) flags = 2 * flags + int(tests[i]);
          r = @4(flags, min(p, p.yx).x, max(p.x, p.y), clamp(p, @2(-1), @2(2)).x);]]
        device.with({ without = without }, function()
          local kernel =
            kernels.elementwise(("input @2 p, output @4 r"):gsub("@", vector), (body:gsub("@", vector)))
          check.same(
            expected,
            kernels.collect(kernel, vector .. 4, #expected, gpu.buffer(vector .. 2, pairs_of))
          )
        end)
      end)
    end
  end

  it("are told apart by the last bit of a double", function()
    skip.without("float64")
    device.with({ without = { "nan_preservation" } }, function()
      local kernel =
        kernels.elementwise("input double x, output int r", "r = int(isnan(x)) + 2 * int(isinf(x));")
      local words = gpu.buffer("uint", { 1, 0x7FF00000, 0, 0xFFF00000, 0xFFFFFFFF, 0x7FEFFFFF })
      assert.same({ 1, 2, 0 }, kernels.collect(kernel, "int", 3, words:cast("double")))
    end)
  end)
end)
