-- What answers the flare: a helicopter to a roof, a boat to a shore, and otherwise a bus.

local places = require("places")

-- `berth` is where it stops.
local vehicle = {}

local MODELS = {
  boat = "assets/models/boat.glb",
  bus = "assets/models/bus.glb",
  helicopter = "assets/models/helicopter.glb",
}
local WATER_LEVEL = -1
local APPROACH_SECONDS = 14
local FURTHEST = 60
local ROOM_AHEAD = 24
local CLIMB = 0.5 -- a helicopter's, for each metre that it flies

-- It comes from `run` metres off, along `way`.
local entity, way, run

local function run_of(ground, start, direction)
  local metres = 0
  while metres < FURTHEST and game.city.ground_at(start + direction * metres) == ground do metres = metres + 2 end
  return metres
end

-- It comes by the longest straight run of water beside the landing, or else of road.
local function berth_on_the_ground(landing)
  for _, ground in ipairs({"water", game.city.ground_at(landing)}) do
    run = 0
    for _, side in ipairs(places.COMPASS) do
      for metres = 6, 10, 2 do
        local at = landing + side * metres
        local has_room = game.city.ground_at(at - side * 2) == ground
        for _, direction in ipairs(has_room and places.COMPASS or {}) do
          -- A boat comes alongside, so that it doesn't ram the shore. A bus may drive straight up.
          local is_clear = direction:dot(side) == 0 or (direction == side and ground ~= "water")
          local length = is_clear and run_of(ground, at, direction) or 0
          if length > run then run, vehicle.berth, way = length, at, direction end
        end
      end
    end
    if run > 0 and ground == "water" then
      vehicle.berth = vehicle.berth + places.UP * WATER_LEVEL
      return "boat"
    elseif run > 0 then
      return "bus"
    end
  end
  vehicle.berth, way = landing, places.COMPASS[1]
  return "bus"
end

-- It hovers alongside the nearest edge of the roof.
local function berth_in_the_air(landing)
  local side, metres = places.best(places.COMPASS, function(side) return run_of("building", landing, side) end)
  vehicle.berth = landing + side * (math.min(metres, 10) + 0.5) + places.UP * 0.7
  way, run = vec3(-side.z, 0, side.x), FURTHEST
  return "helicopter"
end

-- A helicopter that has been sent for still comes if its roof has fallen.
function vehicle.choose(landing, kind)
  local flies = kind == "helicopter" or (not kind and landing.y > 1)
  vehicle.kind = (flies and berth_in_the_air or berth_on_the_ground)(landing)
  entity = game.find("vehicle")
end

local function appear()
  entity = game.spawn(MODELS[vehicle.kind], {name = "vehicle", rotation = quat.from_direction(way * -1)})
  local lamp = {parent = entity, position = {0, 6, 0}, light = {colour = "#fff1cf", strength = 0.2, reach = 18}}
  if vehicle.kind == "helicopter" then
    entity:play("Fly")
    lamp.sound = {file = "assets/sounds/rotor.ogg", loop = true, reach = 140}
  else
    game.sound.play("assets/sounds/horn.ogg")
  end
  game.spawn(nil, lamp)
end

-- So many metres short of its berth, or beyond it if they are negative.
local function move(metres)
  local height = vehicle.kind == "helicopter" and math.abs(metres) * CLIMB + math.sin(game.time * 2) * 0.12 or 0
  entity.position = vehicle.berth + way * metres + places.UP * height
end

function vehicle.approach(seconds_left)
  if seconds_left > APPROACH_SECONDS then return end
  if not entity then appear() end
  local share = math.max(seconds_left, 0) / APPROACH_SECONDS
  move(run * share * share)
end

-- It goes on ahead if there is room, and otherwise backs out the way that it came.
function vehicle.depart(seconds)
  local berth, metres = vehicle.berth, seconds * seconds * 0.6
  local ahead = vehicle.kind == "helicopter" and 400 or run_of(game.city.ground_at(berth), berth, way * -1)
  move(ahead >= ROOM_AHEAD and -math.min(metres, ahead) or math.min(metres, run))
end

return vehicle
