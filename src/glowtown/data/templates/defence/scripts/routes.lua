-- Arrows along the way that the Gloom will take from each open gate. They are red if it will break its way in.

local grid = require("grid")
local match = require("match")
local rules = require("rules")
local town = require("town")

local routes = {}

local ARROWS_APART = 5
local TICKS_APART = 4 -- a search takes some milliseconds, so gates take turns
local OPEN, BARRED = "#ffe9ff", "#ff5a3c"
local UP = vec3(0, 1, 0)
-- An arrow's corners, as metres ahead and to the left, and its triangles.
local ARROW = {{1.3, 0}, {-0.2, 1.5}, {-1.4, 1.5}, {0, 0}, {-1.4, -1.5}, {-0.2, -1.5}}
local TRIANGLES = {1, 2, 4, 2, 3, 4, 1, 4, 6, 4, 5, 6}

-- The gates whose arrows are out of date, the places that have arrows already, and the gates whose way is barred.
local stale, marked, barred = {}, {}, {}

function routes.note_change()
  stale = {}
  marked = {}
  for gate = 1, math.min(rules.waves[match.state.wave].gates, #town.gates) do stale[gate] = gate end
end

function routes.reset()
  barred = {}
  game.share("is_barred", false)
  routes.note_change()
end

-- A place and a direction for each metre.
local function steps_along(corners)
  local steps, ahead = {}, 6
  for index = 2, #corners do
    local from, to = corners[index - 1], corners[index]
    local length = from:distance(to)
    while ahead < length do
      steps[#steps + 1] = {place = from:lerp(to, ahead / length), way = (to - from) / length}
      ahead = ahead + 1
    end
    ahead = ahead - length
  end
  return steps
end

local function square_of(place)
  return place.x // 2 * 10000 + place.z // 2
end

-- Where routes join, only the first has arrows. Returns a model, and whether anything is in the way.
local function arrows_along(steps)
  local positions, triangles, has_joined, is_barred = {}, {}, false, false
  for index = 1, #steps, ARROWS_APART do
    local place, way = steps[index].place, steps[index].way
    local is_built_on = game.find(grid.key(grid.tile_at(place))) ~= nil
    is_barred = is_barred or is_built_on or game.city.building_at(place) ~= nil
    has_joined = has_joined or marked[square_of(place)]
    if not has_joined then
      local lifted, left = place + UP * (is_built_on and 3.6 or 0.35), UP:cross(way)
      for _, corner in ipairs(TRIANGLES) do triangles[#triangles + 1] = #positions + corner end
      for _, corner in ipairs(ARROW) do positions[#positions + 1] = lifted + way * corner[1] + left * corner[2] end
    end
  end
  for _, step in ipairs(steps) do marked[square_of(step.place)] = true end
  return game.make_model(positions, triangles), is_barred
end

local function redraw(gate)
  local name = "route " .. gate
  local entity = game.find(name) or game.spawn(nil, {name = name, glow = 1, shadow = false})
  entity.model, barred[gate] = arrows_along(steps_along(town.route_from(town.gates[gate]) or {}))
  entity.colour = barred[gate] and BARRED or OPEN
  local is_any_barred = false
  for _, is_barred in pairs(barred) do is_any_barred = is_any_barred or is_barred end
  game.share("is_barred", is_any_barred)
end

function routes.update()
  if #stale > 0 and game.ticks % TICKS_APART == 0 then redraw(table.remove(stale, 1)) end
end

return routes
