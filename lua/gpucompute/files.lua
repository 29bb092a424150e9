-- Reading text files.
local BOM = "\239\187\191"

local files = {}

---Text as it would be had it been saved with plain newlines and no BOM.
---@param text string
---@return string
function files.clean(text)
  return ((text:sub(1, #BOM) == BOM and text:sub(#BOM + 1) or text):gsub("\r\n?", "\n"))
end

---@param path string
---@param limit integer the most bytes that it may have
---@return string? text
---@return string? problem
function files.read_text(path, limit)
  if path:find("\0", 1, true) then return nil, "the path holds a NUL byte" end
  local file, problem = io.open(path, "rb")
  if not file then return nil, problem end
  local text, failure = file:read(limit + 1)
  file:close()
  if failure then return nil, ("%s: %s"):format(path, failure) end
  if text and #text > limit then return nil, ("%s: past the limit of %d bytes"):format(path, limit) end
  return files.clean(text or "")
end

---The folder of a path with its last slash, or "".
---@param path string
---@return string
function files.folder_of(path)
  return path:match("^.*/") or ""
end

return files
