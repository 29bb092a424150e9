-- Errors that point at the user's line, and the checks that many declarations share.
local core = require("gpucompute.core")

core.mark_library("support/errors.lua")

local errors = {}

---@param format string
---@param ... any
---@return any never
function errors.raise(format, ...)
  local file, line = core.caller()
  error((file and ("%s:%d: "):format(file, line) or "") .. format:format(...), 0)
end

---Logs a warning with the user's line, once for each text.
---@param format string
---@param ... any
function errors.warn(format, ...)
  core.warn(format:format(...))
end

---A call's optional second argument, if it is a table. Anything else, such as the count that gsub returns
---beside its string, is dropped with a warning.
---@generic T
---@param value T
---@param call string
---@param meaning string of the table
---@return T?
function errors.table_or_nil(value, call, meaning)
  if value == nil or type(value) == "table" then return value end
  errors.warn("%s takes 1 argument, and ignores a second that is not %s", call, meaning)
end

local UTF8_LETTERS = {
  "^[\194-\223].",
  "^\224[\160-\191].",
  "^[\225-\236\238\239]..",
  "^\237[\128-\159].",
  "^\240[\144-\191]..",
  "^[\241-\243]...",
  "^\244[\128-\143]..",
}

-- Takes a byte past ASCII with the continuation bytes after it, and escapes those that make no letter.
local function escape_invalid(bytes)
  local letter
  for _, pattern in ipairs(UTF8_LETTERS) do
    letter = letter or bytes:match(pattern)
  end
  return (letter or "")
    .. bytes:sub(#(letter or "") + 1):gsub(".", function(byte)
      return "\\" .. byte:byte()
    end)
end

---A value as a message shows it, in valid UTF-8.
---@param value any
---@return string
function errors.show(value)
  if type(value) == "string" then
    local start = value:sub(1, 80) .. value:sub(81, 83):match("^[\128-\191]*") -- ends with a whole letter
    start = #start < #value and start .. "..." or value
    return '"' .. start:gsub("%c", "?"):gsub("[\128-\255][\128-\191]*", escape_invalid) .. '"'
  end
  if getmetatable(value) == "gpucompute.append_buffer" then
    return "an append buffer (its .items is a buffer, and its .count serves as a length)"
  end
  return (type(value) == "number" or type(value) == "boolean") and tostring(value) or type(value)
end

local function edit_distance(a, b)
  local row = {}
  for j = 0, #b do
    row[j] = j
  end
  for i = 1, #a do
    local diagonal = row[0]
    row[0] = i
    for j = 1, #b do
      local replaced = diagonal + (a:byte(i) == b:byte(j) and 0 or 1)
      diagonal, row[j] = row[j], math.min(replaced, row[j] + 1, row[j - 1] + 1)
    end
  end
  return row[#b]
end

---What to add to a message about an unknown name: the likeliest known one, or all of them.
---@param wrong any
---@param known table<string, any>
---@return string
function errors.suggest(wrong, known)
  local names = {}
  for name in pairs(known) do
    if type(name) == "string" then names[#names + 1] = name end
  end
  table.sort(names)
  local best, least = nil, 3
  for _, name in ipairs(type(wrong) == "string" and #wrong <= 100 and names or {}) do
    local distance = edit_distance(wrong:lower(), name:lower())
    if distance < least then
      best, least = name, distance
    end
  end
  if best then return ('; did you mean "%s"?'):format(best) end
  return #names > 0 and #names <= 20 and "; there is " .. table.concat(names, ", ") or ""
end

---@param value any
---@param wanted type
---@param what string
function errors.check_type(value, wanted, what)
  if type(value) ~= wanted then errors.raise("%s must be a %s, not %s", what, wanted, errors.show(value)) end
end

---Refuses any key that is not in `known`.
---@param options any
---@param known table<any, any>
---@param what string
function errors.check_keys(options, known, what)
  if type(options) ~= "table" then
    errors.raise("%s: expected a table, got %s", what, errors.show(options))
  end
  for key in pairs(options) do
    if not known[key] then
      errors.raise("%s: unknown key %s%s", what, errors.show(key), errors.suggest(key, known))
    end
  end
end

---Refuses a table that is not a list, or has holes.
---@param list any
---@param what string
function errors.check_list(list, what)
  errors.check_type(list, "table", what)
  local count = 0
  for key in pairs(list) do
    if type(key) == "string" then
      errors.raise("%s must be a list in order, but has the key %s", what, errors.show(key))
    end
    count = count + 1
  end
  for i = 1, count do
    if list[i] == nil then errors.raise("%s must be a list in order, but has no item %d", what, i) end
  end
end

---@param value any
---@param least number
---@param most number
---@param what string
---@return integer
function errors.check_integer(value, least, most, what)
  if type(value) ~= "number" or value % 1 ~= 0 or value < least then
    errors.raise("%s must be an integer of at least %d, not %s", what, least, errors.show(value))
  elseif value > most then
    errors.raise("%s is %s, past the limit of %d", what, errors.show(value), most)
  end
  return math.floor(value)
end

return errors
