-- Lead the swarm to the flower with the mouse. With `--screenshot FILE` the game plays one round by itself,
-- saves what it shows, and quits.
local BEES, SECONDS_TO_SCORE, REACH = 30000, 1.5, 40
local SCRIPTED_STEPS = 150

local swarm, screenshot
local flower, score, visit_seconds, steps = { x = 420, y = 260 }, 0, 0, 0

function love.load(arguments)
  screenshot = arguments[1] == "--screenshot" and assert(arguments[2], "--screenshot needs a file") or nil
  swarm = require("swarm").new(BEES, love.graphics.getDimensions())
end

local function visit(seconds, x, y)
  local is_near = (x - flower.x) ^ 2 + (y - flower.y) ^ 2 < REACH ^ 2
  visit_seconds = is_near and visit_seconds + seconds or 0
  if visit_seconds < SECONDS_TO_SCORE then return end
  score, visit_seconds = score + 1, 0
  flower.x, flower.y = love.math.random(60, 580), love.math.random(60, 420)
end

local function save_and_quit(picture)
  local file = assert(io.open(screenshot, "wb"))
  assert(file:write(picture:encode("png"):getString()))
  assert(file:close())
  love.event.quit()
end

function love.update(seconds)
  if not screenshot then
    swarm:update(seconds, love.mouse.getPosition())
    visit(seconds, love.mouse.getPosition())
  elseif swarm:update(1 / 30, flower.x, flower.y) then
    steps = steps + 1
    if steps == SCRIPTED_STEPS then love.graphics.captureScreenshot(save_and_quit) end
  end
end

function love.draw()
  love.graphics.setColor(0.4, 0.6, 1)
  love.graphics.circle("fill", flower.x, flower.y, 12 + 20 * visit_seconds / SECONDS_TO_SCORE)
  love.graphics.print("Flowers: " .. score, 10, 10)
  swarm:draw()
end

-- LÖVE's own handler would show the error in the window, and wait there.
local show_error = love.errorhandler or love.errhand
function love.errorhandler(message)
  if not screenshot then return show_error(message) end
  io.stderr:write(tostring(message), "\n")
  os.exit(1)
end
