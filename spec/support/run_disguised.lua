-- Runs a command on an imitated device. `make imitate` calls this.
local disguise = require("spec.support.disguise")
local disguises = require("spec.support.disguises")
local files = require("spec.support.files")
local process = require("spec.support.process")
local tablex = require("pl.tablex")

local USAGE = [[
Usage: make imitate DEVICE=NAME SCRIPT='FILE [ARGUMENT...]' [LANES=4|8|16]
   or: run_disguised.lua [--lanes=4|8|16] DEVICE COMMAND [ARGUMENT...]
A device is one of these names, or a table of settings as spec/support/disguise.lua has them:
]]
local REAL_LANES = { [4] = true, [8] = true, [16] = true }

local function quit(status, text)
  files.remove_temp_folders();
  (status == 0 and io.stdout or io.stderr):write(text)
  os.exit(status)
end

local function usage()
  local lines = { USAGE }
  for name, settings in tablex.sort(disguises) do
    local note = settings.subgroupSize and ", whose subgroups are smaller than it says" or ""
    lines[#lines + 1] = ("  %-15s %s%s\n"):format(name, settings.deviceName, note)
  end
  return table.concat(lines)
end

local function read_device(text)
  local is_read, device = true, { text }
  if text:find("^{") then
    is_read, device = pcall(load("return " .. text))
  end
  if not is_read then quit(2, ("%s is not a Lua table.\n%s"):format(text, usage())) end
  if device[1] and not disguises[device[1]] then
    quit(2, ("There is no device named %s.\n%s"):format(tostring(device[1]), usage()))
  end
  return tablex.union(disguises[device[1]] or {}, device)
end

-- Kernels trust a fixed size of subgroups, so lavapipe has to run the one that the device claims.
local function match_lanes(device, lanes)
  local is_varying = device.requiredSubgroupSizeStages == 0 and device.subgroupSize and device.minSubgroupSize
  is_varying = is_varying and device.minSubgroupSize < device.subgroupSize
  lanes = lanes or not is_varying and device.subgroupSize
  if not lanes then return end
  if not REAL_LANES[lanes] then
    quit(2, ("Subgroups of %s lanes cannot be imitated: lavapipe runs 4, 8 or 16.\n"):format(lanes))
  end
  device.real_lanes, device.subgroupSize = lanes, is_varying and device.subgroupSize or nil
end

local words = tablex.icopy({}, arg)
local lanes = (words[1] or ""):find("^%-%-lanes=") and table.remove(words, 1):match("=(.+)")
if words[1] == "" and words[2] then quit(2, "No device is named.\n" .. usage()) end
if words[1] == "--help" or words[1] == "-h" or (words[1] or "") == "" then quit(0, usage()) end
local device = read_device(table.remove(words, 1))
if #words == 0 then quit(2, "There is nothing to run.\n" .. usage()) end
-- The catalogue can emulate the few subgroup operations of the library's own kernels.
if not (device.compile_only or tablex.find(words, "--emulate-lanes")) then
  match_lanes(device, lanes and (tonumber(lanes) or lanes))
end

local is_made, env = pcall(disguise.env, device)
if not is_made then quit(2, ("The device cannot be imitated: %s\n"):format(env)) end
local command = { "env" }
for name, value in pairs(env) do
  command[#command + 1] = process.quote(name .. "=" .. (value or ""))
end
local result = os.execute(table.concat(tablex.insertvalues(command, tablex.imap(process.quote, words)), " "))
quit((result == true or result == 0) and 0 or 1, "") -- LuaJIT gives the status
