-- Checks a kernel's declaration, and turns it into a definition that later changes cannot reach.
local Source = require("gpucompute.glsl.source")
local errors = require("gpucompute.support.errors")
local images = require("gpucompute.kernel.images")
local inputs = require("gpucompute.glsl.source.inputs")
local locate = require("gpucompute.glsl.source.locate")
local names = require("gpucompute.support.names")
local read_constants = require("gpucompute.glsl.emit.constants")
local types = require("gpucompute.types")

---@class gpucompute.ArgumentDeclaration: gpucompute.FieldDeclaration
---@field gather? boolean in an elementwise kernel, keeps the buffer whole

---@class gpucompute.KernelDeclaration
---@field name? string
---@field args? gpucompute.ArgumentDeclaration[]
---@field body? string the GLSL statements that each thread runs
---@field file? string a file that holds the body
---@field header? string GLSL at file scope
---@field header_file? string a file of such GLSL, which comes before `header`
---@field constants? table<string, number|boolean|table>
---@field over? string the argument whose length is the default grid
---@field workgroup? integer|integer[]
---@field whole_groups? boolean lets threads past the grid run too
---@field checked? boolean false drops the bounds checks
---@field subgroup_size? integer
---@field types? gpucompute.TypeOrName[] records and enums that the GLSL names but no argument reaches
---@field device? gpucompute.Device to compile for at once, if not the current one

---@class gpucompute.UsersDefinition: gpucompute.Definition
---@field declared_over? string
---@field source gpucompute.Source

local KEYS =
  names.set_of([[name args body file header header_file constants over workgroup whole_groups checked
  subgroup_size types device]])
local ARGUMENT_KEYS = { true, true, default = true, gather = true }
local MOST_ARGUMENTS, MOST_NAME_LENGTH = 4096, 100

local declaration = {}

local function optional(given, key, wanted, what)
  if given[key] ~= nil then errors.check_type(given[key], wanted, ("%s: %s"):format(what, key)) end
  return given[key]
end

-- Drivers load a vector at once only if told that it is aligned, which it is unless cast from an odd slice.
local function usual_alignment(T)
  if T.kind ~= "vector" or T.count == 3 then return nil end
  return T.align < math.min(T.size, 16) and math.min(T.size, 16) or nil
end

local function read_arguments(definition, declared, is_elementwise)
  local name, fields, defaults, taken = definition.name, {}, {}, {}
  errors.check_list(declared, name .. ": args")
  errors.check_integer(#declared, 0, MOST_ARGUMENTS, name .. ": the number of arguments")
  for i, argument in ipairs(declared) do
    errors.check_keys(argument, ARGUMENT_KEYS, ("%s: argument %d"):format(name, i))
    names.check_variable(argument[1], name .. ": the argument's name")
    local what = ("%s: argument %s"):format(name, argument[1])
    if taken[argument[1]] then errors.raise("%s is declared twice", what) end
    local T = types.resolve_argument(argument[2], what)
    local is_gathered = optional(argument, "gather", "boolean", what)
    if is_gathered and T.kind ~= "buffer" then
      errors.raise("%s is not a buffer, so it cannot be gathered", what)
    end
    taken[argument[1]], fields[i] = true, { name = argument[1], type = T }
    defaults[i] = types.fix_default(T, argument.default, ("%s: the default of %s"):format(name, argument[1]))
    if T.kind == "buffer" and is_elementwise and not is_gathered then
      definition.per_element[argument[1]] = true
    elseif T.kind == "buffer" then
      definition.alignments[argument[1]] = usual_alignment(T.element)
    end
  end
  definition.arguments = types.arguments(name, fields, defaults)
end

-- Gathers what the buffers that a kernel could store refer to: by identity, or everything if it has a list.
local function note_stored(T, is_written, stored, seen)
  local key = tostring(is_written) .. T.identity
  if T.references == 0 or seen[key] then return stored end
  seen[key], stored.everything = true, stored.everything or T.kind == "commands" or nil
  if T.kind == "buffer" and is_written then stored[T.element.identity] = true end
  if T.kind == "buffer" then is_written = T.writable end
  if T.element then note_stored(T.element, is_written, stored, seen) end
  for _, field in ipairs(T.fields or {}) do
    note_stored(field.type, is_written, stored, seen)
  end
  return stored
end

-- A stored reference must lead to the buffer that was given, so an input that can be stored is never copied.
local function find_read_as_before(definition)
  local found, stored = {}, note_stored(definition.arguments, false, {}, {})
  for _, field in ipairs(definition.arguments.fields) do
    local T = field.type
    local is_storable = next(stored)
    if T.kind == "buffer" then is_storable = stored.everything or stored[T.element.identity] end
    found[field.name] = definition.per_element[field.name] or not is_storable or nil
  end
  return found
end

local function choose_over(definition, over)
  local buffers, per_element, written = {}, nil, nil
  for _, field in ipairs(definition.arguments.fields) do
    buffers[field.name] = field.type.kind == "buffer" or field.type.kind == "image" or nil
    per_element = per_element or definition.per_element[field.name] and field.name
    if field.name == over and field.type.appends then
      local text =
        "%s: over cannot be the append buffer %s; kernel:dispatch(%s.count, ...) runs a thread for each item"
      errors.raise(text, definition.name, over, over)
    end
    local is_written = field.type.writable and not definition.read_only[field.name]
    written = written or buffers[field.name] and is_written and field.name
  end
  if over ~= nil and not buffers[over] then
    errors.raise(
      "%s: over is %s, which is not one of its buffers or images%s",
      definition.name,
      errors.show(over),
      errors.suggest(over, buffers)
    )
  end
  return over or per_element or written or nil
end

local function read_workgroup(given, what)
  if given == nil then return nil end
  local sizes, workgroup = type(given) == "table" and given or { given }, {}
  errors.check_keys(sizes, { true, true, true }, what)
  for axis = 1, 3 do
    workgroup[axis] =
      errors.check_integer(axis > 1 and sizes[axis] == nil and 1 or sizes[axis], 1, 2 ^ 20, what)
  end
  return workgroup
end

local function read_code(definition, given)
  local name = definition.name
  local header, body = optional(given, "header", "string", name), optional(given, "body", "string", name)
  definition.file = optional(given, "file", "string", name)
  definition.header_file, definition.read = optional(given, "header_file", "string", name), inputs.new()
  if (body == nil) == (definition.file == nil) then
    errors.raise("%s needs a body or a file, and not both", name)
  end
  local caller = locate.caller()
  definition.headers = { header and (Source.string_piece(caller, "header", header)) }
  if body then
    definition.body, caller = Source.string_piece(caller, "body", body)
  end
  local place = definition.file or ("%s:%d"):format(caller.name or "?", caller.line)
  definition.label = definition.is_named and name or ("%s at %s"):format(name, place:sub(-MOST_NAME_LENGTH))
end

---Finds which images its code writes, and the grid that follows from that. A call that is under way during a
---reload relies on its grid, so an image that earlier code wrote still counts as written.
---@param definition gpucompute.UsersDefinition
function declaration.follow_code(definition)
  local before, read_only = definition.read_only, images.find_read_only(definition)
  for name in pairs(read_only) do
    read_only[name] = not before or before[name]
  end
  definition.read_only = read_only
  definition.over = choose_over(definition, definition.declared_over)
  definition.workgroup = definition.workgroup or images.usual_workgroup(definition)
end

---@param given gpucompute.KernelDeclaration
---@param form "kernel"|"elementwise"
---@return gpucompute.UsersDefinition
function declaration.read(given, form)
  errors.check_keys(given, KEYS, "gpu." .. form)
  local name = optional(given, "name", "string", "gpu." .. form) or form
  if name == "" or #name > MOST_NAME_LENGTH or name:find("%c") then
    errors.raise(
      "a kernel's name is one line, within the limit of %d bytes, not %s",
      MOST_NAME_LENGTH,
      errors.show(name)
    )
  end
  local definition = {
    name = name,
    form = form,
    is_named = given.name ~= nil,
    declared_over = given.over,
    per_element = {},
    alignments = {},
    types = {},
    constants = read_constants(given.constants, name),
    workgroup = read_workgroup(given.workgroup, name .. ": workgroup"),
    whole_groups = optional(given, "whole_groups", "boolean", name) == true,
    checked = optional(given, "checked", "boolean", name) ~= false,
    subgroup_size = given.subgroup_size
      and errors.check_integer(given.subgroup_size, 1, 2 ^ 20, name .. ": subgroup_size"),
  }
  read_arguments(definition, optional(given, "args", "table", name) or {}, form == "elementwise")
  for _, constant in ipairs(definition.constants) do
    if types.find_field(definition.arguments, constant.name) then
      errors.raise("%s: %s is both a constant and an argument", name, constant.name)
    end
  end
  for i, T in ipairs(optional(given, "types", "table", name) or {}) do
    definition.types[i] = types.resolve(T, name .. ": types")
  end
  read_code(definition, given)
  definition.reads_as_before = form == "elementwise" and find_read_as_before(definition) or {}
  declaration.follow_code(definition)
  return definition
end

return declaration
