-- The scalar types, and all that the library knows of each.

---@class gpucompute.Scalar
---@field name string
---@field number "boolean"|"signed"|"unsigned"|"real"
---@field extent integer bytes
---@field prefix? string of its vectors and matrices
---@field c string its name in C
---@field glsl string the type that holds it in GLSL
---@field largest? integer its largest value, where a 32-bit index can exceed that
---@field precision? integer the significant bits of a floating-point type
---@field from_words string GLSL for its value from the word W, shifted down if it is narrow, and the next, N
---@field to_bits string GLSL for the bits of the value V: a uint, or a uvec2 if it is wide

local ROWS = {
  { "bool", "boolean", 4, "b", c = "uint32_t", from_words = "W != 0u" },
  { "bool8_t", "boolean", 1, c = "_Bool", glsl = "uint8_t" },
  { "int8_t", "signed", 1, "i8", largest = 127 },
  { "uint8_t", "unsigned", 1, "u8", largest = 255 },
  { "int16_t", "signed", 2, "i16", largest = 32767 },
  { "uint16_t", "unsigned", 2, "u16", largest = 65535 },
  { "int", "signed", 4, "i", c = "int32_t", alias = { "int32_t", "i32" } },
  { "uint", "unsigned", 4, "u", c = "uint32_t", alias = { "uint32_t", "u32" } },
  {
    "int64_t",
    "signed",
    8,
    "i64",
    from_words = "int64_t(packUint2x32(uvec2(W, N)))",
    to_bits = "unpackUint2x32(uint64_t(V))",
  },
  {
    "uint64_t",
    "unsigned",
    8,
    "u64",
    from_words = "packUint2x32(uvec2(W, N))",
    to_bits = "unpackUint2x32(V)",
  },
  {
    "float16_t",
    "real",
    2,
    "f16",
    c = "uint16_t",
    largest = 65504,
    precision = 11,
    from_words = "unpackFloat2x16(W).x",
    to_bits = "packFloat2x16(f16vec2(V))",
  },
  {
    "float",
    "real",
    4,
    "",
    alias = { "float32_t", "f32" },
    precision = 24,
    from_words = "uintBitsToFloat(W)",
    to_bits = "floatBitsToUint(V)",
  },
  {
    "double",
    "real",
    8,
    "d",
    alias = { "float64_t", "f64" },
    precision = 53,
    from_words = "packDouble2x32(uvec2(W, N))",
    to_bits = "unpackDouble2x32(V)",
  },
}

---@type table<string, gpucompute.Scalar>, table<string, gpucompute.Scalar>
local by_name, by_prefix = {}, {}

for _, row in ipairs(ROWS) do
  local scalar = {
    name = row[1],
    number = row[2],
    extent = row[3],
    prefix = row[4],
    c = row.c or row[1],
    glsl = row.glsl or row[1],
    largest = row.largest,
    precision = row.precision,
    from_words = row.from_words or (row.glsl or row[1]) .. "(W)",
    to_bits = row.to_bits or "uint(V)",
  }
  by_name[scalar.name] = scalar
  if scalar.prefix then by_prefix[scalar.prefix] = scalar end
  if row.alias then
    by_name[row.alias[1]], by_prefix[row.alias[2]] = scalar, scalar
  end
end

---The name in GLSL of a scalar, a vector or a matrix.
---@param name string
---@return string
local function glsl_name(name)
  return by_name[name] and by_name[name].glsl or name
end

return { by_name = by_name, by_prefix = by_prefix, glsl_name = glsl_name }
