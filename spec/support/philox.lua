-- Philox4x32-10 in plain arithmetic, as a reference for the GPU's.
local WORD = 2 ^ 32

local function xor(a, b)
  local result = 0
  for bit = 0, 31 do
    result = result + (math.floor(a / 2 ^ bit) + math.floor(b / 2 ^ bit)) % 2 * 2 ^ bit
  end
  return result
end

-- The high and low words of a * b, through partial products that fit in a double.
local function multiply(a, b)
  local upper = a * math.floor(b / 65536)
  local lower = a * (b % 65536) + upper % 65536 * 65536
  return math.floor(upper / 65536) + math.floor(lower / WORD), lower % WORD
end

return function(counter, key)
  local words = counter
  for round = 0, 9 do
    local high1, low1 = multiply(0xD2511F53, words[1])
    local high3, low3 = multiply(0xCD9E8D57, words[3])
    local key1, key2 = (key[1] + round * 0x9E3779B9) % WORD, (key[2] + round * 0xBB67AE85) % WORD
    words = { xor(xor(high3, words[2]), key1), low3, xor(xor(high1, words[4]), key2), low1 }
  end
  return words
end
