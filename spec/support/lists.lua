-- Makes the lists that specs use as input and as reference.
local lists = {}

-- { make(1), ..., make(count) }
function lists.generate(count, make)
  local list = {}
  for i = 1, count do
    list[i] = make(i)
  end
  return list
end

-- `count` consecutive integers, from `first` or else 1.
function lists.sequence(count, first)
  return lists.generate(count, function(i)
    return (first or 1) + i - 1
  end)
end

function lists.repeated(count, value)
  return lists.generate(count, function()
    return value
  end)
end

-- { change(list[1], 1), ... }
function lists.map(list, change)
  return lists.generate(#list, function(i)
    return change(list[i], i)
  end)
end

function lists.reversed(list)
  return lists.generate(#list, function(i)
    return list[#list + 1 - i]
  end)
end

return lists
