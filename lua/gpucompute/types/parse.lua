-- What a GLSL type name means.
local parse = {}

---@class gpucompute.ScalarKind
---@field name string
---@field number "boolean"|"signed"|"unsigned"|"real"
---@field extent integer
---@field prefix string of its vectors and matrices
---@field c string its name in C

---@type table<string, gpucompute.ScalarKind>
parse.SCALARS = {}
local by_prefix = {}

for _, row in ipairs({
  { "bool", "boolean", 4, "b", "uint32_t" },
  { "int8_t", "signed", 1, "i8" },
  { "uint8_t", "unsigned", 1, "u8" },
  { "int16_t", "signed", 2, "i16" },
  { "uint16_t", "unsigned", 2, "u16" },
  { "int", "signed", 4, "i", "int32_t", alias = { "int32_t", "i32" } },
  { "uint", "unsigned", 4, "u", "uint32_t", alias = { "uint32_t", "u32" } },
  { "int64_t", "signed", 8, "i64" },
  { "uint64_t", "unsigned", 8, "u64" },
  { "float16_t", "real", 2, "f16", "uint16_t" },
  { "float", "real", 4, "", alias = { "float32_t", "f32" } },
  { "double", "real", 8, "d", alias = { "float64_t", "f64" } },
}) do
  local scalar = { name = row[1], number = row[2], extent = row[3], prefix = row[4], c = row[5] or row[1] }
  parse.SCALARS[scalar.name], by_prefix[scalar.prefix] = scalar, scalar
  if row.alias then parse.SCALARS[row.alias[1]], by_prefix[row.alias[2]] = scalar, scalar end
end

---@class gpucompute.BasicType
---@field scalar gpucompute.ScalarKind
---@field rows? integer of a vector or matrix
---@field columns? integer

---@param name string
---@return gpucompute.BasicType?
function parse.basic(name)
  if parse.SCALARS[name] then return { scalar = parse.SCALARS[name] } end
  local prefix, rows = name:match("^(%w?%d?%d?)vec([234])$")
  if by_prefix[prefix] then return { scalar = by_prefix[prefix], rows = tonumber(rows) } end
  local columns, rest
  prefix, columns, rest = name:match("^(%w?%d?%d?)mat([234])(.?.?)$")
  rows = rest == "" and columns or rest and rest:match("^x([234])$")
  if rows and by_prefix[prefix] and by_prefix[prefix].number == "real" then
    return { scalar = by_prefix[prefix], rows = tonumber(rows), columns = tonumber(columns) }
  end
  return nil
end

---Splits "int[2][3]" into its basic type and its lengths, the outermost first.
---@param name string
---@return gpucompute.BasicType? basic
---@return number[] lengths
function parse.name(name)
  local word, at = name:match("^%s*([%w_]*)%s*()")
  local lengths = {}
  while at and at <= #name do
    local digits
    digits, at = name:match("^%[%s*(%d+)%s*%]%s*()", at)
    lengths[#lengths + 1] = digits and tonumber(digits)
  end
  return at and parse.basic(word), lengths
end

return parse
