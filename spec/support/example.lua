-- Runs examples/NAME.lua in this process, with the arguments. Returns what it returns, and what it printed.
return function(name, ...)
  local lines = {}
  local environment = setmetatable({ arg = { ... } }, { __index = _G })
  function environment.print(...)
    local words = {}
    for i = 1, select("#", ...) do
      words[i] = tostring((select(i, ...)))
    end
    lines[#lines + 1] = table.concat(words, "\t")
  end
  local exported = assert(loadfile("examples/" .. name .. ".lua", "t", environment))()
  return exported, table.concat(lines, "\n")
end
