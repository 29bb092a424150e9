local shell = {}

-- Runs a program and gives the lines that it printed. Its errors go to the terminal.
function shell.lines(words)
  local quoted, lines = {}, {}
  for i, word in ipairs(words) do quoted[i] = "'" .. word:gsub("'", [['\'']]) .. "'" end
  local pipe = assert(io.popen(table.concat(quoted, " ")))
  for line in pipe:lines() do lines[#lines + 1] = line end
  pipe:close()
  return lines
end

return shell
