-- Reading and replacing files.
local core = require("gpucompute.core")

local BOM = "\239\187\191"
local PART_BYTES, MOST_HELD_BYTES = 1024 * 1024, 0x7FFFFFFF

local files = {}

---@alias gpucompute.ReadHook fun(path: string, limit: integer): string?, string?
---@alias gpucompute.WriteHook fun(path: string, bytes: string): string? gives the problem

-- The hooks of a host program come before those of gpu.configure. With a reader, the disk is left alone.
---@type gpucompute.ReadHook?, gpucompute.ReadHook?
files.host_reader, files.script_reader = nil, nil
---@type gpucompute.WriteHook?, gpucompute.WriteHook?
files.host_writer, files.script_writer = nil, nil

---Text as it would be had it been saved with plain newlines and no BOM.
---@param text string
---@return string
function files.clean(text)
  text = text:sub(1, #BOM) == BOM and text:sub(#BOM + 1) or text
  return text:find("\r", 1, true) and text:gsub("\r\n?", "\n") or text
end

-- A host that leaves out the io library means scripts to have no files.
local function open_on_disk(path)
  if not io then return nil, "this Lua has no io library" end
  return core.open_file(path)
end

-- Pipes have no size, and some of the system's own files have more than they say.
local function read_rest(reader, size, limit)
  local parts, total, wanted = {}, 0, size and size + 1 or PART_BYTES
  while math.max(total, size or 0) <= limit do
    local part, problem = core.read_file(reader, wanted)
    if not part then return nil, problem end
    parts[#parts + 1], total = part, total + #part
    if #part < wanted and total <= limit then return #parts == 1 and part or table.concat(parts) end
    wanted = PART_BYTES
  end
  return nil, ("past the limit of %d bytes"):format(limit)
end

local function take_whole(path, reader, size, limit)
  local bytes, problem = read_rest(reader, size, limit)
  core.close_file(reader)
  return bytes, problem and ("%s: %s"):format(path, problem)
end

---@param path string
---@param limit integer the most bytes that it may have
---@return string? bytes
---@return string? problem
function files.read_bytes(path, limit)
  if path:find("\0", 1, true) then return nil, "a path that holds a NUL byte" end
  local hook = files.host_reader or files.script_reader
  if hook then return hook(path, limit) end
  local reader, size = open_on_disk(path)
  if not reader then return nil, ("%s: %s"):format(path, size) end
  return take_whole(path, reader, size, limit)
end

---@param path string
---@param limit integer the most bytes that it may have
---@return string? text
---@return string? problem
function files.read_text(path, limit)
  local bytes, problem = files.read_bytes(path, limit)
  return bytes and files.clean(bytes), problem
end

local function open_held(bytes, problem)
  if not bytes then return nil, problem end
  return core.open_bytes(bytes), #bytes
end

---For a file that may be too large to hold whole, though a host or a pipe does hand it over whole.
---@param path string
---@return gpucompute.Reader? reader
---@return any size or the problem
function files.open(path)
  if files.host_reader or files.script_reader or path:find("\0", 1, true) then
    return open_held(files.read_bytes(path, MOST_HELD_BYTES))
  end
  local reader, size = open_on_disk(path)
  if not reader then return nil, ("%s: %s"):format(path, size) end
  if size then return reader, size end
  return open_held(take_whole(path, reader, nil, MOST_HELD_BYTES))
end

local function problem_of(_, problem)
  return problem
end

-- Gives what the commit gives, or nil and the problem.
local function write_all(draft, bytes, write_rest)
  local problem = problem_of(core.write_draft(draft, bytes)) or write_rest and problem_of(write_rest(draft))
  if problem then return nil, problem end
  return core.commit_draft(draft)
end

local function write_draft(path, bytes, write_rest)
  local draft, unopened = core.begin_draft(path)
  if not draft then return nil, unopened end
  local succeeded, result, problem = pcall(write_all, draft, bytes, write_rest)
  core.discard_draft(draft)
  if not succeeded then error(result, 0) end
  return result, problem
end

local function write_through(hook, path, bytes, write_rest)
  if not write_rest then return hook(path, bytes) end
  local whole, problem = write_draft(nil, bytes, write_rest)
  return problem or hook(path, whole)
end

---Writes a draft and then puts it in the file's place, so that a failure leaves the old file whole. A hook
---gets all the bytes at once.
---@param path string
---@param bytes string
---@param write_rest? fun(draft: gpucompute.Draft): true?, string? writes what follows the bytes
---@return string? problem
function files.replace(path, bytes, write_rest)
  if path:find("\0", 1, true) then return "the path holds a NUL byte" end
  local _, host_writes = core.host_rules()
  if host_writes and not files.host_writer then return "the host forbids writing files" end
  if core.is_dry() then return nil end -- what it would hold has not been computed
  local hook = files.host_writer or files.script_writer
  if hook then return write_through(hook, path, bytes, write_rest) end
  if files.script_reader then
    return "gpu.configure has a read_file hook, so saving needs a write_file hook"
  end
  if not io or not os then return "this Lua has no io or no os library" end
  return problem_of(write_draft(path, bytes, write_rest))
end

---The folder of a path with its last slash, or "".
---@param path string
---@return string
function files.folder_of(path)
  return core.has_drives and (path:match("^.*[/\\]") or path:match("^%a:")) or path:match("^.*/") or ""
end

---The letters after a path's last dot, in lower case, or "".
---@param path string
---@return string
function files.ending_of(path)
  return (path:match("%.(%a+)$") or ""):lower()
end

---Whether a path makes no sense after a folder's.
---@param path string
---@return boolean
function files.is_absolute(path)
  return (path:find("^/") or core.has_drives and (path:find("^\\") or path:find("^%a:"))) and true or false
end

return files
