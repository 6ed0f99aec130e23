-- Flights of stairs: where they begin and end, and which to take next.

local places = require("places")

local stairs = {}

local END_METRES = 2.6 -- from the middle of a flight to where one stands at either end
local DOOR_METRES = 30

-- The flights that lead from the street up to a point, lowest first.
function stairs.below(point)
  local flights, building = {}, game.city.building_at(point)
  for storey = 1, places.height_of(point).storey do flights[#flights + 1] = building.floors[storey].stairs end
  return flights
end

-- The floor at a flight's foot, and at its head. There are none if it is gone.
function stairs.ends(flight)
  if flight.health == 0 then return end
  local above = flight.position + places.UP
  local downward = places.best(places.COMPASS, function(way) return places.under(above + way * 0.7).y end) * END_METRES
  return places.under(flight.position + downward), places.under(flight.position - downward + places.UP * 2.5)
end

-- Lays an arrow before each flight that leads up to a point.
function stairs.point_up_to(point, colour, tag)
  for _, flight in ipairs(stairs.below(point)) do
    local foot, head = stairs.ends(flight)
    if foot then
      local rotation = quat.from_direction(places.flat(head - foot))
      game.spawn("assets/models/arrow.glb", {position = foot, rotation = rotation, colour = colour, tags = tag})
    end
  end
end

-- What to make for next, if `goal` is on another storey: its `position`, and its `kind`: "door", "up" or "down".
function stairs.way(here, goal)
  local building, storey = game.city.building_at(here), places.height_of(here).storey
  local is_there = building and building == game.city.building_at(goal)
  local wanted = is_there and places.height_of(goal).storey or 0
  if storey ~= wanted then
    local floor = building.floors[storey < wanted and storey + 1 or storey]
    local flight = floor.standing and floor.stairs
    return flight and {position = flight.position, kind = storey < wanted and "up" or "down"} or nil
  elseif not is_there and places.height_of(goal).storey > 0 and here:distance(goal) < DOOR_METRES then
    local door = places.nearest(places.doors(game.city.building_at(goal)), here)
    return door and {position = places.outside(door, 1.5), kind = "door"}
  end
end

return stairs
