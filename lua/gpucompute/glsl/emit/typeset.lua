-- The GLSL declarations of the types that one kernel uses. Names are numbered in order of use, so the text
-- does not depend on what else was declared.
local fillers = require("gpucompute.glsl.emit.fillers")
local names = require("gpucompute.support.names")
local scalars = require("gpucompute.types.scalars")

local PACKINGS = { c = "scalar", std430 = "std430", std140 = "std140" }
local MOST_ALIGNMENT = 16
local MOST_ZEROS = 256 -- spelled out in a constructor, which can then be a constant

---@class gpucompute.Typeset
---@field lines string[]
---@field named table<string, gpucompute.Type> the records and enums that GLSL can name
---@field private known table<string, string>
---@field private count integer
---@field private keeps_names? boolean
local Typeset = {}
Typeset.__index = Typeset

---@return gpucompute.Typeset
function Typeset.new()
  return setmetatable({ lines = {}, named = {}, known = {}, count = 0 }, Typeset)
end

---@private
function Typeset:add_line(format, ...)
  self.lines[#self.lines + 1] = format:format(...)
end

---Adds declarations, unless it has them.
---@param text string
function Typeset:add_once(text)
  if not self.known[text] then
    self.known[text], self.lines[#self.lines + 1] = "", text
  end
end

---@private
function Typeset:next_number()
  self.count = self.count + 1
  return self.count
end

-- The first of two types with one name keeps it.
---@private
function Typeset:claim(T, text)
  local key = T.name .. text
  if self.known[key] then return self.known[key], false end
  local name = self.named[T.name] and ("%s_%d"):format(T.name, self:next_number()) or T.name
  self.known[key], self.named[name] = name, T
  return name, true
end

-- A struct that the user's code cannot name.
---@private
function Typeset:declare_unnamed(stem, members)
  local key = stem .. members
  if not self.known[key] then
    self.known[key] = ("gpc_%s_%d"):format(stem, self:next_number())
    self:add_line("struct %s { %s; };", self.known[key], members)
  end
  return self.known[key]
end

-- src/core/spirv/hidden_members.c knows the type by its name, and keeps stores from it.
---@private
function Typeset:declare_hidden(filler)
  return self:declare_unnamed("hidden", self:declaration(filler, "gpc_padding"))
end

---@private
function Typeset:declare_record(T)
  local members, padding = {}, fillers.padding(T)
  for i = 1, #T.fields + 1 do
    for _, filler in ipairs(fillers.gap(T, i)) do
      members[#members + 1] = ("%s gpc_gap_%d"):format(self:declare_hidden(filler), #members)
    end
    local field = T.fields[i]
    members[#members + 1] = field and self:declaration(field.type, names.glsl_field(field.name))
  end
  if padding then members[#members + 1] = self:declaration(padding, "gpc_padding") end
  local text = table.concat(members, ";\n  ")
  if T.appends then return self:declare_unnamed("append", text) end
  local name, is_new = self:claim(T, text)
  -- In a kernel, a record named `min` or `index` would get in the way of the library's own code.
  if not self.keeps_names and (name:find("^[a-z]") or names.may_be_macro(name)) then
    name = "gpc_t_" .. name
  end
  if is_new then self:add_line("struct %s {\n  %s;\n};", name, text) end
  return name
end

---@private
function Typeset:declare_enum(T)
  local constants = {}
  for i, field in ipairs(T.fields) do
    constants[i] = ("@_%s = %du"):format(field.name, i - 1)
  end
  local text = table.concat(constants, ", ")
  local name, is_new = self:claim(T, text)
  if is_new then self:add_line("const uint %s;", (text:gsub("@", name))) end
  return "uint"
end

-- An input and a writable buffer are different structs, so that one cannot be stored as the other.
---@private
function Typeset:declare_reference(T)
  local key = "buffer " .. (T.element or T).identity
  if not self.known[key] then
    self.known[key] = tostring(self:next_number())
    self:add_line("%s", (([[
struct gpc_in_@ { uvec4 gpc_ref; };
struct gpc_out_@ { uvec4 gpc_ref; };
gpc_in_@ gpc_as_input(gpc_in_@ whole) { return whole; }
gpc_in_@ gpc_as_input(gpc_out_@ whole) { return gpc_in_@(whole.gpc_ref); }]]):gsub("@", self.known[key])))
  end
  return (T.writable and "gpc_out_" or "gpc_in_") .. self.known[key]
end

---How GLSL spells a type, which this declares if need be.
---@param T gpucompute.Type
---@return string
function Typeset:name(T)
  if T.kind == "array" then
    local base, lengths = self:name(T.element):match("^([^%[]*)(.*)$")
    return ("%s[%d]%s"):format(base, T.count, lengths)
  end
  if T.kind == "buffer" or T.kind == "commands" or T.kind == "image" then return self:declare_reference(T) end
  if not T.fields then return scalars.glsl_name(T.name) end
  local key = T.layout .. T.identity
  self.known[key] = self.known[key] or T.kind == "enum" and self:declare_enum(T) or self:declare_record(T)
  return self.known[key]
end

---@param T gpucompute.Type
---@param variable string
---@return string
function Typeset:declaration(T, variable)
  local base, lengths = self:name(T):match("^([^%[]*)(.*)$")
  return ("%s %s%s"):format(base, variable, lengths)
end

local function zeros(array)
  return (" %s(%s)"):format(array.name, (", %s(0)"):format(array.element.name):rep(array.count):sub(3))
end

-- Hidden bytes are never stored or compared, so a long run of them needs no value.
---@private
function Typeset:hidden_value(filler)
  local hidden = self:declare_hidden(filler)
  if filler.count <= MOST_ZEROS then return (" %s(%s)"):format(hidden, zeros(filler)) end
  local variable = " gpc_unset_" .. hidden:match("%d+")
  self:add_once(hidden .. variable .. ";")
  return variable
end

---The arguments of a record's constructor: the values of its fields, and of its fillers.
---@param T gpucompute.Type
---@param values string[]
---@return string[]
function Typeset:with_fillers(T, values)
  local members, padding = {}, fillers.padding(T)
  for i = 1, #values + 1 do
    for _, filler in ipairs(fillers.gap(T, i)) do
      members[#members + 1] = self:hidden_value(filler)
    end
    members[#members + 1] = values[i]
  end
  members[#members + 1] = padding and zeros(padding)
  return members
end

---Declares a type and all that it can reach, so that the user's code can name them.
---@param root gpucompute.Type
function Typeset:add(root)
  local waiting, next_one = { root }, 1
  while waiting[next_one] do
    local T = waiting[next_one]
    local key = "reached " .. T.layout .. T.identity
    if not self.known[key] then
      self.known[key] = T.layout == "arguments" and "" or self:name(T)
      waiting[#waiting + 1] = T.element
      for _, field in ipairs(T.fields or {}) do
        waiting[#waiting + 1] = field.type
      end
      for _, signature in ipairs(T.kernels or {}) do
        waiting[#waiting + 1] = signature.arguments
      end
    end
    next_one = next_one + 1
  end
end

---The T at an address, as an expression that can be assigned to.
---@param T gpucompute.Type
---@param address string
---@param alignment? integer if more is known than the type's own
---@return string
function Typeset:at(T, address, alignment)
  local qualifiers = ("%s, buffer_reference_align = %d"):format(
    PACKINGS[T.layout],
    math.min(alignment or T.align, MOST_ALIGNMENT)
  )
  local member = self:declaration(T, "gpc_value")
  local key = qualifiers .. member
  if not self.known[key] then
    self.known[key] = "gpc_at_" .. self:next_number()
    self:add_line("layout(buffer_reference, %s) buffer %s { %s; };", qualifiers, self.known[key], member)
  end
  return ("%s(%s).gpc_value"):format(self.known[key], address)
end

---@return string
function Typeset:text()
  return table.concat(self.lines, "\n") .. "\n"
end

---What T:glsl() gives: the declarations that a type needs, or its name if it needs none.
---@param T gpucompute.Type
---@return string
function Typeset.describe(T)
  local typeset = Typeset.new()
  typeset.keeps_names = true
  typeset:add(T)
  return #typeset.lines > 0 and typeset:text() or T.name
end

return Typeset
