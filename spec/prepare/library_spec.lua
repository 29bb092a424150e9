local catalogue = require("spec.support.catalogue.init")
local check = require("spec.support.check")
local device = require("spec.support.device")
local effort = require("spec.support.effort")
local gpu = require("gpucompute")
local nd = require("gpucompute.nd")
local preparing = require("spec.support.preparing")

-- A device of its own has none of the library's kernels, plans or tables yet.
local function on_new_device(name, action)
  it(name .. " #slow", function()
    device.with({}, action)
  end)
end

-- Prepares the action for one count. What it then gives for the others is verified, and takes no new kernel.
local function check_counts(action, counts, verify)
  local job = gpu.prepare(function()
    action(60)
  end)
  assert(job:wait())
  local names = preparing.generated(function()
    for _, count in ipairs(counts) do
      verify(count, action(count))
    end
  end)
  assert.same({}, names)
end

describe("gpu.prepare of the library's calls", function()
  on_new_device("covers the algorithms, and what follows a filter", function()
    local x, found = gpu.buffer("int", { 5, -1, 3, 4 }), nil
    preparing.then_run(function()
      found = { x:filter("x > 0"):scan():read(), x:sort():read() }
    end)
    assert.same({ { 0, 5, 8 }, { -1, 3, 4, 5 } }, found)
  end)

  on_new_device("covers the sort of a filter's matches, however many there are", function()
    local x = gpu.range("uint", 300)
    local function greatest_below(limit)
      return x:filter("x < limit", { args = { limit = limit } }):sort({ descending = true })[1]
    end
    gpu
      .prepare(function()
        greatest_below(60)
      end)
      :wait()
    local names = preparing.generated(function()
      assert.same(
        { 299, 199, 59, 1 },
        { greatest_below(300), greatest_below(200), greatest_below(60), greatest_below(2) }
      )
    end)
    assert.same({}, names)
  end)

  on_new_device("covers the reductions of what a mask selects, however much that is", function()
    local x = nd.arange(300, { dtype = "float" }):eval()
    local rows = nd.ones({ 2 ^ 14, 8 }):eval()
    local numbers = nd.arange(2 ^ 14):eval()
    local function totals(count)
      local chosen = x[x:lt(count)]
      return { (chosen:sum() + 1):item(), rows[numbers:lt(count + 2)]:sum(1):read()[8] }
    end
    check_counts(totals, { 300, 59, 2, 1, 0 }, function(count, found)
      assert.same({ count * (count - 1) / 2 + 1, count + 2 }, found)
    end)
  end)

  on_new_device("covers the running sums, softmax, top and median of what a mask selects", function()
    local x = nd.arange(5000, { dtype = "float" }):eval()
    local function results(count)
      local chosen = x[x:lt(count)]
      local found = { chosen:cumsum()[count], chosen:softmax()[count], chosen:topk(2)[2], chosen:median() }
      for i, value in ipairs(found) do
        found[i] = type(value) == "number" and value or value:item()
      end
      return found
    end
    check_counts(results, { 5000, 1501, 300, 59 }, function(count, found)
      local expected = { count * (count - 1) / 2, 1 - math.exp(-1), count - 2, (count - 1) / 2 }
      for i, value in ipairs(found) do
        assert.near(expected[i], value, 1e-5 * expected[i])
      end
    end)
  end)

  on_new_device("covers expressions of which only the compiler knows the kind", function()
    local x, found = gpu.buffer("int", { 1, 2, 3, 16777217 }), nil
    preparing.then_run(function()
      found = {
        x:map("++x"):read(1, 3),
        x:histogram({ map = "x * 0.5 - 0.75", bins = 2, min = 0, max = 1 }):read(),
        x:histogram({ map = "x + 0", bins = 2, min = 16777216, max = 16777218 }):read(),
      }
    end)
    assert.same({ { 2, 3, 4 }, { 1, 1 }, { 0, 1 } }, found)
  end)

  on_new_device("covers the work on images", function()
    local large = gpu.image({
      format = "rgba32f",
      width = 2,
      height = 1,
      levels = 2,
      data = { { 0, 0, 0, 0 }, { 1, 1, 1, 1 } },
    })
    local small, recording = gpu.image({ width = 1, height = 1 }), nil
    gpu
      .prepare(function()
        recording = gpu.record(function()
          small:fill({ 1, 1, 1, 1 }):copy(large:make_mipmaps():level(2))
        end)
        recording()
        small:read_async():wait()
      end)
      :wait()
    assert.same({ { 0, 0, 0, 0 } }, large:level(2):read())
    recording()
    assert.same({ { 0.5, 0.5, 0.5, 0.5 } }, large:level(2):read())
    assert.equal(("\128"):rep(4), small:bytes())
  end)

  on_new_device("leaves arrays as they were, computed or not", function()
    local stored, pending, shared = nd.array({ 1, 2, 3 }), nd.arange(3) * 10, gpu.buffer("float", { 4, 5, 6 })
    local view, total = nd.from(shared), nil
    local earlier = stored + view
    local function step()
      stored[{}] = stored + pending
      pending[{}] = nd.map("a + 1.0", { a = pending })
      view[{}] = view * 2
      total = (stored * view):sum()
    end
    assert.is_true(gpu.prepare(step):wait())
    assert.same({ { 1, 2, 3 }, { 0, 10, 20 }, { 4, 5, 6 } }, { stored:read(), pending:read(), shared:read() })
    assert.same({ 5, 7, 9 }, earlier:read())
    assert.same({}, preparing.generated(step))
    assert.equal(1 * 8 + 12 * 10 + 23 * 12, total:item())
  end)

  on_new_device("computes an earlier array whose memory the function shares or records", function()
    local first, second, sum, buffer, recording =
      nd.full(2, 3), nd.arange(2) + 5, nd.array({ 0, 0 }), nil, nil
    gpu.prepare(function()
      nd.eval(first + second)
      buffer = first:buffer()
      recording = gpu.record(function()
        sum[{}] = sum + second
      end)
    end)
    recording()
    assert.same({ { 3, 3 }, { 5, 6 } }, { buffer:read(), sum:read() })
  end)

  on_new_device("keeps no table of a transform that did not run, and no draw of a generator", function()
    local signal, rng, spectrum, drawn = {}, nd.rng(7), nil, nil
    for i = 1, 67 do
      signal[i] = i == 2 and 1 or 0
    end
    local x = nd.array(signal)
    preparing.then_run(function()
      spectrum, drawn = x:fft(), rng:uniform(3)
    end)
    check.near({ math.cos(2 * math.pi * 5 / 67), -math.sin(2 * math.pi * 5 / 67) }, spectrum[6], 1e-5)
    assert.same(
      {},
      preparing.generated(function()
        assert.same(nd.rng(7):uniform(3):read(), drawn:read())
      end)
    )
  end)
end)

-- An entry declares its own kernels anew in each run, and one with images loads the file that it saves.
describe("gpu.prepare of the catalogue's entry #slow", function()
  local SKIPPED =
    { kernel = true, append = true, commands = true, include = true, shader = true, image = true }
  for _, entry in ipairs(effort.IS_WIDE and catalogue.entries or {}) do
    if not SKIPPED[entry.group] and catalogue.is_possible(entry) then
      it(entry.name, function()
        local found, expected
        preparing.then_run(function()
          found, expected = entry.run()
        end)
        check.near(expected, found, entry.tolerance or 0)
      end)
    end
  end
end)
