-- Reads the struct layouts out of a SPIR-V module.
local NAME, MEMBER_NAME, MEMBER_DECORATE, OFFSET = 5, 6, 72, 35
local HEADER_BYTES = 20

-- Returns a list of { name =, offsets = { [member name] = offset } }, for the structs that have offsets.
return function(spirv)
  local names, members, offsets = {}, {}, {}
  local at = HEADER_BYTES + 1
  while at <= #spirv do
    local opcode, words = string.unpack("I2I2", spirv, at)
    if opcode == NAME then
      local id, name = string.unpack("I4z", spirv, at + 4)
      names[id] = name
    elseif opcode == MEMBER_NAME then
      local id, member, name = string.unpack("I4I4z", spirv, at + 4)
      members[id .. "." .. member] = name
    elseif opcode == MEMBER_DECORATE and string.unpack("I4", spirv, at + 12) == OFFSET then
      local id, member, _, offset = string.unpack("I4I4I4I4", spirv, at + 4)
      offsets[id] = offsets[id] or {}
      offsets[id][members[id .. "." .. member] or member] = offset
    end
    at = at + 4 * words
  end
  local structs = {}
  for id, by_member in pairs(offsets) do
    structs[#structs + 1] = { name = names[id], offsets = by_member }
  end
  return structs
end
