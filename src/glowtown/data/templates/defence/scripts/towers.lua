-- How towers fight. To add a kind, give it numbers in rules.lua, two models, a picture, and perhaps an attack here.

local gloom = require("gloom")
local grid = require("grid")
local match = require("match")
local rules = require("rules")
local sounds = require("sounds")
local structures = require("structures")

local towers = {}

local IDLE_SECONDS = 0.25 -- between the looks of a tower that has nothing in reach
local MUZZLE = vec3(0, rules.head_height + 2.5, 0)
local ARC_METRES = 14

-- Each takes the tower, its numbers, where it stands, where its prey is, and its damage.
local attacks = {}

function attacks.flare(tower, numbers, place, _, damage)
  gloom.hurt(place, numbers.splash * rules.levels[tower.level].reach, damage)
  game.particles(place + vec3(0, 3, 0), {
    colour = "#ff9a2e", glow = 1.2, count = 14, size = 1.3, growth = 2, seconds = 0.45, speed = 22, gravity = 20,
  })
end

function attacks.shell(tower, numbers, place, prey, damage)
  structures.entity(tower).children[1]:look_at(prey + vec3(0, rules.head_height, 0))
  local name = ("shell %s %d"):format(grid.key(tower), game.ticks)
  game.spawn("sphere", {name = name, position = place + MUZZLE, scale = 1.4, colour = "#ffb03a", glow = 1, shadow = false})
  table.insert(towers.shells, {
    name = name, kind = tower.kind, damage = damage, age = 0, from = {place.x, place.z}, to = {prey.x, prey.z},
  })
end

function attacks.beam(_, numbers, place, prey, damage)
  gloom.hurt(prey, numbers.splash, damage)
  local from, to = place + MUZZLE, prey + vec3(0, 1.5, 0)
  local beam = game.spawn("box", {
    position = from:lerp(to, 0.5), scale = {0.7, 0.7, from:distance(to)}, colour = "#8ffff2", glow = 1, shadow = false,
    tags = "beam",
  })
  beam:look_at(to)
  beam:tween(0.25, {scale = {0.05, 0.05, from:distance(to)}})
  game.after(0.25, function() if beam.exists then beam:destroy() end end)
end

-- Returns whether it has landed.
local function fly(shell, dt)
  local numbers, entity = rules[shell.kind], game.find(shell.name)
  local from, to = vec3(shell.from[1], MUZZLE.y, shell.from[2]), vec3(shell.to[1], 0, shell.to[2])
  shell.age = shell.age + dt
  local share = shell.age / numbers.flight
  if share < 1 then
    entity.position = from:lerp(to, share) + vec3(0, 4 * ARC_METRES * share * (1 - share), 0)
    return false
  end
  entity:destroy()
  gloom.hurt(to, numbers.splash, shell.damage)
  game.particles(to + vec3(0, 1.5, 0), {
    colour = "#ffc845", glow = 1.5, count = 12, size = 2.6, growth = 1.8, seconds = 0.4, speed = 11,
  })
  sounds.play("burst")
  return true
end

function towers.reach(kind, level)
  return rules[kind].reach * rules.levels[level].reach
end

-- Returns the seconds until it may try again.
local function fire(tower)
  local numbers, place = rules[tower.kind], grid.middle(tower)
  local prey = gloom.nearest(numbers.prey, place, towers.reach(tower.kind, tower.level))
  if not prey then return IDLE_SECONDS end
  attacks[numbers.attack](tower, numbers, place, prey, numbers.damage * rules.levels[tower.level].damage)
  sounds.play(tower.kind)
  return numbers.reload
end

function towers.reset(shells)
  towers.shells = shells or {}
  for _, beam in ipairs(game.tagged("beam")) do beam:destroy() end
end

function towers.update(dt)
  for index = #towers.shells, 1, -1 do
    if fly(towers.shells[index], dt) then table.remove(towers.shells, index) end
  end
  if match.state.phase ~= "wave" then return end
  for index, tower in ipairs(structures.towers) do
    -- They begin out of step, so that their work is spread over the ticks.
    tower.wait = (tower.wait or index * dt) - dt
    if tower.wait <= 0 then tower.wait = fire(tower) end
  end
end

return towers
