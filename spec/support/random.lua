-- Seeded random numbers that are the same on Lua 5.4 and LuaJIT. SPEC_SEED shifts every seed, to explore.
local MODULUS = 2147483647 -- the Park-Miller generator: its products fit a double exactly
local MULTIPLIER = 48271
local SHIFT = tonumber(os.getenv("SPEC_SEED")) or 0

local Random = {}
Random.__index = Random

function Random:step()
  self.state = self.state * MULTIPLIER % MODULUS
  return self.state - 1
end

-- In [0, 1), with about 53 random bits.
function Random:real()
  return (self:step() % 2 ^ 26 * 2 ^ 27 + self:step() % 2 ^ 27) / 2 ^ 53
end

-- From low to high inclusive, for ranges up to 2^53 wide.
function Random:integer(low, high)
  return low + math.floor(self:real() * (high - low + 1))
end

function Random:chance(probability)
  return self:real() < probability
end

function Random:pick(list)
  return list[self:integer(1, #list)]
end

function Random:bytes(count)
  local bytes = {}
  for i = 1, count do
    bytes[i] = string.char(self:step() % 256)
  end
  return table.concat(bytes)
end

return function(seed)
  local random = setmetatable({ state = (seed + SHIFT * 7919) % (MODULUS - 1) + 1 }, Random)
  for _ = 1, 4 do
    random:step() -- neighbouring seeds start alike
  end
  return random
end
