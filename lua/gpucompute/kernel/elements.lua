-- The per-element arguments of an elementwise kernel: which are copied into variables, and the code that
-- does so for one element.
local arguments = require("gpucompute.kernel.arguments")
local names = require("gpucompute.glsl.names")
local types = require("gpucompute.types")

local MOST_COPIED = 1024 -- bytes
local LEAST_SPARSE, SPARSE_SHARE = 64, 1 / 4

---@class gpucompute.Element
---@field field gpucompute.Field
---@field type gpucompute.Type
---@field variable string
---@field touched? table<string, true> the fields that matter, if not all do
---@field written? table<string, true> likewise
---@field is_loaded boolean
---@field is_stored boolean
---@field may_stray? boolean

local elements = {}

local function is_sparse(T, use)
  if T.size < LEAST_SPARSE or use.touched["*"] then return false end
  local bytes = 0
  for name in pairs(use.touched) do bytes = bytes + types.find_field(T, name).type.extent end
  return bytes <= SPARSE_SHARE * T.size
end

---The arguments that are better used where they lie, or have to be.
---@param job gpucompute.BuildJob
---@param facts gpucompute.Facts
---@return table<string, true>
function elements.choose_in_place(job, facts)
  local in_place = {}
  for _, field in ipairs(job.definition.arguments.fields) do
    local T, use = field.type.element, facts.uses[field.name]
    if job.definition.per_element[field.name] then
      in_place[field.name] = T.size > MOST_COPIED or use and (job.cautious or use.is_atomic or is_sparse(T, use)) or nil
    end
  end
  return in_place
end

local function is_replaced(facts, name, T)
  if facts.uses[name].is_read then return false end
  if facts.assigned[name .. ".*"] then return true end
  for _, field in ipairs(T.kind == "record" and T.fields or {}) do
    if not facts.assigned[name .. "." .. field.name] then return false end
  end
  return T.kind == "record"
end

---@param job gpucompute.BuildJob
---@param facts gpucompute.Facts
---@param in_place table<string, true>
---@return gpucompute.Element[] copied those that the body uses
---@return string declarations
function elements.list_copied(job, facts, in_place)
  local definition, copied, lines = job.definition, {}, {}
  for _, field in ipairs(definition.arguments.fields) do
    local T, use, variable = field.type.element, facts.uses[field.name], "gpc_a_" .. field.name
    if definition.per_element[field.name] and not in_place[field.name] then
      lines[#lines + 1] = job.typeset:declaration(T, variable) .. (definition.whole_groups and " = {};\n" or ";\n")
      copied[#copied + 1] = use and {
        field = field,
        type = T,
        variable = variable,
        touched = not use.touched["*"] and use.touched or nil,
        written = not use.written["*"] and use.written or nil,
        is_loaded = not is_replaced(facts, field.name, T),
        is_stored = next(use.written) ~= nil,
        may_stray = use.may_stray,
      }
    end
  end
  return copied, table.concat(lines)
end

local function add_moves(lines, format, element, in_memory, fields)
  for _, field in ipairs(fields and element.type.fields or { false }) do
    if not field or fields[field.name] then
      local member = field and "." .. names.glsl_field(field.name) or ""
      lines[#lines + 1] = format:gsub("@(%l+)", { variable = element.variable .. member, memory = in_memory .. member })
    end
  end
end

---The function gpc_run_element.
---@param job gpucompute.BuildJob
---@param copied gpucompute.Element[]
---@return string
function elements.glsl(job, copied)
  local loads, stores = {}, {}
  for _, element in ipairs(copied) do
    local in_memory = job.typeset:at(element.type, arguments.element_address(element.field))
    if element.is_loaded then add_moves(loads, "@variable = @memory;", element, in_memory, element.touched) end
    if element.is_stored then
      local format = (element.may_stray and "if (!gpc_strayed) " or "") .. "@memory = @variable;"
      add_moves(stores, format, element, in_memory, element.written)
    end
  end
  return ([[
void gpc_run_element() {
  if (gpc_in_grid) {
    %s
  }
  gpc_strayed = false;
  gpc_body();
  if (gpc_in_grid) {
    %s
  }
}
]]):format(table.concat(loads, "\n    "), table.concat(stores, "\n    "))
end

return elements
