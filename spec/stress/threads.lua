-- Runs the scenarios, on each thread of spec/support/hosts/threads.c.
local function call(action, ...)
  return action(...)
end

for _, scenario in ipairs(require("spec.stress.scenarios")) do
  scenario.run(call)
end
