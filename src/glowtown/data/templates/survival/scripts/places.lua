-- Geometry that the rest of the game shares.

local places = {}

places.UP = vec3(0, 1, 0)
places.COMPASS = {vec3(1, 0, 0), vec3(0, 0, 1), vec3(-1, 0, 0), vec3(0, 0, -1)}

function places.flat(point)
  return vec3(point.x, 0, point.z)
end

function places.random_direction()
  return vec3(math.random() - 0.5, 0, math.random() - 0.5):normalised()
end

function places.is_dry(point)
  local ground = game.city.ground_at(point)
  return ground ~= nil and ground ~= "water"
end

function places.is_outdoors(point)
  return places.is_dry(point) and not game.city.building_at(point)
end

-- A point as it comes back from a save.
function places.from_data(point)
  return vec3(point.x, point.y, point.z)
end

-- The storey that a point is on, which is 0 on the ground, and whether that is a roof.
function places.height_of(point)
  local building = point.y > 1 and game.city.building_at(point)
  if not building then return {storey = 0, on_roof = false} end
  local knees, storey = point + places.UP * 0.5, 0
  for index, floor in ipairs(building.floors) do
    if floor.base <= knees.y then storey = index - 1 end
  end
  local on_roof = not game.city.floor_at(knees)
  return {storey = storey + (on_roof and 1 or 0), on_roof = on_roof}
end

-- The item with the lowest score, and that score.
function places.best(items, score)
  local chosen, lowest = nil, math.huge
  for _, item in ipairs(items) do
    local own = score(item)
    if own < lowest then chosen, lowest = item, own end
  end
  return chosen, lowest
end

-- A distance by which another storey is far off, since the way there is by the stairs.
function places.apart(point, other)
  return point:distance(other) + math.max(math.abs(point.y - other.y) - 1.5, 0) * 12
end

-- Of things that have a position: the nearest, and how far apart it is.
function places.nearest(things, point)
  return places.best(things, function(thing) return places.apart(thing.position, point) end)
end

function places.middle(building)
  return vec3(building.x + building.width / 2, 0, building.y + building.height / 2) * game.city.cell_metres
end

-- The ground just outside a wall piece.
function places.outside(wall, metres)
  local foot, building = places.flat(wall.position), wall.floor.building
  for _, way in ipairs(places.COMPASS) do
    if game.city.building_at(foot + way) ~= building then return foot + way * metres end
  end
  return foot
end

function places.doors(building)
  local doors = {}
  for _, wall in ipairs(building.floors[1].walls) do
    if wall.opening == "door" then doors[#doors + 1] = wall end
  end
  return doors
end

-- The street outside whatever building a point is in.
function places.street_by(point)
  local building = game.city.building_at(point)
  local door = building and places.doors(building)[1]
  return door and places.outside(door, 1.5) or places.flat(point)
end

-- Points `step` metres apart along the walk between two places. There are none if there is no such walk.
function places.along(start, goal, step)
  local points, ahead = {}, step
  for _, corner in ipairs(game.find_path(start, goal, 900) or {}) do
    local length = start:distance(corner)
    while ahead < length do
      points[#points + 1] = start:lerp(corner, ahead / length)
      ahead = ahead + step
    end
    start, ahead = corner, ahead - length
  end
  return points
end

-- The first wall on a ray, or with `agents` what a bullet meets. Supplies, markers and friends are passed through.
function places.trace(origin, direction, reach, agents)
  local gone, options = 0, {through_windows = agents == true, ignore = {}}
  while gone < reach do
    local hit = game.raycast(origin + direction * gone, direction, reach - gone, options)
    if hit and hit.entity then
      table.insert(options.ignore, hit.entity)
    elseif hit and hit.agent and not agents then
      gone = gone + hit.distance + 0.3
    else
      return hit
    end
  end
end

-- The floor, stair, roof or rubble that is under a point.
function places.under(point)
  local hit = places.trace(point, -places.UP, point.y + 0.1, true)
  return vec3(point.x, hit and (hit.agent or hit).position.y or 0, point.z)
end

return places
