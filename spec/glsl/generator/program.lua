-- One random program, with the values that it starts from and those that the model says it ends with. Each
-- statement of its body is run in the model as soon as it is written, and is dropped if it is undefined.
local Writer = require("spec.glsl.generator.writer")
local copy = require("pl.tablex").copy
local declarations = require("spec.glsl.generator.declarations")
local expressions = require("spec.glsl.generator.expressions")
local functions = require("spec.glsl.generator.functions")
local model = require("spec.glsl.generator.model")
local new_random = require("spec.support.random")
local node = require("spec.glsl.generator.node")
local statements = require("spec.glsl.generator.statements")
local types = require("spec.glsl.generator.types")

local program = { ROWS = 2 } -- threads with different values

local STATEMENTS, MOST_STATEMENT_BYTES = 3, 600
local GAPS = { "\n", "\t", " /* ] ; */ ", ' // "x[\n', "\\\n " }

local function first_state(w, row)
  local state = { row = row }
  for _, variable in ipairs(w.interface.variables) do
    state[variable] = variable.value
  end
  for _, argument in ipairs(w.interface.arguments) do
    if argument.is_per_element then state[argument] = types.random_value(w.random, argument.type) end
    if argument.use == "gather" then state[argument] = argument.value[row + 1] end
  end
  return state
end

local function run_on_copies(statement, states)
  local after = {}
  for row, state in ipairs(states) do
    after[row] = copy(state)
    after[row].has_returned = state.has_returned or statement.run(after[row])
  end
  return after
end

-- Calls `write` for a statement, and keeps it and all that it declared only if it is defined and short.
local function attempt(w, states, write)
  local lists, lengths = { w.macros, w.header, w.late_header, w.records, w.scope.variables }, {}
  for i, list in ipairs(lists) do
    lengths[i] = #list
  end
  local statement = write()
  if statement and #statement.text + #table.concat(w.header, "", lengths[2] + 1) <= MOST_STATEMENT_BYTES then
    local is_defined, after = pcall(run_on_copies, statement, states)
    if is_defined then
      states[1], states[2] = after[1], after[2]
      return statement.text
    end
    assert(after == model.UNDEFINED, after)
  end
  for i, list in ipairs(lists) do
    for position = #list, lengths[i] + 1, -1 do
      list[position] = nil
    end
  end
  return nil
end

local function write_globals(w, states)
  if w:chance(0.4) then declarations.struct(w) end
  for _ = 1, w.random:integer(0, 2) do
    local text = attempt(w, states, function()
      local statement = declarations.variable(w, w:global_name(), false)
      local variable = w.scope.variables[#w.scope.variables]
      return statement and (variable.is_constant or w.interface.has_globals) and statement
    end)
    table.insert(w.header, text or ";")
  end
end

local function write_body(w, states)
  local texts, shared = {}, w.interface.shared
  local function add(write)
    texts[#texts + 1] = attempt(w, states, write)
  end
  if shared then
    texts[1] = ("%s = %s ;"):format(shared.text, expressions.literal(w, shared.type, shared.value).text)
  end
  w.ticker = { name = w:global_name("ticks"), type = types.int }
  texts[#texts + 1] = ("int %s = 0 ;"):format(w.ticker.name)
  states[1][w.ticker], states[2][w.ticker] = 0.0, 0.0
  local wanted = #texts + STATEMENTS
  while #texts < wanted do
    add(function()
      return statements.random(w, 2)
    end)
  end
  local _, mentions = (table.concat(texts) .. table.concat(w.macros)):gsub(w.ticker.name, "")
  if mentions > 1 then w:declare(w.ticker) end
  for _, variable in ipairs(w.scope.variables) do
    add(function()
      return statements.observe(w, node.variable(variable))
    end)
  end
  return table.concat(texts, "\n")
end

-- Closes most gaps between tokens, and fills a few with comments and new lines.
local function respace(random, text)
  local function respace_gap(before, after)
    if random:chance(0.02) then return before .. random:pick(GAPS) end
    local pair = before .. after
    local would_join = pair:find("^[%w_.][%w_.]") and not pair:find("[%a_]%.")
      or pair:find("^[-+*/%%<>=!&|^]+$")
    return (would_join or random:chance(0.3)) and before .. " " or before
  end
  return (
    text:gsub("[^\n]+", function(line)
      if line:find("^#") then return line end
      return (
        line:gsub("(%S) +()", function(before, next_position)
          return respace_gap(before, line:sub(next_position, next_position))
        end)
      )
    end)
  )
end

function program.new(interface, seed)
  local w = Writer.new(interface, new_random(seed), seed)
  w.call_new_function, w.call_new_procedure = functions.call_new_function, functions.call_new_procedure
  local before = { first_state(w, 1), first_state(w, 2) }
  local states = { copy(before[1]), copy(before[2]) }
  w.constants = copy(before[1])
  local shared = interface.shared or {}
  shared.is_unset = true -- until the body starts
  w:with({ scope = w.file, nesting = math.huge }, write_globals, states)
  shared.is_unset = false
  local body = write_body(w, states)
  local header = table.concat(w.header, "\n") .. "\n" .. table.concat(w.late_header, "\n")
  return {
    seed = seed,
    header = table.concat(w.macros, "\n") .. "\n" .. respace(w.random, header),
    body = respace(w.random, body),
    before = before,
    after = states,
  }
end

return program
