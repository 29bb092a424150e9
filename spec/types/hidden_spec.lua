-- Records with offsets and sizes of their own, and C's bool.
local check = require("spec.support.check")
local effort = require("spec.support.effort")
local embedded = require("spec.support.embedded")
local files = require("spec.support.files")
local gpu = require("gpucompute")
local lists = require("spec.support.lists")
local nd = require("gpucompute.nd")
local new_random = require("spec.support.random")
local process = require("spec.support.process")
local python = require("spec.support.python")

local Unit = gpu.struct("Unit", {
  { "pos", "vec2", offset = 8 },
  { "alive", "bool8_t", offset = 25 },
  { "rank", "int" },
}, { size = 40 })

local function unit(i)
  return { pos = { i, -i }, alive = i % 2 == 0, rank = 100 - i }
end

local function noise(T, count)
  local random = new_random(T.size)
  return table.concat(lists.generate(T.size * count, function()
    return string.char(random:integer(1, 255))
  end))
end

local function mark_fields(T, at, marked)
  for _, field in ipairs(T.kind == "record" and T.fields or {}) do
    mark_fields(field.type, at + field.offset, marked)
  end
  for i = 0, (T.count or 0) - 1 do
    mark_fields(T.element, at + i * T.stride, marked)
  end
  for i = 0, T.kind == "scalar" and T.extent - 1 or -1 do
    marked[at + i] = true
  end
  return marked
end

local function hidden_bytes(T, bytes)
  local marked, hidden = mark_fields(T, 0, {}), {}
  for at = 0, #bytes - 1 do
    hidden[#hidden + 1] = not marked[at % T.size] and bytes:sub(at + 1, at + 1) or nil
  end
  return table.concat(hidden)
end

-- The action must turn a buffer of noise into the values, and leave its hidden bytes.
local function check_write(T, values, action)
  local before = noise(T, #values)
  local buffer = gpu.buffer(T, before)
  action(buffer)
  check.same(values, buffer:read(), tostring(T))
  assert(
    hidden_bytes(T, before) == hidden_bytes(T, buffer:bytes()),
    "hidden bytes changed in " .. tostring(T)
  )
end

local SCALARS =
  { "uint8_t", "bool8_t", "int16_t", "float16_t", "float", "double", "vec3", "u8vec3", "int[40]" }

local function random_record(random, depth)
  local fields, at, align = {}, 0, 1
  local function after_gap(multiple)
    return math.ceil((at + random:pick({ 0, 0, 1, 2, 3, 7, 16, 1100 })) / multiple) * multiple
  end
  for i = 1, random:integer(1, 4) do
    local T = depth > 0
        and random:chance(0.3)
        and gpu.array(random_record(random, depth - 1), random:integer(1, 3))
      or gpu.type(random:pick(SCALARS))
    fields[i] = { "f" .. i, T, offset = after_gap(T.align) }
    at, align = fields[i].offset + T.size, math.max(align, T.align)
  end
  return gpu.struct("R" .. random:integer(1, 1e6), fields, { size = after_gap(align) })
end

local function random_value(random, T)
  if T.kind == "scalar" then return T.number ~= "boolean" and random:integer(0, 99) or random:chance(0.5) end
  local value = {}
  for i = 1, T.count or #T.fields do
    local field = T.fields and T.fields[i]
    value[field and field.name or i] = random_value(random, field and field.type or T.element)
  end
  return value
end

describe("a record with offsets", function()
  local units = lists.generate(600, unit)

  it("lies as the C struct, which its cdef matches #cpu #posix", function()
    local source = "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n"
      .. Unit:cdef()
      .. [[typedef struct { void *owner; float pos[2]; double born; char team; bool alive; int rank;
        long id; } Own;
      #define ALIKE(f) (offsetof(Own, f) == offsetof(Unit, f) \
        && sizeof(((Own *)0)->f) == sizeof(((Unit *)0)->f))
      _Static_assert(ALIKE(pos) && ALIKE(alive) && ALIKE(rank) && sizeof(Own) == sizeof(Unit), "");]]
    process.succeed("cc -fsyntax-only " .. files.temp("unit.c", source))
    assert.same({ 28, 40 }, { Unit:offset("rank"), Unit.size })
  end)

  it("is the plain record if it hides nothing", function()
    local plain = gpu.struct("P", { { "a", "int" }, { "b", "int" } })
    assert.equal(plain, gpu.struct("P", { { "a", "int" }, { "b", "int", offset = 4 } }, { size = 8 }))
  end)

  it("keeps its hidden bytes whichever way a kernel assigns it #slow", function()
    local MADE = "Unit(vec2(id + 1, -1 - int(id)), id % 2 == 1, 99 - int(id))"
    local out = { "u", gpu.output(Unit) }
    for _, kernel in ipairs({
      gpu.elementwise({ args = { out }, body = "u = " .. MADE .. ";" }),
      gpu.elementwise({
        args = { out },
        body = "Unit v = " .. MADE .. "; u.pos = v.pos; u.alive = v.alive; u.rank = v.rank;",
      }),
      gpu.kernel({
        args = { out },
        header = "void make(out Unit v) { v = " .. MADE .. "; }",
        body = "make(u[id]);",
      }),
    }) do
      check_write(Unit, units, kernel)
    end
  end)

  it("keeps them when Lua writes values", function()
    check_write(Unit, units, function(buffer)
      buffer:fill(unit(2))
      buffer
        :write(
          lists.generate(597, function(i)
            return unit(i + 3)
          end),
          4
        )
        :fill(0, 3, 1)
      assert.same({ pos = { 0, 0 }, alive = false, rank = 0 }, buffer:read(3, 1)[1])
      gpu.record(function()
        buffer[1] = unit(1)
      end)()
      buffer[3].pos, buffer[3].rank = { 3, -3 }, 97
      check.raises(function()
        buffer[2] = { pos = 1 }
      end, "hidden_spec.lua:", "pos: expected vec2")
    end)
    local Pair = gpu.struct("Pair", { { "first", Unit }, { "rest", gpu.array(Unit, 2) } })
    check_write(Pair, { { first = unit(1), rest = { unit(2), unit(3) } } }, function(buffer)
      buffer[1].first, buffer[1].rest = unit(1), { unit(2), unit(3) }
    end)
  end)

  it("is right in random layouts #slow", function()
    local random = new_random(18)
    for _ = 1, effort.IS_WIDE and 150 or 6 do
      local T
      repeat
        T = random_record(random, 1)
      until T.size <= 4096 -- a thread has three copies, and NVIDIA's driver gives it 16 KiB
      local values = lists.generate(5, function()
        return random_value(random, T)
      end)
      local members = lists.map(T.fields, function(field)
        return "x." .. field.name
      end)
      local kernel = gpu.elementwise({
        args = { { "x", gpu.input(T) }, { "y", gpu.output(T) } },
        body = ("y = %s(%s); assert(x == y);"):format(T.name, table.concat(members, ", ")),
      })
      check_write(T, values, function(buffer)
        kernel(gpu.buffer(T, values), buffer)
      end)
    end
  end)

  it("takes them along through a sort and a filter, and keeps them under other results #slow", function()
    local buffer = gpu.buffer(Unit, noise(Unit, #units)):write(units)
    local last = buffer:bytes(#units)
    assert.equal(last, buffer:filter("x.alive"):bytes(300))
    assert.equal(last, buffer:clone():sort({ by = "rank" }):bytes(1, 1))
    assert.same(unit(2), buffer:clone():sort({ by = "alive", descending = true }):read(1, 1)[1])
    local latest = { "b.rank == 100 ? a : b", identity = unit(0) }
    check_write(Unit, units, function(out)
      buffer:map("x", { out = out })
    end)
    check_write(Unit, units, function(out)
      buffer:scan({ op = latest, inclusive = true, out = out })
    end)
    check_write(Unit, { unit(1) }, function(out)
      buffer:slice(1, 1):reduce(latest, { out = out })
    end)
  end)

  it("is viewed by arrays, and goes through a file #slow", function()
    local path = files.temp_folder() .. "/units.npy"
    gpu.buffer(Unit, units):save(path)
    check.same(units, gpu.load(path, Unit):read())
    local script = "a = np.load(%q); print(a.itemsize, a.dtype.fields['alive'], a['alive'].sum())"
    check.contains(python(script:format(path)), "40 (dtype('bool'), 25) 300")
    check_write(Unit, units, function(buffer)
      for _, field in ipairs({ "pos", "alive", "rank" }) do
        nd.from(buffer, field)[{}] = nd.from(gpu.load(path, Unit), field)
      end
    end)
  end)

  it("serves by value, with a bool8_t that is a bool in GLSL", function()
    local flags = gpu.buffer(gpu.struct("Flags", { { "on", "bool8_t[3]" } }), "\2\0\0")
    gpu.kernel({
      args = { { "u", Unit }, { "f", gpu.inout(flags.type) } },
      body = "if (f[0].on[0]) f[0].on[1] = u.alive && u.rank == 98; f[0].on[0] = !f[0].on[0];",
    })(unit(2), flags)
    assert.same({ { on = { false, true, false } } }, flags:read())
  end)

  it("describes a part of a host's struct #cpu #host #posix", function()
    embedded([[
      local Body = gpu.struct("Body", { { "mass", "double", offset = 16 } }, { size = 32 })
      local bodies = host.bodies(Body)
      gpu.elementwise({ args = { { "b", gpu.output(Body) } }, body = "b = Body(7);" })(bodies)
      host.read(bodies)
      same(7, host.mass(5))
      local Whole = gpu.struct("Whole", { { "pos", "vec3" }, { "mass", "double" }, { "tag", "uint8_t" } })
      local sixth = bodies:cast(Whole)[6]
      same({ 5.0, 5 }, { sixth.pos.z, sixth.tag })
    ]])
  end)

  it("is refused where it cannot be", function()
    local function refused(words, field, options)
      check.raises(function()
        gpu.struct("S", { { "a", "vec2" }, field }, options)
      end, words)
    end
    refused("S: the offset of b is 4, but the fields before that take 8 bytes", { "b", "int", offset = 4 })
    refused("is 10, but the GPU needs a multiple of 4", { "b", "int", offset = 10 })
    refused("must be an integer", { "b", "int", offset = "8" })
    refused("past the limit", { "b", "int", offset = 2 ^ 40 })
    refused("S: size is 8, but the fields before that take 12", { "b", "int" }, { size = 8 })
    refused("S: size is 20, but the GPU needs a multiple of 8", { "b", "double" }, { size = 20 })
    refused("Unit has offsets or a size of its own", { "b", Unit }, { layout = "std140" })
    check.raises(function()
      gpu.buffer("bool8_t[2]", 1)
    end, "only a record's field")
    check.raises(function()
      gpu.kernel({ args = { { "a", "int", offset = 4 } }, body = "" })
    end, "unknown key")
  end)
end)
