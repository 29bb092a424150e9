-- The files under spec/images/pictures were written by Netpbm.
local check = require("spec.support.check")
local core = require("gpucompute.core")
local device = require("spec.support.device")
local files = require("spec.support.files")
local gpu = require("gpucompute")
local python = require("spec.support.python")
local random = require("spec.support.random")

local function fixture(name)
  return "spec/images/pictures/" .. name
end

local function saved(image)
  local path = files.temp_folder() .. "/café au lait.png"
  image:save(path)
  return path
end

describe("gpu.load_image", function()
  for _, name in ipairs({ "rgb.png", "palette-interlaced.png" }) do
    it("reads " .. name .. " from the top row down", function()
      local image = gpu.load_image(fixture(name))
      assert.same({ "rgba8", 3, 2 }, { image.format, image.width, image.height })
      assert.same({
        { 255, 0, 0, 255 },
        { 0, 255, 0, 255 },
        { 0, 0, 255, 255 },
        { 10, 20, 30, 255 },
        { 128, 128, 128, 255 },
        { 255, 255, 255, 255 },
      }, image:read())
    end)
  end

  it("keeps 16 bits where the format has them", function()
    assert.same({ 0, 4660, 65535 }, gpu.load_image(fixture("grey16.png"), { format = "r16" }):read())
    assert.same({ 18, 18, 18, 255 }, gpu.load_image(fixture("grey16.png")):read()[2])
  end)

  for _, name in ipairs({ "halves.jpg", "progressive.jpg" }) do
    it("reads " .. name, function()
      local texels = gpu.load_image(fixture(name)):read()
      assert.equal(32 * 16, #texels)
      check.near({ { 200, 40, 90, 255 }, { 20, 160, 240, 255 } }, { texels[1], texels[#texels] }, 0.1)
    end)
  end

  it("gives the exact pixels of every kind of file, upright #slow", function()
    local folder, count = files.temp_folder(), 0
    local list = python(files.read("spec/images/write_pictures.py"), folder)
    for name, format, width, height in list:gmatch("(%S+) (%S+) (%d+) (%d+)") do
      local path = folder .. "/" .. name
      local image = gpu.load_image(path, { format = format })
      assert.same({ tonumber(width), tonumber(height) }, { image.width, image.height }, name)
      assert(files.read(path .. "." .. format) == image:bytes(), name .. " differs as " .. format)
      count = count + 1
    end
    assert.equal(354, count)
    local stored = gpu.load_image(folder .. "/turned-6-big.jpg", { orient = false })
    assert.same({ 27, 19 }, { stored.width, stored.height })
  end)

  it("gives the brightness of a JPEG as grey", function()
    local texels = gpu.load_image(fixture("halves.jpg"), { format = "rg8" }):read()
    check.near({ { 94, 255 }, { 127, 255 } }, { texels[1], texels[#texels] }, 0.03)
  end)

  it("passes over stray bytes between the parts of a JPEG", function()
    local stray = files.read(fixture("halves.jpg")):gsub("\255\218", "\1\2\3%0", 1)
    local expected = gpu.load_image(fixture("halves.jpg")):bytes()
    assert.equal(expected, gpu.load_image(files.temp("a.jpg", stray)):bytes())
  end)

  it("refuses or decodes files with random damage, and lives", function()
    local generator, refused = random(3), 0
    for _, name in ipairs({ "halves.jpg", "progressive.jpg", "palette-interlaced.png" }) do
      local whole = files.read(fixture(name))
      local first = whole:find("\255\196", 1, true) or 1 -- a damaged size only makes it slow
      for _ = 1, 1000 do
        local bytes = whole
        for _ = 1, generator:integer(1, 6) do
          local at = generator:integer(first, #bytes)
          bytes = bytes:sub(1, at - 1) .. generator:bytes(1) .. bytes:sub(at + 1)
        end
        local texels, width, height = core.decode_picture(bytes, 4, 1, true)
        assert(not texels or #texels == 4 * width * height)
        refused = refused + (texels and 0 or 1)
      end
    end
    assert(refused > 1500, refused)
  end)

  local function refuses(contents, ...)
    local path = files.temp("bad.png", contents)
    check.raises(function()
      gpu.load_image(path)
    end, path, ...)
  end

  it("names a file that is missing, a folder, or no picture", function()
    for _, path in ipairs({ "nowhere.png", files.temp_folder() }) do
      check.raises(function()
        gpu.load_image(path)
      end, path)
    end
    refuses("", "PNG or JPEG")
    refuses("GIF89a", "PNG or JPEG")
  end)

  it("says how to give the bytes of a file that stand where its path should", function()
    check.raises(function()
      gpu.load_image("\137PNG\r\n\26\n\0\0\0\rIHDR")
    end, "{ data = bytes }")
  end)

  it("refuses a file that is cut short anywhere", function()
    for name, spare in pairs({ ["rgb.png"] = 12, ["halves.jpg"] = 0, ["progressive.jpg"] = 0 }) do
      local whole = files.read(fixture(name))
      for length = 0, #whole - spare - 1 do
        refuses(whole:sub(1, length))
      end
    end
  end)

  it("refuses a header that promises too much", function()
    local whole = files.read(fixture("rgb.png"))
    refuses(whole:sub(1, 16) .. "\0\1\0\0\0\0\0\1" .. whole:sub(25), "65536 x 1", "limit")
    local function with_size(size)
      return (files.read(fixture("halves.jpg")):gsub("(\255\192...)....", "%1" .. size, 1))
    end
    refuses(with_size("\0\1\200\0"), "51200 x 1", "limit")
    refuses(with_size("\60\0\60\0"), "cut short")
  end)

  it("refuses arithmetic coding", function()
    refuses(files.read(fixture("halves.jpg")):gsub("\255\192", "\255\201", 1), "arithmetic")
  end)

  it("refuses a file past the limit on size without reading it", function()
    local path = files.temp("huge.png", "")
    local file = assert(io.open(path, "wb"))
    assert(file:seek("set", 2 ^ 30) and file:write("!") and file:close())
    check.raises(function()
      gpu.load_image(path)
    end, path, "past the limit of 1073741824 bytes")
  end)

  it("refuses a progressive JPEG with endless scans", function()
    local whole = files.read(fixture("progressive.jpg"))
    local before, first_scan = whole:match("^(.-)(\255\218.-)\255[\196\218]")
    first_scan = first_scan:gsub("^(\255\218.\12\3........).", "%1\0") -- at full precision, it may repeat
    refuses(before .. first_scan:rep(600) .. "\255\217", "limit of 500")
  end)

  it("takes the bytes of a file, as a string or as any other bytes", function()
    local bytes, expected = files.read(fixture("rgb.png")), gpu.load_image(fixture("rgb.png")):bytes()
    local owner = gpu.buffer("uint8_t", bytes, { memory = "shared" })
    for _, data in ipairs({ bytes, { pointer = owner:pointer(), size = #bytes } }) do
      local image = gpu.load_image({ data = data, format = "srgba8" }, { name = "flag" })
      assert.same({ "srgba8", "flag", expected }, { image.format, image.name, image:bytes() })
    end
    owner:release()
    for word, arguments in pairs({
      ["a path or { data"] = { {} },
      ["not both"] = { fixture("rgb.png"), { data = bytes } },
      ["bytes of a file, not number"] = { { data = 1 } },
      ["bytes of a file, not table"] = { { data = { 137, 80 } } },
      ["PNG or JPEG"] = { { data = "" } },
      ['"date"'] = { { date = bytes } },
    }) do
      check.raises(function()
        gpu.load_image(table.unpack(arguments))
      end, word)
    end
  end)

  it("makes the mipmaps that it is asked for", function()
    local image = gpu.load_image(fixture("grey16.png"), { format = "r16", levels = "all" })
    assert.same({ 23398 }, image:level(2):read()) -- the mean of 0, 4660 and 65535
  end)

  it("refuses a format that files do not hold", function()
    check.raises(function()
      gpu.load_image(fixture("rgb.png"), { format = "rgba32f" })
    end, "rgba32f", "rgba8")
  end)
end)

describe("image:save", function()
  for format, colour_type in pairs({ r8 = 0, rg8ui = 4, rgba8 = 6 }) do
    it("keeps every byte of " .. format, function()
      local image = gpu.image({ format = format, width = 33, height = 7 })
      image:write(random(2):bytes(#image * image.type.size))
      local path = saved(image)
      assert.equal("IHDR\0\0\0\33\0\0\0\7\8" .. string.char(colour_type), files.read(path):sub(13, 26))
      assert.equal(image:bytes(), gpu.load_image(path, { format = format }):bytes())
    end)
  end

  it("writes 16 bits a channel, as Pillow reads them", function()
    local folder, rng = files.temp_folder(), random(4)
    for _, format in ipairs({ "r16", "rgba16ui" }) do
      local image = gpu.image({ format = format, width = 33, height = 7 })
      local path, bytes = ("%s/%s.png"):format(folder, format), rng:bytes(#image * image.type.size)
      image:write(bytes):save(path, { bits = 16 })
      files.write(path .. ".raw", bytes)
      assert.equal(bytes, gpu.load_image(path, { format = format }):bytes())
    end
    local verdicts = python(
      [[
from PIL import Image
for name, shift in (("r16.png", 0), ("rgba16ui.png", 8)):  # of colours, Pillow keeps the high byte
    print((np.array(Image.open(name)).ravel() == np.fromfile(name + ".raw", "<u2") >> shift).all())
]],
      folder
    )
    assert.equal("True\nTrue\n", verdicts)
  end)

  it("widens other formats to 16 bits, and leaves sRGB as it is", function()
    local path = files.temp_folder() .. "/wide.png"
    for format, texel in pairs({ rgba32f = { -1, 0.2, 7, 0.6 }, srgba8 = { 0, 51, 255, 153 } }) do
      gpu.image({ format = format, width = 1, height = 1 }):fill(texel):save(path, { bits = 16 })
      assert.same({ { 0, 13107, 65535, 39321 } }, gpu.load_image(path, { format = "rgba16" }):read())
    end
    for word, case in pairs({ ["8 or 16"] = { path, 12 }, ["holds floats"] = { path .. ".hdr", 16 } }) do
      check.raises(function()
        gpu.image({ width = 1, height = 1 }):save(case[1], { bits = case[2] })
      end, word)
    end
  end)

  it("clamps and rounds other formats", function()
    local colour = gpu.image({ format = "rgba32f", width = 1, height = 1, data = { { -1, 0.2, 7, 0.6 } } })
    assert.same({ { 0, 51, 255, 153 } }, gpu.load_image(saved(colour)):read())
    device.with({ without = { "extended_image_formats", "int8" } }, function()
      local grey = gpu.image({ format = "r16", width = 3, height = 1, data = { 0, 13107, 65535 } })
      assert.same({ 0, 51, 255 }, gpu.load_image(saved(grey), { format = "r8" }):read())
    end)
  end)

  it("refuses what a PNG cannot hold, and leaves the old file whole", function()
    local path = files.temp("old.png", "old")
    for word, options in pairs({
      r32i = { format = "r32i" },
      ["bits = 16"] = { format = "r16ui" },
      ["3D"] = { depth = 2 },
      layers = { layers = 2 },
    }) do
      options.width, options.height = 1, 1
      check.raises(function()
        gpu.image(options):save(path)
      end, word)
    end
    assert.equal("old", files.read(path))
  end)

  it("takes a name with no ending, or with one that promises nothing", function()
    for _, name in ipairs({ "/frame", "/frame.final", "/.hidden" }) do
      local path = files.temp_folder() .. name
      gpu.image({ width = 2, height = 1 }):save(path)
      assert.equal(2, gpu.load_image(path).width)
    end
  end)

  it("names a path that cannot be written, or that promises another kind of file", function()
    for _, name in ipairs({ "/missing/a.png", "/a.jpg" }) do
      local folder = files.temp_folder()
      check.raises(function()
        gpu.image({ width = 1, height = 1 }):save(folder .. name)
      end, name)
      assert.same({}, files.list(folder, "*"))
    end
  end)
end)
