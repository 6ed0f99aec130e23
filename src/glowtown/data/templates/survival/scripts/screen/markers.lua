-- The pointers to survivors, the landing, the way to them, and friends.

local look = require("screen.look")

local markers = {}

local OVERHEAD = vec3(0, 2.6, 0)
local OTHER_FLOOR_METRES = 2
local LEFT_BEHIND_METRES = 25
local AT_LANDING_METRES = 20
local WAYS = {door = "Door", up = "Stairs up", down = "Stairs down"}

local shown, favourite = {}, nil

-- A shared position arrives as a plain table.
local function position_of(thing)
  return vec3(thing.position.x, thing.position.y, thing.position.z)
end

local function add(at, text, colour)
  shown[#shown + 1] = {at = at, options = {text = text, colour = colour}}
end

-- `place` has a storey and on_roof, if the game has told of them.
local function height_words(rise, place)
  if rise < -OTHER_FLOOR_METRES then return ", below" end
  if rise < OTHER_FLOOR_METRES then return "" end
  if place and place.on_roof then return ", on the roof" end
  return place and place.storey > 1 and (", floor %d"):format(place.storey) or ", upstairs"
end

local function add_goal(at, here, name, colour, place)
  add(at + OVERHEAD, ("%s %.0f m%s"):format(name, at:distance(here), height_words(at.y - here.y, place)), colour)
end

-- The marker favours the survivor that it is on, or it would flicker between two that are equally far.
local function nearest_waiting(night, here)
  local nearest, least = nil, math.huge
  for index, person in ipairs(night.survivors) do
    local metres = here:distance(position_of(person)) * (index == favourite and 0.7 or 1)
    if person.state == "waiting" and metres < least then nearest, least = index, metres end
  end
  favourite = nearest
  return night.survivors[nearest]
end

local function add_objective(night, here)
  local person = night.phase == "search" and nearest_waiting(night, here)
  if person then return add_goal(position_of(person), here, "Survivor", look.GOLD, person) end
  local landing = client.find("landing")
  if night.phase ~= "siege" or landing:distance(here) > AT_LANDING_METRES then
    add_goal(landing, here, "Landing", look.BLUE, night.landing)
  end
end

function markers.update(night, me, player)
  local here = player.position
  shown = {}
  add_objective(night, here)
  if me.way then add(position_of(me.way), WAYS[me.way.kind], "white") end
  for _, at in ipairs(player.enabled and client.tagged("fallen") or {}) do add_goal(at, here, "Help", look.RED) end
  for _, at in ipairs(night.phase ~= "siege" and client.tagged("following") or {}) do
    if at:distance(here) > LEFT_BEHIND_METRES then add_goal(at, here, "Left behind", look.GREEN) end
  end
  for _, friend in ipairs(client.online and client.players or {}) do
    if friend.number ~= player.number and friend.enabled then
      add(friend.position + OVERHEAD, friend.name, friend.colour)
    end
  end
end

function markers.draw()
  for _, marker in ipairs(shown) do ui.hud_marker(marker.at, marker.options) end
end

return markers
