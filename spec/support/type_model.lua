-- Random nested types, described without the library: where C, std430 and std140 put each of their scalars.
local gpu = require("gpucompute")
local device = require("spec.support.device")
local lists = require("spec.support.lists")

local model = {}

local SCALARS = {
  { name = "bool", size = 4, format = "I4", vector = "bvec" },
  { name = "int", size = 4, format = "i4", vector = "ivec" },
  { name = "uint", size = 4, format = "I4", vector = "uvec" },
  { name = "float", size = 4, format = "f", vector = "vec", matrix = "mat" },
  { name = "double", size = 8, format = "d", vector = "dvec", matrix = "dmat", feature = "float64" },
  { name = "float16_t", size = 2, format = "I2", vector = "f16vec", feature = "float16" },
}
for _, bits in ipairs({ 8, 16, 64 }) do
  for prefix, letter in pairs({ [""] = "i", u = "u" }) do
    local size = math.floor(bits / 8)
    SCALARS[#SCALARS + 1] = {
      name = ("%sint%d_t"):format(prefix, bits),
      size = size,
      format = (letter == "i" and "i" or "I") .. size,
      vector = ("%s%dvec"):format(letter, bits),
      feature = "int" .. bits,
    }
  end
end
table.sort(SCALARS, function(a, b)
  return a.name < b.name
end)

model.ENUM_NAMES = { "north", "east", "south", "west", "nowhere" }

local function round_up(value, multiple)
  return value + -value % multiple
end

local function aggregate_align(layout, align)
  return layout == "std140" and math.max(align, 16) or align
end

local function vector_of(scalar, count, layout)
  local align = scalar.size * (layout == "c" and 1 or count == 3 and 4 or count)
  local element = { scalar = scalar, size = scalar.size, align = scalar.size }
  return { element = element, count = count, stride = scalar.size, size = scalar.size * count, align = align }
end

local function array_of(element, count, layout)
  local align = aggregate_align(layout, element.align)
  local stride = round_up(element.size, align)
  return { element = element, count = count, stride = stride, size = stride * count, align = align }
end

local Generator = {}
Generator.__index = Generator

function Generator:scalar()
  local scalar = self.random:pick(SCALARS)
  return (not scalar.feature or device.has(scalar.feature)) and scalar or self:scalar()
end

function Generator:name(prefix)
  self.names = self.names + 1
  return ("%s%s_%d"):format(prefix, self.label, self.names)
end

function Generator:simple()
  local scalar, choice = self:scalar(), self.random:real()
  local rows, columns = self.random:integer(2, 4), self.random:integer(2, 4)
  local node
  if choice < 0.1 then
    node = { scalar = { name = "enum", size = 4, format = "I4" }, size = 4, align = 4 }
    node.type = gpu.enum(self:name("Way"), model.ENUM_NAMES)
  elseif scalar.matrix and choice < 0.6 then
    node = array_of(vector_of(scalar, rows, self.layout), columns, self.layout)
    node.type = ("%s%dx%d"):format(scalar.matrix, columns, rows)
  elseif choice < 0.5 then
    node = vector_of(scalar, rows, self.layout)
    node.type = scalar.vector .. rows
  else
    node = { scalar = scalar, size = scalar.size, align = scalar.size, type = scalar.name }
  end
  return node
end

function Generator:any(depth)
  local choice = depth > 0 and self.random:real() or 1
  if choice < 0.25 then
    return self:record(depth - 1)
  elseif choice < 0.5 then
    local element = self:any(depth - 1)
    local node = array_of(element, self.random:integer(1, 3), self.layout)
    node.type, node.is_array = gpu.array(element.type, node.count), true
    return node
  end
  return self:simple()
end

function Generator:record(depth)
  local node = { fields = {}, align = aggregate_align(self.layout, 1), name = self:name("Record") }
  local declared, finish = {}, 0
  for i = 1, self.random:integer(1, 5) do
    local field = { name = "f" .. i, node = self:any(depth) }
    field.offset = round_up(finish, field.node.align)
    finish = field.offset + field.node.size
    node.align = math.max(node.align, field.node.align)
    node.fields[i], declared[i] = field, { field.name, field.node.type }
  end
  node.size = round_up(finish, node.align)
  node.type = gpu.struct(node.name, declared, { layout = self.layout })
  self.records[#self.records + 1] = node
  return node
end

-- Returns a random record, and the list of all the records in it, itself last. Names contain the label.
function model.random_record(random, layout, label)
  local generator = setmetatable({ random = random, layout = layout, label = label, names = 0 }, Generator)
  generator.records = {}
  return generator:record(3), generator.records
end

-- Builds a Lua value of the type from make(scalar, byte offset, GLSL path) for each scalar in it.
function model.build(node, make, offset, path)
  offset, path = offset or 0, path or ""
  if node.scalar then
    return make(node.scalar, offset, path)
  elseif node.element then
    return lists.generate(node.count, function(i)
      return model.build(node.element, make, offset + (i - 1) * node.stride, ("%s[%d]"):format(path, i - 1))
    end)
  end
  local record = {}
  for _, field in ipairs(node.fields) do
    record[field.name] = model.build(field.node, make, offset + field.offset, path .. "." .. field.name)
  end
  return record
end

-- Only for normal numbers and zero.
local function decode_half(bits)
  local exponent, fraction = math.floor(bits / 1024) % 32, bits % 1024
  return exponent == 0 and 0 or (bits >= 32768 and -1 or 1) * (1024 + fraction) * 2 ^ (exponent - 25)
end

-- The value of the type whose bytes start at that offset.
function model.decode(node, bytes, start)
  return model.build(node, function(scalar, offset)
    local raw = string.unpack(scalar.format, bytes, offset + 1)
    if scalar.name == "bool" then
      return ({ [0] = false, true })[raw]
    end
    return scalar.name == "enum" and model.ENUM_NAMES[raw + 1]
      or scalar.name == "float16_t" and decode_half(raw)
      or raw
  end, start)
end

return model
