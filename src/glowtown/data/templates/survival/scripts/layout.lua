-- Places whatever a level lacks, so that any painted map can be played.

local places = require("places")
local rules = require("rules")

local layout = {}

local REACH = 260 -- from the start, so that a huge map still takes one night
local SAMPLES_ACROSS = 44
local TRIES = 10 -- a search for a path that doesn't exist is slow
local SURVIVORS = 3
local SUPPLIES = {"ammo", "charges", "ammo", "medkit", "ammo", "planks"}
local SIEGE_METRES = 125

-- Open ground round the start, in a random order.
local function sample_ground(start)
  local city, found = game.city, {}
  local cell = city.cell_metres
  local west, east = math.max(start.x - REACH, 0) // cell, math.min((start.x + REACH) // cell, city.width - 1)
  local north, south = math.max(start.z - REACH, 0) // cell, math.min((start.z + REACH) // cell, city.height - 1)
  local stride = math.max(math.max(east - west, south - north) // SAMPLES_ACROSS, 1)
  for row = north, south, stride do
    for column = west, east, stride do
      local point = vec3(column + 0.5, 0, row + 0.5) * cell
      if places.is_outdoors(point) then table.insert(found, math.random(#found + 1), point) end
    end
  end
  return found, stride * cell
end

-- The best of `points` that can be walked to.
local function choose(points, start, score)
  local refused = {}
  for _ = 1, TRIES do
    local point = places.best(points, function(point)
      for _, other in ipairs(refused) do
        if other:distance(point) < 25 then return math.huge end
      end
      return score(point)
    end)
    if not point or game.find_path(start, point, 800) then return point end
    refused[#refused + 1] = point
  end
end

-- The last dry point before water that is wide enough for a boat.
local function shore_near(point, within)
  local cell = game.city.cell_metres
  for _, way in ipairs(places.COMPASS) do
    if game.city.ground_at(point + way * (within + 6)) == "water" then
      local at = point
      while places.is_outdoors(at + way * cell) do at = at + way * cell end
      if game.city.ground_at(at + way * cell) == "water" and game.city.ground_at(at + way * 8) == "water" then
        return at
      end
    end
  end
end

local function place_landing(start, ground, spacing)
  local shore, roads = {}, {}
  for _, point in ipairs(ground) do
    shore[#shore + 1] = shore_near(point, spacing)
    if game.city.ground_at(point) == "road" then roads[#roads + 1] = point end
  end
  local function score(point) return math.abs(point:distance(start) - 220) end
  local at = choose(shore, start, score) or choose(roads, start, score) or choose(ground, start, score) or start
  return game.spawn("landing", {position = at})
end

-- A room as near to `storey` as the building has one, and far from the way in.
local function room_in(building, storey)
  local floors = building.floors
  for index = math.min(storey + 1, #floors), 1, -1 do
    local way_in = floors[index - 1] and floors[index - 1].stairs or places.doors(building)[1]
    local room = way_in and places.best(floors[index].rooms, function(room)
      return -room.position:distance(way_in.position)
    end)
    if room then return room.position end
  end
  return places.middle(building)
end

-- The first waits on the ground floor, and each of the others a storey higher.
local function place_survivors(start, landing, ground, spacing)
  local homes, taken = {}, {landing, start}
  for index = 1, math.min(#ground, 400) do
    local building = game.city.building_at(ground[index] + places.random_direction() * (spacing + 3))
    if building and math.min(building.width, building.height) >= 3 then homes[#homes + 1] = places.middle(building) end
  end
  for number = 1, SURVIVORS do
    local function score(point)
      local _, gap = places.best(taken, function(other) return other:distance(point) end)
      local building = game.city.building_at(point)
      local storeys_short = math.max(number - (building and #building.floors or 0), 0)
      local on_the_way = (point:distance(taken[#taken]) + point:distance(landing)) / 4
      return gap < 12 and math.huge or math.abs(gap - (number == 1 and 45 or 70)) + storeys_short * 30 + on_the_way
    end
    local at = choose(homes, start, score) or choose(ground, start, score) or (number == 1 and start)
    if at then
      taken[#taken + 1] = at
      local home = game.city.building_at(at)
      local room = home and room_in(home, number - 1)
      game.spawn("survivor", {position = room and game.find_path(at, room, 200) and room or at})
    end
  end
end

-- Puts supplies in the rooms on the way up to a place, but not on top of whoever waits there.
local function stock_rooms(place)
  local building, storey = game.city.building_at(place), places.height_of(place).storey
  for index, name in ipairs(building and rules.stock or {}) do
    local floor = building.floors[math.min(storey + 1 - (index - 1) * (storey + 1) // #rules.stock, #building.floors)]
    local room = places.best(floor.rooms, function(room)
      local is_taken = room.position:distance(place) < 2 or #game.near(room.position, 2, "supply") > 0
      return is_taken and math.huge or math.random()
    end)
    if room then game.spawn(name, {position = room.position}) end
  end
end

-- The walk that most players will take: to the nearest survivor each time, and then to the landing.
local function likely_route(start, landing, step)
  local route, left = {}, game.tagged("waiting")
  for _ = 0, #left do
    local survivor = places.nearest(left, start)
    local goal = survivor and survivor.position or landing
    for index, other in ipairs(left) do
      if other == survivor then table.remove(left, index) end
    end
    local leg = places.along(start, goal, step)
    table.move(leg, 1, #leg, #route + 1, route)
    start = goal
  end
  return route
end

local function place_supplies(route, landing)
  for index, point in ipairs(route) do
    game.spawn(SUPPLIES[(index - 1) % #SUPPLIES + 1], {position = places.under(point + places.UP)})
  end
  for index, name in ipairs({"ammo", "charges", "ammo", "charges", "medkit", "charges"}) do
    local at = landing + places.COMPASS[index % 4 + 1] * (3 + index)
    game.spawn(name, {position = at.y == 0 and places.is_outdoors(at) and at or landing})
  end
end

local function place_drums(route)
  for _, point in ipairs(route) do
    for _, wall in ipairs(game.city.walls_near(point, 8)) do
      local building = wall.position.y < 3 and wall.opening ~= "door" and wall.floor.building
      if building and #building.floors > 1 then
        local at = places.outside(wall, 1)
        if places.is_outdoors(at) and #game.near(at, 25, "drum") + #game.near(at, 25, "waiting") == 0 then
          game.spawn("drum", {position = at})
        end
        break
      end
    end
  end
end

local function place_packs(start, ground)
  local marks, left = game.city.spawn_marks, math.min(#ground // 25, 45)
  for index, point in ipairs(ground) do
    point = index <= 12 and index <= #marks and marks[math.random(#marks)] or point
    if left > 0 and point:distance(start) > 45 then
      left = left - 1
      game.spawn("pack", {position = point})
    end
  end
end

local function place_siege_sources(landing, ground)
  local taken = {}
  landing = places.street_by(landing)
  for _ = 1, 4 do
    local at = choose(ground, landing, function(point)
      local _, gap = places.best(taken, function(other) return other:distance(point) end)
      return math.abs(point:distance(landing) - SIEGE_METRES) + math.max(60 - gap, 0) / 4
    end)
    taken[#taken + 1] = at
    if at then game.spawn("siege_source", {position = at}) end
  end
end

-- Someone may have painted water over what the level placed, or taken away the floor that it stood on.
local function settle()
  for _, tag in ipairs({"goal", "supply", "drum", "pack", "siege_source"}) do
    for _, thing in ipairs(game.tagged(tag)) do
      if not places.is_dry(thing.position) then
        thing:destroy()
      elseif thing.position.y ~= 0 then
        thing.position = places.under(thing.position + places.UP)
      end
    end
  end
end

local function lacks(tag)
  return #game.tagged(tag) == 0
end

function layout.complete()
  assert(game.city.width > 0, 'Last Light needs a city. Give this level a "map".')
  settle()
  local start = game.player.position
  local ground, spacing = sample_ground(start)
  local landing = (game.find("landing") or place_landing(start, ground, spacing)).position
  if lacks("waiting") then place_survivors(start, landing, ground, spacing) end
  if lacks("supply") then place_supplies(likely_route(start, landing, 55), landing) end
  for _, survivor in ipairs(game.tagged("waiting")) do stock_rooms(survivor.position) end
  if lacks("pack") then place_packs(start, ground) end
  if lacks("siege_source") then place_siege_sources(landing, ground) end
  if lacks("drum") then
    for _, source in ipairs(game.tagged("siege_source")) do
      place_drums(table.move(places.along(landing, source.position, 7), 3, 6, 1, {}))
    end
    place_drums(likely_route(start, landing, 30))
  end
end

return layout
