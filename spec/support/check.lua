-- Assertions that the specs share.
local assert = require("luassert")

local check = {}

-- Fails unless the text holds each of the words, taken literally.
function check.contains(text, ...)
  assert.is_string(text)
  for _, word in ipairs({ ... }) do
    assert(text:find(tostring(word), 1, true), ("expected %q in:\n%s"):format(tostring(word), text))
  end
end

-- Fails unless the action raises a message that holds each of the words. Returns the message.
function check.raises(action, ...)
  local succeeded, message = pcall(action)
  assert(not succeeded, "expected an error, but the call succeeded")
  check.contains(message, ...)
  return message
end

local function numbers_agree(expected, actual, tolerance)
  if expected ~= expected then
    return actual ~= actual
  end
  return tolerance > 0 and math.abs(expected - actual) <= tolerance * math.max(1, math.abs(expected))
end

-- Returns the path to a difference and its two sides, or nothing.
local function find_difference(expected, actual, tolerance)
  if expected == actual then
    return
  elseif type(expected) == "number" and type(actual) == "number" then
    return not numbers_agree(expected, actual, tolerance) and "" or nil, expected, actual
  elseif type(expected) ~= "table" or type(actual) ~= "table" then
    return "", expected, actual
  end
  for key, value in pairs(expected) do
    local path, wanted, found = find_difference(value, actual[key], tolerance)
    if path then
      return ("[%s]%s"):format(tostring(key), path), wanted, found
    end
  end
  for key, value in pairs(actual) do
    if expected[key] == nil then
      return ("[%s]"):format(tostring(key)), nil, value
    end
  end
end

local function show(value)
  return type(value) == "number" and ("%.17g"):format(value) or tostring(value)
end

-- Deep equality that is quick on long lists and names the place that differs. NaN equals NaN. The tolerance
-- is relative, and absolute below 1.
function check.near(expected, actual, tolerance, context)
  local path, wanted, found = find_difference(expected, actual, tolerance)
  if path then
    assert(false, ("%s%s: expected %s, got %s"):format(context or "value", path, show(wanted), show(found)))
  end
end

function check.same(expected, actual, context)
  check.near(expected, actual, 0, context)
end

local function kibibytes_for(calls, action)
  local before = collectgarbage("count")
  for _ = 1, calls do
    action()
  end
  return collectgarbage("count") - before
end

-- Calls the action once to warm it up, and fails if so many more calls allocate any Lua memory.
function check.no_garbage(calls, action)
  if jit then -- traces take memory too, and old ones go on growing
    jit.off()
    jit.flush()
  end
  collectgarbage("stop")
  local succeeded, result = pcall(function()
    kibibytes_for(1, action)
    return kibibytes_for(calls, action)
  end)
  collectgarbage("restart")
  if jit then jit.on() end
  assert(succeeded, result)
  assert.equal(0, result)
end

return check
