-- The per-element arguments of an elementwise kernel: which are copied into variables, and the code that
-- does so for one element.
local arguments = require("gpucompute.kernel.arguments")
local names = require("gpucompute.glsl.names")
local types = require("gpucompute.types")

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

---The most bytes of an argument that a thread holds in variables. A CPU gains nothing from it, and its
---compiler takes seconds over long runs of loads.
---@param device gpucompute.Device
---@return integer
function elements.most_copied(device)
  return device.kind == "cpu" and 64 or 1024
end

local function is_sparse(T, use, facts)
  if T.size < LEAST_SPARSE then return false end
  if not facts.has_loops and use.bytes <= SPARSE_SHARE * T.size then return true end
  local bytes = 0
  for name in pairs(use.touched) do
    bytes = bytes + (name == "*" and T.size or types.find_field(T, name).type.extent)
  end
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
      in_place[field.name] = T.size > elements.most_copied(job.device)
        or use and (job.cautious or use.is_atomic or is_sparse(T, use, facts))
        or nil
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
      lines[#lines + 1] = job.typeset:declaration(T, variable)
        .. (definition.whole_groups and " = {};\n" or ";\n")
      copied[#copied + 1] = use
        and {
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

-- The type, address and variable of the element, or of each of the chosen fields.
local function list_parts(element, chosen)
  local address, parts = arguments.element_address(element.field), {}
  if not chosen then return { { element.type, address, element.variable } } end
  for _, field in ipairs(element.type.fields) do
    parts[#parts + 1] = chosen[field.name]
      and {
        field.type,
        ("gpc_advance(%s, %du)"):format(address, field.offset),
        element.variable .. "." .. names.glsl_field(field.name),
      }
  end
  return parts
end

---The function gpc_run_element.
---@param job gpucompute.BuildJob
---@param copied gpucompute.Element[]
---@return string
function elements.glsl(job, copied)
  local typeset, loads, stores = job.typeset, {}, {}
  for _, element in ipairs(copied) do
    for _, part in ipairs(element.is_loaded and list_parts(element, element.touched) or {}) do
      loads[#loads + 1] = ("%s = %s;"):format(part[3], typeset:load(part[1], part[2]))
    end
    for _, part in ipairs(element.is_stored and list_parts(element, element.written) or {}) do
      local guard = element.may_stray and "if (!gpc_strayed) " or ""
      stores[#stores + 1] = ("%s%s = %s;"):format(guard, typeset:at(part[1], part[2]), part[3])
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
