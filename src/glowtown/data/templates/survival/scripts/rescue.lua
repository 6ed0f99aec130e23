-- The landing, the flare, and the boat that answers it. Where there is no water, it is a bus.

local places = require("places")
local rules = require("rules")

local rescue = {}

local WATER_LEVEL = -1
local APPROACH_SECONDS = 14
local FURTHEST = 60
local ROOM_AHEAD = 24
local GAP_METRES = 70

local vehicle, berth, way, run, gaps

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
          -- A boat comes alongside, so that it doesn't ram the shore. A bus may drive straight up.
          local is_clear = direction:dot(side) == 0 or (direction == side and ground ~= "water")
          local length = is_clear and run_of(ground, at, direction) or 0
          if length > run then run, berth, way = length, at, direction end
        end
      end
    end
    if run > 0 then return ground == "water" end
  end
  berth, way = rescue.landing, places.COMPASS[1]
end

-- Finds the doorways that the siege will come through, and allows as long as this landing can be held.
local function survey_siege()
  local source = places.nearest(game.tagged("siege_source"), rescue.landing)
  local walk = source and places.along(rescue.landing, places.flat(source.position), 0.5) or {}
  gaps = {}
  for index = 4, math.min(#walk, GAP_METRES * 2) do
    local is_doorway = game.city.building_at(walk[index]) ~= game.city.building_at(walk[index - 1])
    if is_doorway then gaps[#gaps + 1] = walk[index - 3] end
  end
  local siege = rules.siege
  local arrival = #walk / 2 / (rules.kinds.walker.speed * 1.2)
  rescue.seconds = math.min(math.max(arrival + siege.hold_seconds + #gaps * siege.seconds_per_doorway, 25), 100)
end

function rescue.reset()
  rescue.landing, vehicle = places.flat(game.find("landing").position), nil
  rescue.vehicle = find_berth() and "boat" or "bus"
  if rescue.vehicle == "boat" then berth = berth + places.UP * WATER_LEVEL end
  survey_siege()
end

function rescue.save()
  return {seconds = rescue.seconds, gaps = gaps}
end

function rescue.load(saved)
  rescue.reset()
  vehicle, rescue.seconds, gaps = game.find("vehicle"), saved.seconds, {}
  for index, at in ipairs(saved.gaps) do gaps[index] = places.from_list(at) end
end

function rescue.light_flare()
  local landing = rescue.landing
  game.spawn("assets/models/beacon.glb", {position = landing, colour = "#ff5a4a"})
  game.spawn(nil, {position = landing + places.UP * 9, light = {colour = "#ff6a55", strength = 0.25, reach = 40}})
  game.particles(landing, {colour = "#ff5a4a", glow = 1, count = 60, seconds = 3, speed = 2, velocity = {0, 14, 0}})
  game.sound.play("assets/sounds/flare.ogg")
  for _, at in ipairs(gaps) do
    game.spawn("assets/models/ring.glb", {position = at, colour = "#d9b38c", scale = 1.2, tags = "gap"})
  end
end

function rescue.approach(seconds_left)
  if seconds_left > APPROACH_SECONDS then return end
  if not vehicle then
    local model = rescue.vehicle == "boat" and "assets/models/boat.glb" or "assets/models/bus.glb"
    vehicle = game.spawn(model, {name = "vehicle", rotation = quat.from_direction(way * -1)})
    game.spawn(nil, {parent = vehicle, position = {0, 5, 0}, light = {colour = "#fff1cf", strength = 0.2, reach = 18}})
    game.sound.play("assets/sounds/horn.ogg")
  end
  local share = math.max(seconds_left, 0) / APPROACH_SECONDS
  vehicle.position = berth + way * (run * share * share)
end

-- It goes on ahead if there is room, and otherwise backs out the way that it came.
function rescue.depart(seconds)
  local ahead = run_of(game.city.ground_at(berth), berth, way * -1)
  local metres = math.min(seconds * seconds * 0.6, ahead >= ROOM_AHEAD and ahead or run)
  vehicle.position = berth + way * (ahead >= ROOM_AHEAD and -metres or metres)
end

return rescue
