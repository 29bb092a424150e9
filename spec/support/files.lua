-- Files and temporary folders.
local dir = require("pl.dir")
local path = require("pl.path")

local files = {}

local scratch
local folders = 0

-- A new, empty folder, which lasts until the suite ends.
function files.temp_folder()
  if not scratch then
    scratch = os.tmpname()
    assert(os.remove(scratch))
  end
  folders = folders + 1
  local folder = ("%s/%d"):format(scratch, folders)
  assert(dir.makepath(folder))
  return folder
end

function files.remove_temp_folders()
  if scratch then
    assert(os.execute(("rm -rf '%s'"):format(scratch)))
    scratch = nil
  end
end

function files.read(name)
  local file = assert(io.open(name, "rb"))
  local text = file:read("*a")
  file:close()
  return text
end

-- Makes the folders on the way. Returns the name.
function files.write(name, text)
  assert(dir.makepath(path.dirname(path.abspath(name))))
  local file = assert(io.open(name, "wb"))
  assert(file:write(text))
  assert(file:close())
  return name
end

-- Writes the text under that name in a new temporary folder. Returns the path.
function files.temp(name, text)
  return files.write(files.temp_folder() .. "/" .. name, text)
end

-- The sorted paths of a folder's files that match a shell pattern.
function files.list(folder, pattern)
  local found = path.isdir(folder) and dir.getfiles(folder, pattern) or {}
  table.sort(found)
  return found
end

-- A path in the build folder of the module under test, where `make spec-tools` puts its programs.
function files.built(name)
  local module = assert(package.searchpath("gpucompute.core", package.cpath))
  return path.abspath(path.dirname(path.dirname(module)) .. "/" .. name)
end

return files
