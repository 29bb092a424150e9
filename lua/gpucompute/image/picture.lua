-- Images to and from picture files. A file holds fractions of 8 or 16 bits, or floats.
local buffers = require("gpucompute.buffer")
local core = require("gpucompute.core")
local create_image = require("gpucompute.image")
local errors = require("gpucompute.support.errors")
local files = require("gpucompute.support.files")
local formats = require("gpucompute.types.formats")
local names = require("gpucompute.support.names")
local types = require("gpucompute.types")

---@class gpucompute.LoadImageOptions
---@field format? string "rgba8" by default, or "rgba32f" for an HDR file
---@field orient? boolean false keeps the pixels as they are stored
---@field levels? integer|"all" makes mipmaps
---@field name? string
---@field device? gpucompute.Device

---@class gpucompute.PictureSource: gpucompute.LoadImageOptions
---@field data gpucompute.Contents the bytes of a file

local LOAD_KEYS = names.set_of("data format orient levels name device")
local SAVE_KEYS = { bits = true }
local OTHER_ENDINGS = names.set_of("avif bmp dds exr gif heic jpeg jpg jxl ktx npy ppm tga tif tiff webp")
local CHANNELS = { "r", "rg", [4] = "rgba" }
local FLOAT_BITS = 32
local MOST_FILE_BYTES = 2 ^ 30

local picture = {}

local function file_format(channels, bits)
  return formats.by_name[("%s%d%s"):format(CHANNELS[channels], bits, bits == FLOAT_BITS and "f" or "")]
end

local function is_storable(format)
  return format.reads_as == "float" or format.encoding == "uint" and format.bits <= 16
end

-- What a format counts as beside a file of so many bits. Unsigned integers are the numerators of fractions.
-- So are the bytes of sRGB beside a PNG or a JPEG, which are sRGB themselves.
local function counts_as(format, file_bits)
  local is_numerator = format.encoding == "uint" or format.encoding == "srgb" and file_bits ~= FLOAT_BITS
  return is_numerator and file_format(format.channels, format.bits) or format
end

local function convert_and_use(target, to, source, from, action)
  core.convert_texels(target, to.name, source, from.name)
  return action(target)
end

-- Gives the action a buffer of the texels in another format, and frees both buffers.
local function with_converted(source, from, to, action)
  return buffers.use_once(source, function()
    local target = buffers.uninitialized(formats.texel_type(to), #source, source.device)
    return buffers.use_once(target, convert_and_use, target, to, source, from, action)
  end)
end

local function read_options(source, given)
  local options = {}
  for _, part in ipairs({ type(source) == "table" and source or {}, given == nil and {} or given }) do
    errors.check_keys(part, LOAD_KEYS, "gpu.load_image")
    for key, value in pairs(part) do
      options[key] = value
    end
  end
  if type(source) ~= "table" then errors.check_type(source, "string", "gpu.load_image: the path") end
  if (type(source) == "table") == (options.data == nil) then
    errors.raise("gpu.load_image takes a path or { data = bytes }, and not both")
  end
  if options.orient ~= nil then errors.check_type(options.orient, "boolean", "gpu.load_image: orient") end
  return options
end

local function read_file(path)
  if path:find("\0", 1, true) or path:find("^#%?RADIANCE") then
    errors.raise("gpu.load_image: that is not a path; give the bytes of a file as { data = bytes }")
  end
  local file, problem = files.read_bytes(path, MOST_FILE_BYTES)
  return file or errors.raise("cannot load %s", problem)
end

---@param source string|gpucompute.PictureSource
---@param given? gpucompute.LoadImageOptions
---@return gpucompute.Image
function picture.load(source, given)
  local options = read_options(source, given)
  local format = formats.resolve(options.format == nil and "rgba8" or options.format, "gpu.load_image")
  local file = options.data == nil and read_file(source) or options.data
  local texels, width, height, channel_size = core.decode_picture(
    file,
    format.channels,
    math.min(format.bits, 16) / 8,
    options.orient ~= false,
    types.type("uint8_t")
  )
  if not texels then errors.raise("cannot load %s: %s", options.data and "the data" or source, width) end
  local stored = file_format(format.channels, 8 * channel_size)
  if options.format == nil then format = stored end
  local function create(data)
    local image = create_image({
      format = format.name,
      width = width,
      height = height,
      levels = options.levels,
      data = data,
      name = options.name,
      device = options.device,
    })
    return image.levels > 1 and image:make_mipmaps() or image
  end
  local wanted = counts_as(format, stored.bits)
  if wanted == stored then return create(texels) end
  if stored.bits ~= FLOAT_BITS then
    local text =
      "a PNG or JPEG gives unsigned 8 or 16-bit formats such as rgba8, not %s; image:copy converts those"
    errors.raise(text, format.name)
  elseif not is_storable(format) then
    errors.raise("an HDR file gives formats such as rgba32f and rgba16f, not %s", format.name)
  end
  return with_converted(
    core.buffer(formats.texel_type(stored), texels, options.device),
    stored,
    wanted,
    create
  )
end

local function texels_for_file(image, format, bits)
  local from, to = counts_as(format, bits), file_format(format.channels, bits)
  if from == to then return image:bytes() end
  return with_converted(image:buffer(), from, to, core.classes.buffer.methods.bytes)
end

local function choose_bits(options, ending)
  errors.check_keys(options, SAVE_KEYS, "image:save")
  if options.bits == nil then return ending == "hdr" and FLOAT_BITS or 8 end
  if ending == "hdr" then errors.raise("image:save: bits is for PNG files, and an HDR file holds floats") end
  if options.bits ~= 8 and options.bits ~= 16 then
    errors.raise("image:save: bits must be 8 or 16, not %s", errors.show(options.bits))
  end
  return math.floor(options.bits)
end

local function find_obstacle(image, format, bits, ending)
  local file = bits == FLOAT_BITS and "an HDR file" or "a PNG"
  if image.dimensions == 3 then return file .. " cannot hold a 3D image" end
  if image.layers > 1 then return file .. " cannot hold several layers" end
  if not is_storable(format) then return ("%s cannot hold the format %s"):format(file, format.name) end
  if format.encoding == "uint" and format.bits > bits then
    return ("a PNG cannot hold the format %s, except with bits = 16"):format(format.name)
  end
  return OTHER_ENDINGS[ending] and "only PNG files and .hdr files are written" or nil
end

---@param image gpucompute.Image
---@param path string
---@param options? { bits?: 8|16 }
function picture.save(image, path, options)
  core.check_image(image)
  errors.check_type(path, "string", "image:save: the path")
  local format, ending = formats.by_name[image.format], files.ending_of(path)
  local bits = choose_bits(errors.table_or_nil(options, "image:save", "a table of options") or {}, ending)
  local file, problem = nil, find_obstacle(image, format, bits, ending)
  if not problem then
    local texels = texels_for_file(image, format, bits)
    file, problem = core.encode_picture(texels, image.width, image.height, format.channels, bits / 8)
  end
  problem = problem or files.replace(path, file --[[@as string]])
  if problem then errors.raise("cannot save %s: %s", path, problem) end
end

return picture
