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

-- Something bright, which is gone in a moment.
local function flash(model, options, seconds, tween)
  options.glow = 1
  options.shadow = false
  options.tags = "flash"
  local entity = game.spawn(model, options)
  entity:tween(seconds, tween)
  game.after(seconds, function() entity:destroy() end)
end

-- Each takes the tower, its numbers, where it stands, where its prey is, and its damage.
local attacks = {}

function attacks.flare(tower, numbers, place, _, damage)
  local reach = towers.reach(tower.kind, tower.level)
  gloom.hurt(place, numbers.splash * reach / numbers.reach, damage, false)
  flash("assets/models/flare.glb", {position = place + vec3(0, 1.2, 0), scale = 4}, 0.35, {scale = reach, ease = "out"})
end

function attacks.shell(tower, numbers, place, prey, damage)
  structures.entity(tower).children[1]:look_at(prey + vec3(0, rules.head_height, 0))
  local name = ("shell %s %d"):format(grid.key(tower), game.ticks)
  game.spawn("sphere", {
    name = name, position = place + MUZZLE, scale = 1.4, colour = "#ffb03a", glow = 1, shadow = false,
  })
  table.insert(towers.shells, {
    name = name, kind = tower.kind, damage = damage, age = 0, from = {place.x, place.z}, to = {prey.x, prey.z},
  })
end

function attacks.beam(_, numbers, place, prey, damage)
  gloom.hurt(prey, numbers.splash, damage, false)
  local from, to = place + MUZZLE, prey + vec3(0, 1.5, 0)
  local length = from:distance(to)
  local beam = {
    position = from:lerp(to, 0.5), rotation = quat.from_direction(to - from), scale = {0.9, 0.9, length},
    colour = "#8ffff2",
  }
  flash("box", beam, 0.3, {scale = {0.1, 0.1, length}, ease = "in"})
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
  gloom.hurt(to, numbers.splash, shell.damage, true)
  game.particles(to + vec3(0, 1.5, 0), {
    colour = "#ffc845", glow = 1.5, count = 12, size = 4, growth = 1.8, seconds = 0.45, speed = 12,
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
  for _, left_over in ipairs(game.tagged("flash")) do left_over:destroy() end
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
