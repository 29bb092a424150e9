-- The command line's switches, which run.lua sets before it loads any suite.
local settings = { quick = false, no_peers = false, list = false }

-- Picks the real size of a workload, or the one that a CPU device gets through in a moment.
function settings.size(full, quick)
  return math.floor(settings.quick and quick or full)
end

return settings
