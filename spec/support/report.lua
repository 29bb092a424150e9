-- Busted's output: a line for each file, then the failures, then "N passed, N failed".
local busted = require("busted")

local function print_problem(label, problem)
  local trace = problem.element.trace or {}
  print(("\n%s %s (%s:%s)"):format(label, problem.name, trace.short_src or "?", trace.currentline or "?"))
  print(type(problem.message) == "table" and problem.message.message or problem.message)
  if label ~= "SKIPPED" and problem.trace and problem.trace.traceback then
    print((problem.trace.traceback:gsub("^%s+", ""):gsub("%s+$", "")))
  end
end

return function()
  local handler = require("busted.outputHandlers.base")()
  local file_start

  local function tally()
    return { passed = handler.successesCount, failed = #handler.failures + #handler.errors }
  end

  local function on(event, action)
    busted.subscribe(event, function(element)
      action(element)
      io.stdout:flush()
      return nil, true
    end)
  end

  on({ "file", "start" }, function(file)
    file_start = tally()
    io.write(("%-48s"):format(file.name))
  end)

  on({ "file", "end" }, function(file)
    local failed = tally().failed - file_start.failed
    local verdict = failed == 0 and "" or ("  %d FAILED"):format(failed)
    print(("%4d ok %6.1f s%s"):format(tally().passed - file_start.passed, file.duration, verdict))
  end)

  on({ "exit" }, function()
    for _, group in ipairs({ { "SKIPPED", "pendings" }, { "FAILED", "failures" }, { "ERROR", "errors" } }) do
      for _, problem in ipairs(handler[group[2]]) do
        print_problem(group[1], problem)
      end
    end
    print(("\n%d passed, %d failed"):format(tally().passed, tally().failed))
    if tally().failed > 0 then
      os.exit(1, true) -- busted would exit with the count, which wraps to success at 256
    end
  end)

  return handler
end
