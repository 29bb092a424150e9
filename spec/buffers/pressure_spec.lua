-- How dropped buffers drive Lua's collector. They are never written, so they take address space but no time.
local disguise = require("spec.support.disguise")
local process = require("spec.support.process")
local skip = require("spec.support.skip")
local tablex = require("pl.tablex")

local MIB = 1024 * 1024

-- Each frame makes a buffer and keeps it for `lifetime` frames. A full collection shows as a frame that by
-- itself frees an old table which was dropped in the frame before.
local SCRIPT = [[
  local mode, lifetime, size, frames = %q, %d, 8 * 2 ^ 20, 400
  if mode == "stop" then frames = 50 end
  local heap, old, ring, watched = {}, {}, {}, setmetatable({}, { __mode = "v" })
  for i = 1, 300000 do heap[i] = { i } end
  for i = 1, frames do old[i] = {} end
  gpu.buffer("int", 1)
  collectgarbage()
  if mode == "stop" or _VERSION >= "Lua 5.4" then collectgarbage(mode) end
  local most, full_collections = 0, 0
  for frame = 1, frames do
    watched[frame], old[frame] = old[frame], false
    ring[frame %% lifetime + 1] = gpu.buffer("uint8_t", size, { memory = "shared" })
    if not watched[frame] then full_collections = full_collections + 1 end
    most = math.max(most, gpu.stats().bytes)
  end
  print(most, full_collections, #heap)
]]

local function play(mode, lifetime)
  local most, full_collections = process.lua(SCRIPT:format(mode, lifetime)):match("^(%d+)%s+(%d+)")
  return tonumber(most) / MIB, tonumber(full_collections)
end

describe("frames that drop buffers beside a large Lua heap", function()
  for _, mode in ipairs({ "incremental", "generational" }) do
    for _, lifetime in ipairs({ 1, 5 }) do
      it(("stay bounded with no full collection: %s, kept for %d"):format(mode, lifetime), function()
        skip.unless(mode == "incremental" or _VERSION >= "Lua 5.4", "needs a generational collector")
        local most, full_collections = play(mode, lifetime)
        assert.is_true(most < 640, most .. " MiB")
        assert.equal(0, full_collections)
      end)
    end
  end

  it("collect nothing while the collector is stopped", function()
    local most, full_collections = play("stop", 1)
    assert.same({ 400, 0 }, { math.floor(most), full_collections })
  end)
end)

describe("buffers that are dropped when they are old", function()
  it("are freed too", function()
    local output = process.lua([[
      local most, kept = 0, nil
      for _ = 1, 200 do
        kept = gpu.buffer("uint8_t", 2 ^ 24, { memory = "shared" })
        for _ = 1, jit and 0 or 3 do collectgarbage("step") end
        most = math.max(most, gpu.stats().bytes)
      end
      print(most)
    ]])
    assert.is_true(tonumber(output) < 640 * MIB, output)
  end)
end)

describe("on a large discrete GPU #cpu #posix,", function()
  local GIB = 1024 * MIB
  local LARGE = { "nvidia", compile_only = true, no_compiler = true, memory_heaps = { 16 * GIB, 1, GIB, 0 } }
  local PRELUDE = [[
    local touch = gpu.kernel({ args = { { "x", gpu.inout("uint") } }, body = "x[0]++;" })
    local function make(mebibytes)
      local buffer = gpu.buffer("uint", mebibytes * 2 ^ 18)
      touch:dispatch(1, buffer)
      return buffer
    end
  ]]

  it("idle memory of other sizes makes way for what a loop reuses #slow", function()
    local script = [[
      local function round(count, mebibytes)
        local made = {}
        for i = 1, count do made[i] = make(mebibytes) end
        for i = 1, count do made[i]:release() end
        gpu.wait()
      end
      round(3, 1024)
      round(20, 100)
      print("settled")
      for _ = 1, 3 do round(20, 100) end]]
    local output = disguise.lua(tablex.union(LARGE, { witness_of = { "allocations" } }), PRELUDE .. script)
    assert.truthy(output:find("allocation %d+\nsettled\n$"), output)
  end)

  -- Gives the most bytes that were held after a round.
  local function most_held(rounds, round)
    skip.unless(_VERSION >= "Lua 5.4", "needs a generational collector")
    local script = [[
      local heap, most = {}, 0
      for i = 1, 100000 do heap[i] = { i } end
      collectgarbage("generational")
      for _ = 1, %d do
        %s
        most = math.max(most, gpu.stats().bytes)
      end
      print(most)]]
    return tonumber(disguise.lua(LARGE, PRELUDE .. script:format(rounds, round)))
  end

  it("garbage does not pile up because it is slow to finalize #slow", function()
    local most = most_held(
      150,
      [[
      local function spin(seconds) local stop = os.clock() + seconds repeat until os.clock() > stop end
      make(100)
      setmetatable({}, { __gc = function() spin(1e-4) end })
      spin(4e-3)]]
    )
    assert.is_true(most < GIB, most)
  end)

  it("old garbage is collected once the driver has had to make room for it #slow", function()
    local most = most_held(
      16,
      [[
      local old = make(100)
      for _ = 1, 3 do collectgarbage("step") end]]
    )
    assert.is_true(most < 1.25 * GIB, most)
  end)
end)

describe("the bytes of a long buffer", function()
  it("are an ordinary string, also after a read that failed", function()
    local output = process.lua([[
      local bump = gpu.kernel({ args = { { "x", gpu.inout("int") } }, body = "x[x.length()] = 1;" })
      for _, count in ipairs({ 16383, 16384, 16385, 1200001 }) do
        local text = ("0123456"):rep(count):sub(1, 4 * count)
        for _, memory in ipairs({ "device", "shared" }) do
          local buffer = gpu.buffer("int", text, { memory = memory })
          bump:dispatch(1, buffer)
          assert(not pcall(buffer.bytes, buffer))
          buffer:write(text)
          local set = { [buffer:bytes()] = true }
          collectgarbage()
          assert(set[text] and buffer:read_async(2):bytes() == text:sub(5))
        end
      end
      collectgarbage()
      print(collectgarbage("count"))
    ]])
    assert.is_true(tonumber(output) > 0 and tonumber(output) < 12 * 1024, output)
  end)
end)
