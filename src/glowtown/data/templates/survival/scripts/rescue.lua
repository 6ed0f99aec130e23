-- The landing, the flare, and the boat that answers it. Where there is no water, it is a bus.

local places = require("places")

local rescue = {}

local WATER_LEVEL = -1
local APPROACH_SECONDS = 14
local FURTHEST = 60

local vehicle, berth, way, run

local function run_of(ground, start, direction)
  local metres = 0
  while metres < FURTHEST and game.city.ground_at(start + direction * metres) == ground do metres = metres + 2 end
  return metres
end

-- It comes by the longest straight run of water beside the landing, or else of road.
local function find_berth()
  for _, ground in ipairs({"water", game.city.ground_at(rescue.landing)}) do
    run = 0
    for _, side in ipairs(places.COMPASS) do
      for metres = 6, 10, 2 do
        local at = rescue.landing + side * metres
        local has_room = game.city.ground_at(at - side * 2) == ground
        for _, direction in ipairs(has_room and places.COMPASS or {}) do
          -- Alongside, so that it doesn't ram the shore.
          local length = direction:dot(side) == 0 and run_of(ground, at, direction) or 0
          if length > run then run, berth, way = length, at, direction end
        end
      end
    end
    if run > 0 then return ground == "water" end
  end
  berth, way = rescue.landing, places.COMPASS[1]
end

function rescue.reset()
  rescue.landing, vehicle = places.flat(game.find("landing").position), nil
  rescue.vehicle = find_berth() and "boat" or "bus"
  if rescue.vehicle == "boat" then berth = berth + places.UP * WATER_LEVEL end
end

-- Rings the doorways that the siege will come through, on the side that faces the landing.
local function mark_gaps()
  local source = places.nearest(game.tagged("siege_source"), rescue.landing)
  local walk = source and places.along(rescue.landing, places.flat(source.position), 0.5) or {}
  for index = 4, math.min(#walk, 140) do
    if game.city.building_at(walk[index]) ~= game.city.building_at(walk[index - 1]) then
      local at = walk[index - 3] + places.UP * 0.06
      game.spawn("assets/models/ring.glb", {position = at, colour = "#d9b38c", scale = 1.2, tags = "gap"})
    end
  end
end

function rescue.light_flare()
  local landing = rescue.landing
  game.spawn("assets/models/beacon.glb", {position = landing, colour = "#ff5a4a"})
  game.spawn(nil, {position = landing + places.UP * 9, light = {colour = "#ff6a55", strength = 1.2, reach = 34}})
  game.particles(landing, {colour = "#ff5a4a", glow = 1, count = 60, seconds = 3, speed = 2, velocity = {0, 14, 0}})
  game.sound.play("assets/sounds/flare.ogg")
  mark_gaps()
end

function rescue.approach(seconds_left)
  if seconds_left > APPROACH_SECONDS then return end
  if not vehicle then
    local model = rescue.vehicle == "boat" and "assets/models/boat.glb" or "assets/models/bus.glb"
    vehicle = game.spawn(model, {rotation = quat.from_direction(way * -1)})
    game.spawn(nil, {parent = vehicle, position = {0, 5, 0}, light = {colour = "#fff1cf", reach = 18}})
    game.sound.play("assets/sounds/horn.ogg")
  end
  local share = math.max(seconds_left, 0) / APPROACH_SECONDS
  vehicle.position = berth + way * (run * share * share)
end

function rescue.depart(seconds)
  vehicle.position = berth + way * math.min(seconds * seconds * 0.4, run)
  return vehicle
end

return rescue
