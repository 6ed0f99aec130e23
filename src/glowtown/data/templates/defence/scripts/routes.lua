-- Arrows along the way that the Gloom will take from each open gate. They are red if it will break its way in.

local match = require("match")
local rules = require("rules")
local town = require("town")

local routes = {}

local ARROWS_APART = 4
local TICKS_APART = 4 -- a search takes some milliseconds, so gates take turns
local OPEN, BARRED = "#ffe9ff", "#ff4a3a"
local UP = vec3(0, 1, 0)
-- An arrow's corners, as metres ahead and to the left, and its triangles.
local ARROW = {{0.9, 0}, {-0.3, 1.2}, {-1.1, 1.2}, {0, 0}, {-1.1, -1.2}, {-0.3, -1.2}}
local TRIANGLES = {1, 2, 4, 2, 3, 4, 1, 4, 6, 4, 5, 6}

-- By gate: whether its arrows are out of date, and whether its way is barred.
local stale, barred = {}, {}

function routes.note_change()
  stale = {}
  for gate = 1, math.min(rules.waves[match.state.wave].gates, #town.gates) do stale[gate] = gate end
end

function routes.reset()
  barred = {}
  game.share("is_barred", false)
  routes.note_change()
end

local function arrows_along(corners)
  local positions, triangles, ahead, is_barred = {}, {}, 6, false
  for index = 2, #corners do
    local from, to = corners[index - 1], corners[index]
    local length = from:distance(to)
    while ahead < length do
      local way, place = (to - from) / length, from:lerp(to, ahead / length)
      local solid = game.near(place, 3, "structure")[1]
      local lifted = place + UP * (solid and 3.6 or 0.35)
      is_barred = is_barred or solid ~= nil or game.city.building_at(place) ~= nil
      for _, corner in ipairs(TRIANGLES) do triangles[#triangles + 1] = #positions + corner end
      for _, corner in ipairs(ARROW) do positions[#positions + 1] = lifted + way * corner[1] + UP:cross(way) * corner[2] end
      ahead = ahead + ARROWS_APART
    end
    ahead = ahead - length
  end
  return game.make_model(positions, triangles), is_barred
end

local function redraw(gate)
  local name = "route " .. gate
  local entity = game.find(name) or game.spawn(nil, {name = name, glow = 1, shadow = false})
  entity.model, barred[gate] = arrows_along(town.route_from(town.gates[gate]) or {})
  entity.colour = barred[gate] and BARRED or OPEN
  local is_any_barred = false
  for _, is_barred in pairs(barred) do is_any_barred = is_any_barred or is_barred end
  game.share("is_barred", is_any_barred)
end

function routes.update()
  if #stale > 0 and game.ticks % TICKS_APART == 0 then redraw(table.remove(stale, 1)) end
end

return routes
