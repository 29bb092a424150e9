-- The user's GLSL as one list of lines, with includes in place, continued lines joined, and comments and
-- strings taken out. Each line remembers where it came from.
local core = require("gpucompute.core")
local errors = require("gpucompute.support.errors")
local files = require("gpucompute.support.files")
local hint_for = require("gpucompute.glsl.source.hints")
local inputs = require("gpucompute.glsl.source.inputs")
local locate = require("gpucompute.glsl.source.locate")
local scanner = require("gpucompute.glsl.source.scanner")

local MOST_BYTES, MOST_LINES = 4 * 1024 * 1024, 100000
local MOST_INCLUDE_DEPTH = 32
local KEEPS_STRINGS = { include = true, error = true, line = true }

---@class gpucompute.Origin
---@field name string
---@field line integer
---@field text string the line as the user wrote it
---@field is_library? boolean

---@class gpucompute.Piece
---@field name string
---@field text string
---@field line? integer where it starts, if not on the first
---@field only_line? integer where all of it stands, in a string with escaped newlines
---@field folder? string where its includes are looked for
---@field outer_folder? string and where after that
---@field is_library? boolean
---@field transformer? string a module whose function of the piece and a device gives the text to take instead
---@field result? gpucompute.Piece of that

---@class gpucompute.Source
---@field lines string[]
---@field origins gpucompute.Origin[]
---@field strings string[] the literal that each gpc_text_N stands for, with its escapes
---@field private what string
---@field private read gpucompute.Inputs
---@field private is_skimming? boolean it only looks for includes
---@field private bytes integer
---@field private open string[] the names of the pieces being included
---@field private guards table<string, string> the macro for each text that has #pragma once
local Source = {}
Source.__index = Source

-- The lines that follow a kernel's header and its body.
Source.HEADER_END, Source.BODY_END = "gpc_end_of_header", "gpc_end_of_body"

---Makes GLSL available as `#include "name"`.
---@param name string
---@param text string
function Source.register(name, text)
  errors.check_type(name, "string", "an include's name")
  errors.check_type(text, "string", "the source of " .. name)
  inputs.register(name, (Source.string_piece(locate.caller(), name, text)))
end

---@param caller gpucompute.Caller
---@param fallback_name string for a string that is not in the caller's file
---@param text string
---@return gpucompute.Piece piece
---@return gpucompute.Caller holder the caller, or its own caller if only that one's file has the string
function Source.string_piece(caller, fallback_name, text)
  text = #text > MOST_BYTES and text or files.clean(text)
  local line = locate.line_of(caller, text)
  local only_line = not line and locate.line_of(caller, (text:gsub("\n", "\\n"))) or nil
  local name = (line or only_line) and caller.name or fallback_name
  local piece, holder = { name = name, line = line, only_line = only_line, text = text }, caller
  local outer = caller.outer
  if outer and not (line or only_line) then
    local outer_piece = Source.string_piece(outer, fallback_name, text)
    if outer_piece.line or outer_piece.only_line then
      piece, holder = outer_piece, outer
    end
  end
  piece.folder, piece.outer_folder = caller.folder, outer and outer.folder
  return piece, holder
end

---@param read gpucompute.Inputs
---@param path string
---@return gpucompute.Piece? piece
---@return string? problem
function Source.file_piece(read, path)
  local bytes, problem = inputs.bytes(read, path, MOST_BYTES)
  return bytes and { name = path, text = files.clean(bytes), folder = files.folder_of(path) }, problem
end

---@param what string the kernel's name
---@param read gpucompute.Inputs
---@return gpucompute.Source
function Source.new(what, read)
  return setmetatable(
    { lines = {}, origins = {}, strings = {}, what = what, read = read, bytes = 0, open = {}, guards = {} },
    Source
  )
end

---Raises a compile error that cites and shows one of the lines.
---@param number? integer
---@param message string
function Source:refuse(number, message)
  local origin = self.origins[math.min(number or 0, #self.lines)]
  local place = origin and ("%s:%d: "):format(origin.name, origin.line) or ""
  local shown = origin and origin.text:match("%S.*")
  local hint = origin and hint_for(message, self.lines[math.min(number or 0, #self.lines)])
  errors.raise(
    "cannot compile %s\n%s%s%s",
    self.what,
    place,
    hint and ("%s; %s"):format(message, hint) or message,
    shown and "\n    " .. shown:sub(1, 500) or ""
  )
end

---Stands for the file and line of a line, so that what is made from the source holds wherever that is moved.
---@param number integer
---@return string
function Source.mark_place(number)
  return ("\4%d\5"):format(number)
end

---@param text string
---@return string
function Source:fill_in_places(text)
  return (
    text:gsub("\4(%d+)\5", function(number)
      local origin = self.origins[tonumber(number)]
      return origin and ("%s:%d"):format(origin.name:gsub("%c", "?"), origin.line)
    end)
  )
end

---All that the source means, apart from where it stands.
---@return table
function Source:contents()
  local written = {}
  for i = 1, #self.lines do
    local origin = self.origins[i]
    written[i] = origin and (origin.is_library and "library " or "user ") .. origin.text or ""
  end
  return { table.concat(self.lines, "\n"), self.strings, table.concat(written, "\n") }
end

---A line of the library's own.
---@param line string
---@param origin? gpucompute.Origin
function Source:add_line(line, origin)
  self.lines[#self.lines + 1] = line
  self.origins[#self.lines] = origin or self.origins[#self.lines - 1]
end

-- Returns the code of a line, and whether a block comment is open after it.
---@private
function Source:strip(line, in_comment)
  if not in_comment and not line:find('[/"]') then return line, false end
  local before = not in_comment and line:match('^([^/"]*)//')
  if before then return before:match("^.*%S") or "", false end
  local parts, at, keeps_strings = {}, 1, nil
  while at <= #line do
    if in_comment then
      local _, last = line:find("*/", at, true)
      in_comment, at, parts[#parts + 1] = not last, (last or #line) + 1, " "
    else
      local token, first = scanner.next(line, at)
      if not token or token == "//" then break end
      parts[#parts + 1], at, in_comment = line:sub(at, first - 1), first + #token, token == "/*"
      local is_string = token:find('^".') ~= nil
      if is_string and keeps_strings == nil then
        keeps_strings = KEEPS_STRINGS[scanner.directive(table.concat(parts)) or ""] == true
      end
      if is_string and not keeps_strings then
        self.strings[#self.strings + 1] = token:sub(2, -2)
        token = (" gpc_text_%d "):format(#self.strings)
      end
      parts[#parts + 1] = in_comment and "" or token
    end
  end
  return table.concat(parts), in_comment
end

-- The line at `first` with those that backslashes join to it, and the position of the last of them.
local function splice(lines, first)
  local parts, last = {}, first
  while lines[last]:sub(-1) == "\\" and lines[last + 1] do
    parts[#parts + 1], last = lines[last]:sub(1, -2), last + 1
  end
  return table.concat(parts) .. lines[last]:gsub("\\$", ""), last
end

-- The code that starts at the line `first`. A directive goes on past a comment of several lines.
---@private
---@return string code
---@return integer last
---@return boolean in_comment
function Source:read_code(lines, first, in_comment)
  if not in_comment and not lines[first]:find('[/"\\]') then return lines[first], first, false end
  local parts, last, is_directive = {}, first - 1, nil
  repeat
    local line
    line, last = splice(lines, last + 1)
    parts[#parts + 1], in_comment = self:strip(line, in_comment)
    is_directive = is_directive or scanner.directive(parts[1])
  until not (in_comment and is_directive and lines[last + 1])
  return table.concat(parts), last, in_comment
end

local function find_include(read, name, piece)
  local library_name = name:match("^gpucompute/(.*)")
  local text = library_name and core.shader("include/" .. library_name)
  if text then return { name = name, text = text, is_library = true } end
  return inputs.registered(read, name)
    or not files.is_absolute(name) and Source.file_piece(read, (piece.folder or "") .. name)
    or not files.is_absolute(name) and piece.outer_folder and Source.file_piece(
      read,
      piece.outer_folder .. name
    )
    or Source.file_piece(read, name)
end

-- A failure becomes an #error, because the preprocessor may yet skip the line.
---@private
function Source:include(directive, piece, origin)
  local name = directive:match('^%s*"(.+)"%s*$') or directive:match("^%s*<(.+)>%s*$")
  local included = name
    and (find_include(self.read, name, piece) or find_include(self.read, name:gsub("\\", "/"), piece))
  if self.is_skimming and included and included.is_library then return end
  local is_once = included and ("\n" .. included.text):find("\n[ \t]*#[ \t]*pragma[ \t]+once%f[^%w_]")
  local problem = not name and "an include needs a name in quotes or angle brackets"
    or not included and "cannot find the include " .. name
    or #self.open > MOST_INCLUDE_DEPTH
      and ("includes nest past the limit of %d, or form a cycle"):format(MOST_INCLUDE_DEPTH)
  for i, open in ipairs(self.open) do
    if included and open == included.text then
      if is_once then return end
      problem = ("the include %s forms a cycle of length %d"):format(name, #self.open - i + 1)
    end
  end
  if problem then
    self.strings[#self.strings + 1] = problem
    return self:add_line(("#error gpc_text_%d"):format(#self.strings), origin)
  end
  ---@cast included gpucompute.Piece
  if not is_once then return self:add_piece(included) end
  local guard = self.guards[included.text] or ("GPC_ONCE_%d"):format(#self.lines)
  self.guards[included.text] = guard
  self:add_line("#ifndef " .. guard, origin)
  self:add_line("#define " .. guard, origin)
  self:add_piece(included)
  self:add_line("#endif", origin)
end

-- Up to the line with the name of its last include, which is usually near the top.
local function skimmed(piece)
  local text, last = piece.text, nil
  if text:find("\\\n", 1, true) then text = text:gsub("\\\n", "") end
  repeat
    local found = text:find("include", (last or 0) + 1, true)
    last = found or last
  until not found
  local name = last and text:find('["<]', last)
  return name and text:sub(1, text:find("\n", name, true)) or ""
end

---@param piece gpucompute.Piece
function Source:add_piece(piece)
  if piece.text:find("^\255\254") or piece.text:find("^\254\255") then
    errors.raise("%s: %s is in UTF-16; save it as UTF-8", self.what, piece.name)
  end
  self.bytes = self.bytes + #piece.text + 1
  if self.bytes > MOST_BYTES or #self.lines + locate.count_lines(piece.text, 1, #piece.text) > MOST_LINES then
    local message = "%s: its GLSL, with %s, is past the limit of %d bytes or %d lines"
    errors.raise(message, self.what, piece.name, MOST_BYTES, MOST_LINES)
  end
  self.open[#self.open + 1] = piece.text
  local lines = {}
  for line in ((self.is_skimming and skimmed(piece) or piece.text) .. "\n"):gmatch("(.-)\n") do
    lines[#lines + 1] = line
  end
  local name, number, at, comment_start = piece.name, piece.line or 1, 1, nil
  while lines[at] do
    local code, last, in_comment = self:read_code(lines, at, comment_start ~= nil)
    local text = last == at and lines[at] or table.concat(lines, "\n", at, last):gsub("\\?\n", " ")
    local origin =
      { name = name, line = piece.only_line or number, text = text, is_library = piece.is_library }
    local directive, rest = scanner.directive(code)
    comment_start = in_comment and (comment_start or #self.lines + 1) or nil
    number, at = number + last + 1 - at, last + 1
    self:add_line((directive == "include" or directive == "line") and "" or code, origin)
    if directive == "include" then
      self:include(rest, piece, origin)
    elseif directive == "line" then
      name, number =
        rest:match('"(.*)"') or name, tonumber(rest:match("^%s*(%d%d?%d?%d?%d?%d?%d?%d?)")) or number
    elseif directive ~= "error" and not self.is_skimming and code:find("[^\t\v\f !#-Z%[%]^-~]") then
      self:refuse(#self.lines, "a character that GLSL does not have, or a string that is not closed")
    end
  end
  if comment_start and not self.is_skimming then self:refuse(comment_start, "the comment is not closed") end
  self.open[#self.open] = nil
end

---Reads the files that a piece includes, in far less time than adding it takes.
---@param what string the kernel's name
---@param read gpucompute.Inputs
---@param piece gpucompute.Piece
function Source.fetch_includes(what, read, piece)
  local source = Source.new(what, read)
  source.is_skimming = true
  source:add_piece(piece)
end

return Source
