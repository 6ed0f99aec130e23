-- The landing: its flare, how long it must be held, and the crew's fire while everyone goes aboard.

local director = require("director")
local places = require("places")
local rules = require("rules")
local stairs = require("stairs")
local vehicle = require("vehicle")

local rescue = {}

local GAP_METRES = 70

-- Where to stand to board up each way in, from the landing outward.
local gaps

local function doorways(walk)
  local found = {}
  for index = 4, math.min(#walk, GAP_METRES * 2) do
    local is_doorway = game.city.building_at(walk[index]) ~= game.city.building_at(walk[index - 1])
    if is_doorway then found[#found + 1] = walk[index - 3] end
  end
  return found
end

local function stair_heads()
  local found = {}
  for _, flight in ipairs(stairs.below(rescue.landing)) do
    local _, head = stairs.ends(flight)
    if head then table.insert(found, 1, head) end
  end
  return found
end

-- Finds the doorways or stairs that the siege will come through, and allows as long as this landing can be held.
local function survey_siege()
  local source = places.nearest(game.tagged("siege_source"), rescue.landing)
  local walk = source and places.along(rescue.landing, places.flat(source.position), 0.5) or {}
  local siege, is_high = rules.siege, vehicle.kind == "helicopter"
  gaps = is_high and stair_heads() or doorways(walk)
  local arrival = #walk / 2 / (rules.kinds.walker.speed * 1.2)
  local held = siege.hold_seconds + #gaps * (is_high and siege.seconds_per_flight or siege.seconds_per_doorway)
  rescue.seconds = math.min(math.max(arrival + held, 25), 120)
end

-- A landing falls with its roof.
function rescue.find_landing(kind)
  rescue.landing = game.find("landing").position
  vehicle.choose(rescue.landing, kind)
end

function rescue.reset()
  rescue.find_landing()
  survey_siege()
  if vehicle.kind == "helicopter" then
    game.spawn("assets/models/helipad.glb", {position = rescue.landing, tags = "helipad"})
    stairs.point_up_to(rescue.landing, "#6fe3ff", "arrow")
  end
end

function rescue.save()
  return {seconds = rescue.seconds, gaps = gaps, kind = vehicle.kind}
end

function rescue.load(saved)
  rescue.find_landing(saved.kind)
  rescue.seconds, gaps = saved.seconds, {}
  for index, at in ipairs(saved.gaps) do gaps[index] = places.from_data(at) end
end

function rescue.light_flare()
  local landing = rescue.landing
  local flare = game.spawn("assets/models/beacon.glb", {position = landing, colour = "#ff5a4a", tags = "flare"})
  game.spawn(nil, {parent = flare, position = {0, 9, 0}, light = {colour = "#ff6a55", strength = 0.25, reach = 40}})
  game.particles(landing, {colour = "#ff5a4a", glow = 1, count = 60, seconds = 3, speed = 2, velocity = {0, 14, 0}})
  game.sound.play("assets/sounds/flare.ogg")
  for _, at in ipairs(gaps) do
    game.spawn("assets/models/ring.glb", {position = at, colour = "#d9b38c", scale = 1.2, tags = "gap"})
  end
end

-- One burst, at the zombie that is nearest the landing.
function rescue.give_cover()
  local crew = rules.crew
  local zombie = director.nearest(rescue.landing, crew.reach)
  if not zombie then return end
  local at, muzzle = zombie.position + places.UP, vehicle.berth + places.UP * 2
  game.tracer(muzzle, at)
  game.sound.play("assets/sounds/rifle.ogg", {at = muzzle, reach = 120, pitch = 0.8})
  director.harm(at, crew.radius, crew.damage, 8)
end

return rescue
