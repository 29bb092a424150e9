-- Draws our time over CUB's as an SVG bar chart, from the table that the algorithms suite prints:
--   make -s bench BENCH=algorithms | lua5.4 bench/harness/chart.lua > docs/algorithms.svg
local WIDTH, LEFT, RIGHT, TOP, BOTTOM = 720, 150, 60, 76, 36
local BAR, GAP, TICK = 15, 14, 0.25
local COLOURS = { "#1f5fa8", "#5b9bd5", "#a9cbec" }
local INK, FAINT = "#222", "#ddd"

local function escape(text)
  return (text:gsub("[&<>]", { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;" }))
end

local function read_table()
  local device, bars = nil, {}
  for line in io.lines() do
    device = line:match("^Device: (.*)") or device
    local work, size, ratio, target = line:match("^(.-), (2^%d+) uint .* CUB .* time ([%d.]+) +<= ([%d.]+)")
    if work then
      bars[#bars + 1] = { work = work, size = size, ratio = tonumber(ratio), target = tonumber(target) }
    end
  end
  if not device or #bars == 0 then
    io.stderr:write("chart.lua: the input has no rows timed beside CUB\n")
    os.exit(1)
  end
  return device, bars
end

local shapes = {}

local function text(x, y, anchor, words)
  shapes[#shapes + 1] = ('<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>'):format(
    x,
    y,
    anchor,
    escape(words)
  )
end

local function box(x, y, width, height, colour)
  shapes[#shapes + 1] = ('<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"/>'):format(
    x,
    y,
    width,
    height,
    colour
  )
end

-- Gives each bar its `y` and `colour`, and returns the sizes in order, the end of the bars and of the axis.
local function lay_out(bars)
  local sizes, y, longest = {}, TOP - GAP / 2, 1
  for i, bar in ipairs(bars) do
    if not sizes[bar.size] then
      sizes[#sizes + 1], sizes[bar.size] = bar.size, COLOURS[#sizes % #COLOURS + 1]
    end
    bar.opens_work = i == 1 or bars[i - 1].work ~= bar.work
    y = y + (bar.opens_work and GAP or 0)
    bar.y, bar.colour, y = y, sizes[bar.size], y + BAR
    longest = math.max(longest, bar.ratio, bar.target)
  end
  return sizes, y + GAP / 2, math.ceil(longest / TICK) * TICK
end

local device, bars = read_table()
local sizes, bottom, longest = lay_out(bars)
local scale = (WIDTH - LEFT - RIGHT) / longest

text(LEFT, 24, "start", ("Time over CUB's on an %s (shorter is faster)"):format(device))
for i, size in ipairs(sizes) do
  box(LEFT + 110 * (i - 1), 42, 12, 12, sizes[size])
  text(LEFT + 110 * (i - 1) + 18, 53, "start", size .. " uint")
end
box(LEFT + 110 * #sizes + 8, 42, 2, 12, "#c0392b")
text(LEFT + 110 * #sizes + 18, 53, "start", "target")
for ratio = 0, longest, TICK do
  box(LEFT + ratio * scale - 0.5, TOP, 1, bottom - TOP, ratio == 1 and INK or FAINT)
  text(LEFT + ratio * scale, bottom + 18, "middle", ratio == 1 and "CUB" or ("%g"):format(ratio))
end
for _, bar in ipairs(bars) do
  if bar.opens_work then text(LEFT - 10, bar.y + #sizes * BAR / 2 + 4, "end", bar.work) end
  box(LEFT, bar.y, bar.ratio * scale, BAR - 2, bar.colour)
  box(LEFT + bar.target * scale - 1, bar.y, 2, BAR - 2, "#c0392b")
  text(WIDTH - 14, bar.y + BAR - 4, "end", ("%.2f"):format(bar.ratio))
end

print(
  (
    '<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13" '
    .. 'fill="%s">'
  ):format(WIDTH, bottom + BOTTOM, INK)
)
print('<rect width="100%" height="100%" fill="white"/>')
print(table.concat(shapes, "\n"))
print("</svg>")
