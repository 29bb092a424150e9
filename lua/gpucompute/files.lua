-- Reading and replacing files.
local BOM = "\239\187\191"
local PART_BYTES = 1024 * 1024

local files = {}

---A host program may set this. It then does all the reading, and nothing is written.
---@type (fun(path: string, limit: integer): string?, string?)?
files.host_reader = nil

---Text as it would be had it been saved with plain newlines and no BOM.
---@param text string
---@return string
function files.clean(text)
  return ((text:sub(1, #BOM) == BOM and text:sub(#BOM + 1) or text):gsub("\r\n?", "\n"))
end

---@param path string
---@param limit integer the most bytes that it may have
---@return string? bytes
---@return string? problem
function files.read_bytes(path, limit)
  if path:find("\0", 1, true) then return nil, "the path holds a NUL byte" end
  if files.host_reader then return files.host_reader(path, limit) end
  if not io then return nil, path .. ": this Lua has no io library" end
  local file, problem = io.open(path, "rb")
  if not file then return nil, problem end
  local parts, size, failure = {}, 0, nil
  while size <= limit do -- one read would reserve all of the limit
    local part
    part, failure = file:read(PART_BYTES)
    if not part then break end
    parts[#parts + 1], size = part, size + #part
  end
  file:close()
  if failure then return nil, ("%s: %s"):format(path, failure) end
  if size > limit then return nil, ("%s: past the limit of %d bytes"):format(path, limit) end
  return table.concat(parts)
end

---@param path string
---@param limit integer the most bytes that it may have
---@return string? text
---@return string? problem
function files.read_text(path, limit)
  local bytes, problem = files.read_bytes(path, limit)
  return bytes and files.clean(bytes), problem
end

---Writes beside the file and then renames, so that a failure leaves the old one whole.
---@param path string
---@param bytes string
---@return string? problem
function files.replace(path, bytes)
  if path:find("\0", 1, true) then return "the path holds a NUL byte" end
  if files.host_reader then return "the host forbids writing files" end
  if not io or not os then return "this Lua has no io or no os library" end
  local draft = ("%s.%s%x.part"):format(path, tostring({}):match("%x+$"), os.time())
  local file, problem = io.open(draft, "wb")
  if file then
    local _, unwritten = file:write(bytes)
    local _, unclosed = file:close()
    problem = unwritten or unclosed or select(2, os.rename(draft, path))
    if problem then os.remove(draft) end
  end
  return problem and problem:match("[^:]*$"):gsub("^ ", "")
end

---The folder of a path with its last slash, or "".
---@param path string
---@return string
function files.folder_of(path)
  return path:match("^.*/") or ""
end

return files
