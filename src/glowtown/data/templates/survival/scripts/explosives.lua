-- Thrown charges, and the drums that bring buildings down.

local aim = require("aim")
local director = require("director")
local places = require("places")
local rules = require("rules")

local explosives = {}

local FLIGHT_SECONDS = 0.55
local HAND = vec3(0, 1.1, 0)

-- What is in the air or ticking. These are kept here, and not in timers, so that they end with the level.
local live = {}

function explosives.reset()
  live = {}
end

-- Each fuse is left on its own entity, which the engine saves.
function explosives.save()
  for _, item in ipairs(live) do
    item.entity:set("fuse", {from = item.from, to = item.to, age = item.age, fuse = item.fuse, beep_at = item.beep_at})
  end
end

function explosives.load()
  live = {}
  for index, entity in ipairs(game.tagged("ticking")) do
    local item = entity:get("fuse")
    if item.to then item.from, item.to = places.from_data(item.from), places.from_data(item.to) end
    item.entity = entity
    live[index] = item
  end
end

local function throw(member)
  local from, to = member.position + HAND, aim.landing_of(member) + places.UP * 0.2
  local light = {colour = "#ff3b2a", reach = 7}
  local charge = game.spawn("assets/models/charge.glb", {position = from, scale = 1.5, light = light, tags = "ticking"})
  live[#live + 1] = {entity = charge, from = from, to = to, age = 0, beep_at = FLIGHT_SECONDS}
  live[#live].fuse = FLIGHT_SECONDS + rules.charge.fuse
  member.charges = member.charges - 1
  game.sound.play("assets/sounds/throw.ogg", {at = from})
end

function explosives.handle(member)
  if not member.input.pressed("throw") then return end
  if member.charges > 0 then throw(member) else member.player:send("gained", "No charges") end
end

function explosives.ignite(drum)
  drum.tags = {"ticking"}
  live[#live + 1] = {entity = drum, age = 0, fuse = 0.25}
  game.particles(drum.position + HAND, {colour = "#ff9b30", glow = 1, count = 20, velocity = {0, 5, 0}})
end

local function burst_drum(at)
  local wall = game.city.walls_near(at, 3.5)[1]
  game.blast(at, rules.drum.radius, rules.drum.damage)
  for _, piece in ipairs(wall and wall.floor.walls or {}) do piece:damage(1000) end
end

local function advance(charge)
  local share = math.min(charge.age / FLIGHT_SECONDS, 1)
  charge.entity.position = charge.from:lerp(charge.to, share) + places.UP * (share * (1 - share) * 7)
  if charge.age >= charge.beep_at then
    charge.beep_at = charge.age + 0.3
    game.sound.play("assets/sounds/beep.ogg", {at = charge.to, pitch = 0.7 + charge.age / 4})
    game.noise(charge.to, 14)
  end
end

function explosives.update(dt)
  for index = #live, 1, -1 do
    local item = live[index]
    item.age = item.age + dt
    if item.age >= item.fuse then
      local at = (item.to and item.to - places.UP * 0.2 or places.flat(item.entity.position)) + HAND
      table.remove(live, index).entity:destroy()
      if item.to then game.blast(at, rules.charge.radius, rules.charge.damage) else burst_drum(at) end
    elseif item.to then
      advance(item)
    end
  end
end

function explosives.on_blast(position, radius)
  director.hear(position, radius * 15)
  game.send("shake", {position.x, position.z, radius})
  for _, drum in ipairs(game.near(position, radius * 0.7, "drum")) do explosives.ignite(drum) end
end

-- Rubble sweeps the streets round a building, as well as burying what is in it.
function explosives.on_collapse(building)
  local middle, cell = places.middle(building), game.city.cell_metres
  local radius = math.max(building.width, building.height) * cell / 2 + rules.drum.rubble_reach
  director.harm(middle, radius, 60 * #building.floors, 14)
  game.send("shake", {middle.x, middle.z, radius})
end

return explosives
