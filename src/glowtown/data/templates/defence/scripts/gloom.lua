-- The foes: one horde for each kind. The engine moves them, and no script ever goes through them one by one.

local grid = require("grid")
local match = require("match")
local rules = require("rules")
local town = require("town")

local gloom = {}

local LANTERN_REACH = 7.5

-- By the kind's name. `counts` lets a tower pass over a kind of which there are none.
local hordes, counts = {}, {}

-- Takes up the level's hordes, as after a load, or makes them.
function gloom.reset()
  for index, foe in ipairs(rules.foes) do
    local horde = game.hordes[index] or game.spawn_horde(0, {at = town.gates})
    horde.model = ("assets/models/%s.glb"):format(foe.name)
    horde.swarms = true
    horde:chase(town.lantern)
    hordes[foe.name] = horde
  end
  gloom.count()
end

function gloom.set_strength(strength)
  for _, foe in ipairs(rules.foes) do
    game.define_kind(foe.name, {
      speed = foe.speed,
      health = foe.health * strength,
      damage = foe.damage * strength,
      wall_damage = foe.damage,
      size = foe.size,
    })
  end
end

function gloom.spawn(name, count, gate)
  hordes[name]:spawn(count, {at = gate, spread = 4, kind = name})
  counts[name] = counts[name] + count
end

function gloom.count()
  local total = 0
  for name, horde in pairs(hordes) do
    counts[name] = horde.count
    total = total + counts[name]
  end
  return total
end

function gloom.clear()
  for _, horde in pairs(hordes) do horde:clear() end
end

-- Where the nearest one is, of the first of these kinds that has any in reach.
function gloom.nearest(names, position, reach)
  for _, name in ipairs(names) do
    local agent = counts[name] > 0 and hordes[name]:nearest(position, reach)
    if agent then return agent.position end
  end
end

function gloom.is_on(tile)
  for name, horde in pairs(hordes) do
    if counts[name] > 0 and horde:count_near(grid.middle(tile), grid.metres() * 0.7) > 0 then return true end
  end
  return false
end

function gloom.hurt(position, radius, damage, stagger)
  local state = match.state
  for _, foe in ipairs(rules.foes) do
    local killed = counts[foe.name] > 0 and hordes[foe.name]:damage(position, radius, damage, {stagger = stagger}) or 0
    state.kills = state.kills + killed
    state.gold = state.gold + killed * foe.worth * state.bounty
  end
end

-- Those who reach the lantern burn up in it. Returns how much light they took with them.
function gloom.burn_arrivals()
  local dimmed = 0
  for _, foe in ipairs(rules.foes) do
    local arrived = counts[foe.name] > 0 and hordes[foe.name]:damage(town.lantern, LANTERN_REACH, 1e9) or 0
    dimmed = dimmed + arrived * foe.dims
  end
  return dimmed
end

return gloom
