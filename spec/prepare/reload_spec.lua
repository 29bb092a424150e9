local check = require("spec.support.check")
local device = require("spec.support.device")
local files = require("spec.support.files")
local gpu = require("gpucompute")
local kernels = require("spec.support.kernels")
local preparing = require("spec.support.preparing")

local SHADER = [[#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int x; };
void main() { x = value(); }]]

-- Each stores what the function value() of its header_file gives.
local FORMS = {
  kernel = {
    body = "x = value();",
    declare = function(file, header_file)
      return kernels.elementwise("inout int x", nil, { file = file, header_file = header_file })
    end,
    run = function(kernel, x)
      kernel(x)
    end,
  },
  shader = {
    body = SHADER,
    declare = function(file, header_file)
      return gpu.shader({ file = file, header_file = header_file })
    end,
    run = function(shader, x)
      shader:dispatch_groups(1, { Data = x })
    end,
  },
}

for name, form in pairs(FORMS) do
  describe("a " .. name .. " with files", function()
    local folder, object

    local function set_value(text)
      files.write(folder .. "/lib/value.glsl", "#define VALUE " .. text)
    end

    local function result()
      local x = gpu.buffer("int", 1)
      form.run(object, x)
      return x[1]
    end

    before_each(function()
      folder = files.temp_folder()
      set_value("1")
      local header = '\239\187\191#include "value.glsl"\r\nint value() {\r\n  return VALUE;\r\n}'
      object = form.declare(
        files.write(folder .. "/main.glsl", form.body),
        files.write(folder .. "/lib/h.glsl", header)
      )
    end)

    it("lists them, and sees one change, go and come back", function()
      local listed = object.files
      table.sort(listed)
      assert.same({ folder .. "/lib/h.glsl", folder .. "/lib/value.glsl", folder .. "/main.glsl" }, listed)
      set_value("1")
      assert.is_false(object:changed())
      set_value("2")
      assert.same({ true, true, 1 }, { object:changed(), object:changed(), result() })
      assert.same({ true, false, 2 }, { object:reload(), object:changed(), result() })
      os.remove(folder .. "/lib/value.glsl")
      assert.is_true(object:changed())
      check.contains(select(2, object:reload()), "h.glsl:1: cannot find the include value.glsl")
      assert.same({ false, 2, 2 }, { object:changed(), #object.files, result() })
      set_value("3")
      assert.is_true(object:changed())
    end)

    it("keeps its code until a reload is ready, and after one that fails", function()
      set_value("2")
      local job
      assert.same(
        {},
        preparing.generated(function()
          job = object:reload_async()
          assert.equal(1, result())
          assert.is_true(job:wait())
        end)
      )
      assert.same({ 2, false }, { result(), object:changed() })
      set_value("oops")
      job = object:reload_async()
      local succeeded, problem = job:wait()
      assert.is_nil(succeeded)
      check.contains(problem, "h.glsl:3: 'oops'")
      assert.same({ true, problem }, { job:ready() })
      assert.same({ 2, false }, { result(), object:changed() })
      set_value("2")
      files.write(folder .. "/main.glsl", "\255\254x\0")
      check.contains(
        select(2, object:reload_async():wait()),
        name == "kernel" and "elementwise: " or "shader ",
        "UTF-16"
      )
      os.remove(folder .. "/main.glsl")
      check.contains(select(2, object:reload_async():wait()), "cannot read", "main.glsl")
      assert.equal(2, result())
    end)

    it("takes the code in changed(), and never older code after newer", function()
      set_value("2")
      local older = object:reload_async()
      set_value("3")
      local newer = object:reload_async()
      repeat
        assert.is_false(object:changed())
      until tostring(newer) == "job (ready)"
      assert.is_true(older:wait())
      assert.equal(3, result())
    end)

    it("reloads for a device that it meets meanwhile, and not once it is released", function()
      set_value("2")
      local job = object:reload_async()
      device.with({}, function()
        assert.equal(1, result())
        assert.same(
          {},
          preparing.generated(function()
            assert.is_true(job:wait())
            assert.equal(2, result())
          end)
        )
      end)
      job = object:reload_async()
      object:release()
      check.contains(select(2, job:wait()), "was released")
    end)

    it("reads them through the hook, on this thread", function()
      local archive = { ["game/main.glsl"] = form.body, ["game/h.glsl"] = '#include "../value.glsl"' }
      archive["value.glsl"] = "int value() { return 4; }"
      gpu.configure({
        read_file = function(path)
          return archive[path], "not in the archive"
        end,
      })
      finally(function()
        gpu.configure({ read_file = false })
      end)
      gpu.prepare(function()
        object = form.declare("game/main.glsl", "game/h.glsl")
      end)
      archive["value.glsl"] = "int value() { return 5; }"
      assert.same({ 4, true }, { result(), object:changed() })
      assert.is_true(object:reload_async():wait())
      assert.equal(5, result())
    end)
  end)
end

describe("reloading", function()
  it("follows a registered include, and puts header_file before header", function()
    gpu.include("reloaded", "const int A = 1;")
    local extra =
      { header_file = files.temp("h.glsl", '#include "reloaded"'), header = "const int B = A + 1;" }
    local kernel = kernels.elementwise("output int x", "x = B;", extra)
    gpu.include("reloaded", "const int A = 5;")
    assert.is_true(kernel:changed())
    assert.is_true(kernel:reload_async():wait())
    assert.same({ 6 }, kernels.collect(kernel, "int", 1))
  end)

  it("reaches the lists of a kernel, and leaves recordings their old code #slow", function()
    local path, x = files.temp("k.glsl", "x += 1;"), gpu.buffer("int", 1)
    local kernel = kernels.elementwise("inout int x", nil, { file = path })
    local list = gpu.commands({ kernels = { kernel }, capacity = 1 })
    local recording = gpu.record(function()
      kernel(x)
    end)
    list:set(1, kernel, 1, x)
    files.write(path, "x += 10;")
    assert.is_true(kernel:reload_async():wait())
    list:execute()
    recording()
    assert.equal(11, x[1])
  end)

  it("lets a kernel write an image that its old code did not #slow", function()
    local args = { { "canvas", gpu.image2d("r32ui") } }
    for _, old in ipairs({ "", "imageLoad(canvas, ivec2(0));", "imageStore(cnavas, ivec2(0), uvec4(1));" }) do
      local path, canvas = files.temp("k.glsl", old), gpu.image({ format = "r32ui", width = 3, height = 2 })
      local paint
      gpu.prepare(function()
        paint = gpu.kernel({ args = args, file = path })
      end)
      check.raises(function()
        paint(canvas)
      end, old:find("cnavas") and "'cnavas' : undeclared" or "writes no buffer or image")
      files.write(path, "imageAtomicAdd(canvas, ivec2(id3), id3.x + 10u * id3.y);")
      assert.is_true(paint:reload_async():wait())
      paint(canvas)
      local barriers = gpu.stats().barriers
      paint(canvas)
      assert.equal(barriers + 1, gpu.stats().barriers)
      assert.same({ 0, 2, 4, 20, 22, 24 }, canvas:read())
    end
  end)

  it("gives a shader new bindings and a new workgroup", function()
    local path = files.temp("s.comp", (SHADER:gsub("value%(%)", "1")))
    local shader, y = gpu.shader({ file = path }), gpu.buffer("int", 2)
    assert.same({ 1, 1, 1 }, shader.workgroup)
    files.write(
      path,
      [[#version 450
      layout(local_size_x = 2) in;
      layout(binding = 3) buffer Other { int y[]; };
      uniform int amount;
      void main() { y[gl_LocalInvocationIndex] = amount; }]]
    )
    assert.is_true(shader:reload_async():wait())
    shader:dispatch_groups(1, { Other = y, amount = 7 })
    assert.same({ { 2, 1, 1 }, { 7, 7 } }, { shader.workgroup, y:read() })
    check.raises(function()
      gpu.shader({ spirv = shader:spirv(), header_file = path })
    end, "takes no header_file")
  end)
end)
