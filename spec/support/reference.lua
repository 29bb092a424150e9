-- The algorithms in plain Lua.
local lists = require("spec.support.lists")

local reference = {}

function reference.reduce(list, combine, identity)
  local total = identity
  for _, value in ipairs(list) do
    total = combine(total, value)
  end
  return total
end

function reference.scan(list, combine, identity, inclusive)
  local total = identity
  return lists.map(list, function(value)
    local before = total
    total = combine(total, value)
    if inclusive then return total end
    return before
  end)
end

function reference.filter(list, test)
  local matches = {}
  for _, value in ipairs(list) do
    if test(value) then matches[#matches + 1] = value end
  end
  return matches
end

-- The indices of the keys in sorted order: stable, with NaN last.
function reference.order(keys, descending)
  local order = lists.sequence(#keys)
  table.sort(order, function(i, j)
    local a, b = keys[i], keys[j]
    if a == b or a ~= a and b ~= b then return i < j end
    if a ~= a or b ~= b then return b ~= b end
    return (a < b) == not descending
  end)
  return order
end

function reference.gather(list, order)
  return lists.map(order, function(i)
    return list[i]
  end)
end

function reference.sort(keys, descending)
  return reference.gather(keys, reference.order(keys, descending))
end

-- Exact while (max - min) * bins stays below 2^53 of the values' unit.
function reference.histogram(list, bins, min, max)
  local counts = lists.repeated(bins, 0)
  for _, x in ipairs(list) do
    if x >= min and x < max then
      local scaled = (x - min) * bins
      local bin = (scaled - scaled % (max - min)) / (max - min) + 1
      counts[bin] = counts[bin] + 1
    end
  end
  return counts
end

-- The first `count` elements.
function reference.head(list, count)
  return lists.generate(math.min(count, #list), function(i)
    return list[i]
  end)
end

-- The list with its first elements replaced.
function reference.overlay(list, head)
  return lists.map(list, function(value, i)
    return head[i] or value
  end)
end

return reference
