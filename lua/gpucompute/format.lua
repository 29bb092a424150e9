-- The text that objects print as.
local core = require("gpucompute.core")

local MOST_ITEMS, MOST_COMMANDS, SLOTS_READ = 8, 20, 4096

local format = {}

local function describe_buffer(buffer)
  return ("buffer %sof %d %s%s"):format(
    buffer.name and ("%q "):format(buffer.name) or "",
    #buffer,
    buffer.type.name,
    buffer.released and " (released)" or ""
  )
end

---@param T gpucompute.Type
---@param value any
---@return string
local function show_value(T, value)
  if T.kind == "buffer" then return value and ("<%s>"):format(describe_buffer(value)) or "false" end
  if T.kind == "image" then return value and ("<%s>"):format(tostring(value)) or "false" end
  if T.kind == "commands" then return T.name end
  if type(value) ~= "table" then return T.number == "real" and ("%.7g"):format(value) or tostring(value) end
  local items = {}
  for i = 1, math.min(T.count or #T.fields, MOST_ITEMS) do
    local field = T.fields and T.fields[i]
    items[i] = field and field.name .. " = " .. show_value(field.type, value[field.name])
      or show_value(T.element, value[i])
  end
  return ("{%s%s}"):format(table.concat(items, ", "), (T.count or #T.fields) > MOST_ITEMS and ", ..." or "")
end

format.buffer = describe_buffer

function format.type(T)
  return ("type %s (%d bytes, %s layout)"):format(T.name, T.size, T.layout)
end

function format.view(view)
  local succeeded, value = pcall(core.read_view, view)
  local T = core.view_type(view)
  return succeeded and show_value(T, value) or ("view of %s (%s)"):format(T.name, value)
end

function format.future(future)
  return ("future of %d %s%s"):format(#future, future.type.name, future.released and " (released)" or "")
end

function format.kernel(kernel)
  local parameters = {}
  for i, field in ipairs(core.builder_of(kernel).definition.arguments.fields) do
    parameters[i] = field.type.name .. " " .. field.name
  end
  return ("%s %s(%s)"):format(kernel.form, kernel.name, table.concat(parameters, ", "))
end

local function show_command(slot, command)
  local text = command.barrier and "\n  barrier" or ""
  if not command.kernel then return text end
  local arguments = core.builder_of(command.kernel).definition.arguments
  return ("%s\n  [%d] %s over {%s} with %s"):format(
    text,
    slot,
    command.kernel.name,
    table.concat(command.grid, ", "),
    show_value(arguments, command.args)
  )
end

function format.commands(list)
  local title = ("%s, capacity %d, barriers %d"):format(list.type.name, list.capacity, list.barriers)
  local slots = math.min(list.capacity, SLOTS_READ)
  local succeeded, commands = pcall(list.read, list, slots)
  if not succeeded then return ("%s (%s)"):format(title, commands) end
  local parts = { title }
  for slot = 1, slots do
    if commands[slot] and #parts > MOST_COMMANDS then return table.concat(parts) .. "\n  ..." end
    parts[#parts + 1] = commands[slot] and show_command(slot, commands[slot])
  end
  return table.concat(parts) .. (slots < list.capacity and "\n  ..." or "")
end

return format
