-- Entities and parents: a child moves with its parent, so turning one hub swings all that hangs from it.

local function orbit(parent, distance, size, colour, degrees_a_second)
  local hub = game.spawn(nil, {parent = parent, tags = "hub", data = {speed = degrees_a_second}})
  local seat = game.spawn(nil, {parent = hub, position = {distance, 0, 0}})
  game.spawn("sphere", {parent = seat, scale = size, colour = colour})
  return seat
end

function on_start()
  local sun = game.spawn(nil, {light = {colour = "gold", reach = 14}})
  game.spawn("sphere", {parent = sun, scale = 2.5, colour = "yellow"})
  orbit(sun, 3, 0.6, "brown", 90)
  local earth = orbit(sun, 6, 1.1, "blue", 30)
  earth.name = "earth"
  orbit(earth, 1.2, 0.35, "white", 200)
end

function on_tick(dt)
  for _, hub in ipairs(game.tagged("hub")) do
    hub:turn(hub:get("speed") * dt)
  end
end
