-- Runs the benchmarks. Every other Lua file in this folder is a suite: see README.md.
local folder = arg[0]:match("^(.*)/") or "."
package.path = folder .. "/?.lua;" .. package.path

local gpu = require("gpucompute")
local peers = require("harness.peers")
local report = require("harness.report")
local settings = require("harness.settings")
local shell = require("harness.shell")

local USAGE = "usage: bench/run.lua [--quick] [--no-peers] [--list] [suite or part of a row's name ...]"

local function stop(message)
  io.stderr:write(message, "\n", USAGE, "\n")
  os.exit(2)
end

local function parse_arguments()
  local flags = { ["--quick"] = "quick", ["--no-peers"] = "no_peers", ["--list"] = "list" }
  local filters = {}
  for _, argument in ipairs(arg) do
    if flags[argument] then
      settings[flags[argument]] = true
    elseif argument:sub(1, 1) == "-" then
      stop("unknown option " .. argument)
    else
      filters[#filters + 1] = argument
    end
  end
  return filters
end

local function load_rows()
  local rows = {}
  for _, file in ipairs(shell.lines({ "ls", folder })) do
    local suite = file:match("^(.*)%.lua$")
    for _, row in ipairs(suite and suite ~= "run" and require(suite) or {}) do
      row.suite, row.peers = suite, row.peers or {}
      rows[#rows + 1] = row
    end
  end
  return rows
end

-- A suite's name picks that suite alone, even where the word is also in the names of other rows.
local function select_rows(rows, filters)
  local picked, selected, suites = {}, {}, {}
  for _, row in ipairs(rows) do suites[row.suite] = true end
  for _, filter in ipairs(filters) do
    local found = false
    for _, row in ipairs(rows) do
      if row.suite == filter or not suites[filter] and row.name:find(filter, 1, true) then
        picked[row], found = true, true
      end
    end
    if not found then stop(("no suite or row matches '%s'"):format(filter)) end
  end
  for _, row in ipairs(rows) do
    if #filters == 0 or picked[row] then selected[#selected + 1] = row end
  end
  return selected
end

local function run_row(row)
  local value, note = row.run()
  for _, peer in ipairs(row.peers) do
    if peer.lua then peer.seconds = peer.lua() end
  end
  return value, note
end

local filters = parse_arguments() -- before any suite picks its sizes
local rows = select_rows(load_rows(), filters)
if settings.list then
  for _, row in ipairs(rows) do print(row.suite .. ": " .. row.name) end
  return
end

io.stdout:setvbuf("line")
report.begin(gpu.device())
peers.run(rows, folder)
for _, row in ipairs(rows) do
  local ok, value, note = pcall(run_row, row)
  if ok then report.row(row, value, note) else report.failure(row, value) end
  collectgarbage()
end
os.exit(report.finish(), true)
