local check = require("spec.support.check")
local gpu = require("gpucompute")
local kernels = require("spec.support.kernels")
local lists = require("spec.support.lists")

describe("a type name", function()
  for name, sizes in pairs({
    -- The stride in a buffer: c, std430, std140.
    bool = { 4, 4, 16 },
    int8_t = { 1, 1, 16 },
    float16_t = { 2, 2, 16 },
    uint64_t = { 8, 8, 16 },
    vec3 = { 12, 16, 16 },
    u8vec3 = { 3, 4, 16 },
    f16vec2 = { 4, 4, 16 },
    dvec3 = { 24, 32, 32 },
    mat2 = { 16, 16, 32 },
    mat3 = { 36, 48, 48 },
    mat4x2 = { 32, 32, 64 },
    dmat3 = { 72, 96, 96 },
    ["int[100]"] = { 400, 400, 1600 },
    ["vec3[2]"] = { 24, 32, 32 },
    ["dvec2[2][3]"] = { 96, 96, 96 },
  }) do
    it(name .. " has the right size in each layout", function()
      assert.equal(sizes[1], gpu.type(name).size)
      assert.same(
        sizes,
        lists.map({ "c", "std430", "std140" }, function(layout)
          return gpu.type(name, { layout = layout }).size
        end)
      )
    end)
  end

  it("lists array lengths from the outermost, as GLSL does", function()
    assert.is_true(gpu.type("int[2][3]") == gpu.array(gpu.array("int", 3), 2))
    assert.is_false(gpu.type("int[2][3]") == gpu.type("int[3][2]"))
  end)

  for name in ("flaot vec5 mat1 imat3 int[0] int[-1] int[] int[3 int[2]x"):gmatch("%S+") do
    it(name .. " is refused by name", function()
      check.raises(function()
        gpu.type(name)
      end, name)
    end)
  end
end)

describe("a declaration", function()
  local function struct_of(fields, options)
    return function()
      gpu.struct("Thing", fields, options)
    end
  end

  it("of a record refuses bad fields by name", function()
    check.raises(struct_of({ { "twin", "int" }, { "twin", "float" } }), "twin")
    check.raises(struct_of({ { "a", "nonsense" } }), "nonsense")
    check.raises(struct_of({ { "untyped" } }), "untyped")
    check.raises(struct_of({ { "a", "int", defualt = 1 } }), "defualt")
    check.raises(struct_of({ { "level", "uint8_t", default = 256 } }), "level", "256")
    check.raises(struct_of({}), "Thing")
    check.raises(struct_of({ { "a", "int" }, size = 8 }), "has the key", "size")
  end)

  it("refuses unknown options and layouts", function()
    check.raises(struct_of({ { "a", "int" } }, { layuot = "c" }), "layuot")
    check.raises(struct_of({ { "a", "int" } }, { layout = "std999" }), "std999")
  end)

  for _, name in ipairs({ "two words", "a; int b", "9lives", "float", "gl_Thing", "gpc_thing", "café" }) do
    it(("refuses %q, which GLSL could not take as a name"):format(name), function()
      check.raises(struct_of({ { name, "int" } }), name)
      check.raises(function()
        gpu.struct(name, { { "a", "int" } })
      end, name)
      check.raises(function()
        gpu.enum(name, { "a" })
      end, name)
    end)
  end

  it("of an enum refuses repeated and unusable constants", function()
    for word, names in pairs({ red = { "red", "red" }, ["a = 1"] = { "a = 1" }, Colour = {} }) do
      check.raises(function()
        gpu.enum("Colour", names)
      end, word)
    end
  end)

  it("refuses a type that is too large or too deep, naming the limit", function()
    check.raises(function()
      gpu.type("dmat4[65536][65536]")
    end, "limit")
    check.raises(function()
      local nested = gpu.type("int")
      for _ = 1, 100 do
        nested = gpu.array(nested, 1)
      end
    end, "limit")
  end)

  it("is not affected by later changes to its tables", function()
    local fields = { { "v", "ivec2", default = { 1, 2 } } }
    local Thing = gpu.struct("Thing", fields)
    fields[1][1], fields[1].default[1] = "w", 9
    assert.same({ { v = { 1, 2 } } }, gpu.buffer(Thing, { {} }):read())
  end)
end)

describe("a record type", function()
  local Inner = gpu.struct("Inner", { { "d", "double" }, { "f", "float" } })
  local Outer = gpu.struct("Outer", { { "inner", Inner }, { "after", "float" } })

  it("pads after a nested record as C does", function()
    assert.same({ 16, 24, 8 }, { Outer:offset("after"), Outer.size, Outer.align })
    local buffer = gpu.buffer(Outer, 2)
    gpu.kernel({ args = { { "x", gpu.output(Outer) } }, body = "x[id].after = 1.5;" })(buffer)
    assert.equal(1.5, (string.unpack("f", buffer:bytes(), 24 + 16 + 1)))
  end)

  it("names a field that it lacks", function()
    check.raises(function()
      Outer:offset("before")
    end, "before", "Outer")
  end)

  it("describes itself in text, GLSL and C", function()
    check.contains(tostring(Outer), "Outer")
    check.contains(Outer:glsl(), "struct Inner", "struct Outer", "double d", "float after")
    check.contains(Outer:cdef(), "Inner", "Outer", "double d", "float after")
  end)

  it("may share its name with a different one, even inside one kernel", function()
    local Namesake = gpu.struct("Inner", { { "n", "int" } })
    assert.is_false(Namesake == Inner)
    local buffer, args = gpu.buffer(Inner, 1), { { "a", gpu.inout(Inner) }, { "b", gpu.input(Namesake) } }
    gpu.kernel({ args = args, body = "a[0].f = b[0].n;" })(buffer, gpu.buffer(Namesake, { { 7 } }))
    assert.equal(7, buffer[1].f)
  end)
end)

describe("an enum", function()
  local Colour = gpu.enum("Colour", { "red", "green", "blue" })

  it("is a string in Lua and a uint counted from 0 in memory", function()
    local buffer = gpu.buffer(Colour, { "blue", "red", "green" })
    assert.same({ "blue", "red", "green" }, buffer:read())
    assert.same({ 2, 0, 1 }, buffer:cast("uint"):read())
  end)

  it("has constants in GLSL", function()
    local kernel = gpu.kernel({
      args = { { "from", Colour }, { "c", gpu.output(Colour) } },
      body = "c[id] = id == from ? Colour_blue : Colour_green;",
    })
    assert.same({ "green", "blue", "green" }, kernels.collect(kernel, Colour, 3, "green"))
  end)

  it("refuses an unknown name, and gives the path", function()
    check.raises(function()
      gpu.buffer(Colour, { "red", "purple" })
    end, "[2]", "purple", "Colour")
  end)
end)
