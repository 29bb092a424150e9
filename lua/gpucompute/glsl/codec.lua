-- GLSL that moves a variable to and from the 32-bit words of its layout.
local Typeset = require("gpucompute.glsl.typeset")
local names = require("gpucompute.glsl.names")

-- By scalar: its value from the word W (and the next, N), and its bits from the value V. A narrow scalar's
-- word is already shifted down, and a wide one's bits are a uvec2.
local CONVERSIONS = {
  bool = { "W != 0u", "uint(V)" },
  float = { "uintBitsToFloat(W)", "floatBitsToUint(V)" },
  float16_t = { "unpackFloat2x16(W).x", "packFloat2x16(f16vec2(V))" },
  double = { "packDouble2x32(uvec2(W, N))", "unpackDouble2x32(V)" },
  int64_t = { "int64_t(packUint2x32(uvec2(W, N)))", "unpackUint2x32(uint64_t(V))" },
  uint64_t = { "packUint2x32(uvec2(W, N))", "unpackUint2x32(V)" },
}

---@alias gpucompute.WordAt fun(index: integer): string

---@class gpucompute.CodecJob
---@field type gpucompute.Type
---@field variable string
---@field offset integer of the value among the words, in bytes
---@field word gpucompute.WordAt
---@field fields? table<string, true> of a record, if only these matter

local function each_scalar(T, path, offset, fields, visit)
  if T.kind == "record" then
    for _, field in ipairs(T.fields) do
      if not fields or fields[field.name] then
        each_scalar(
          field.type,
          path .. "." .. names.glsl_field(field.name),
          offset + field.offset,
          nil,
          visit
        )
      end
    end
    local padding = not fields and Typeset.padding(T)
    if padding then
      each_scalar(padding, path .. ".gpc_padding", offset + T.size - padding.size, nil, visit)
    end
  elseif T.stride then
    for i = 0, T.count - 1 do
      each_scalar(T.element, ("%s[%d]"):format(path, i), offset + i * T.stride, nil, visit)
    end
  elseif T.references > 0 then
    for i = 0, 3 do
      visit("uint", 4, ("%s.gpc_ref[%d]"):format(path, i), offset + 4 * i)
    end
  else
    visit(T.kind == "enum" and "uint" or T.name, T.extent, path, offset)
  end
end

local codec = {}

---@param job gpucompute.CodecJob
---@param lines string[] gets the statements
function codec.unpack(job, lines)
  each_scalar(job.type, job.variable, job.offset, job.fields, function(scalar, size, path, offset)
    local index, shift = math.floor(offset / 4), 8 * (offset % 4)
    local words = { W = job.word(index), N = size == 8 and job.word(index + 1) }
    if shift > 0 then words.W = ("%s >> %d"):format(words.W, shift) end
    local conversion = CONVERSIONS[scalar] and CONVERSIONS[scalar][1] or scalar .. "(W)"
    lines[#lines + 1] = ("%s = %s;"):format(path, (conversion:gsub("[WN]", words)))
  end)
end

---@param job gpucompute.CodecJob
---@param lines string[] gets the statements
function codec.pack(job, lines)
  each_scalar(job.type, job.variable, job.offset, job.fields, function(scalar, size, path, offset)
    local index = math.floor(offset / 4)
    local word, bits =
      job.word(index), (CONVERSIONS[scalar] and CONVERSIONS[scalar][2] or "uint(V)"):gsub("V", path)
    if size == 8 then
      lines[#lines + 1] = ("%s = %s.x; %s = %s.y;"):format(word, bits, job.word(index + 1), bits)
    elseif size == 4 then
      lines[#lines + 1] = ("%s = %s;"):format(word, bits)
    else
      lines[#lines + 1] = ("%s = bitfieldInsert(%s, %s, %d, %d);"):format(
        word,
        word,
        bits,
        8 * (offset % 4),
        8 * size
      )
    end
  end)
end

return codec
