-- What each tool may do to a tile, what that costs, and doing it.

local grid = require("grid")
local gloom = require("gloom")
local match = require("match")
local routes = require("routes")
local rules = require("rules")
local sounds = require("sounds")
local structures = require("structures")
local town = require("town")

local tools = {}

local function refund(structure)
  return math.floor(structure.paid * (match.state.phase == "wave" and rules.refund_in_a_wave or 1))
end

local function offer_to_sell(there)
  if not there then return {problem = "Only walls and towers can be sold"} end
  return {verb = "Sell", cost = -refund(there)}
end

local function offer_of_road(tile, ground, there)
  if there or ground.building then return {problem = "Something stands here"} end
  if not (ground.ground or ground.park or ground.water) then return {problem = "This is a road already"} end
  if not grid.is_by_road(tile, false) then return {problem = "A road must join another road"} end
  if ground.water then return {verb = "Bridge", cost = rules.road.bridge_cost} end
  return {verb = "Build", cost = rules.road.cost}
end

local function offer_to_upgrade(tower)
  local level = rules.levels[tower.level + 1]
  if not level then return {problem = "This tower is at its best", level = tower.level} end
  return {verb = "Upgrade", cost = math.floor(rules[tower.kind].cost * level.cost), level = tower.level + 1}
end

-- A tower may take a wall's place. A wall may overlap a house or a bank, so that any gap can be closed.
local function offer_to_build(kind, tile, ground, there)
  local is_tower = rules[kind].attack
  local has_land = ground.ground or ground.park or ground.road
  local replaces_wall = is_tower and there and there.kind == "wall"
  if there and not replaces_wall then return {problem = ("A %s stands here"):format(there.kind)} end
  if ground.building and (is_tower or not has_land) then return {problem = "A building stands here"} end
  if ground.water and (is_tower or not has_land) then return {problem = "Bridge the water with a road first"} end
  if is_tower and not grid.is_by_road(tile, true) then return {problem = "A tower needs a road beside it"} end
  if not there and gloom.is_on(tile) then return {problem = "The Gloom is in the way"} end
  return {verb = "Build", cost = rules[kind].cost - (there and refund(there) or 0)}
end

local function offer_whatever_the_cost(tool, tile)
  local ground, there = grid.ground(tile), structures.at(tile)
  if tool == "sell" then return offer_to_sell(there) end
  if ground.outside then return {problem = "This is outside the town"} end
  if tool == "road" then return offer_of_road(tile, ground, there) end
  if town.is_kept_clear(grid.middle(tile)) then return {problem = "This is too near the lantern or a gate"} end
  if there and there.kind == tool and rules[tool].attack then return offer_to_upgrade(there) end
  return offer_to_build(tool, tile, ground, there)
end

-- It has a `verb` and a `cost`, or a `problem`, or all three if only gold is lacking.
function tools.offer(tool, tile)
  local offer = offer_whatever_the_cost(tool, tile)
  if offer.cost and offer.cost > match.state.gold then offer.problem = ("You need %d gold"):format(offer.cost) end
  return offer
end

-- Returns whether it could.
function tools.use(tool, tile)
  local offer, there = tools.offer(tool, tile), structures.at(tile)
  if offer.problem then return false end
  match.state.gold = match.state.gold - offer.cost
  if offer.verb == "Upgrade" then
    structures.upgrade(there, offer.cost)
  elseif tool == "road" then
    grid.paint("road", tile)
    grid.clear(tile)
    routes.note_change()
  else
    if there then structures.remove(there) end
    if tool ~= "sell" then structures.add(tool, tile, rules[tool].cost) end
  end
  sounds.play(tool == "sell" and "sell" or "build")
  game.particles(grid.middle(tile) + vec3(0, 1, 0), {
    colour = "#f3e8cfb0", count = 10, size = 2, growth = 2, seconds = 0.5, speed = 5, extent = {6, 1, 6},
  })
  return true
end

return tools
