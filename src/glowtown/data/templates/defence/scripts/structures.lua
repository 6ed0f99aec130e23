-- The walls and towers that stand. Each is an entity, named by its tile, with a static body that the Gloom goes round.

local grid = require("grid")
local routes = require("routes")
local rules = require("rules")
local sounds = require("sounds")

-- `all` has, by its tile's key, each one's kind, x, y, level, health and what was paid for it.
local structures = {}

local SIDES = {east = {1, 0}, south = {0, 1}, west = {-1, 0}, north = {0, -1}}
local MODEL_METRES = 6

function structures.reset(saved)
  structures.all = saved or {}
  structures.towers = {}
  for _, structure in pairs(structures.all) do
    if rules[structure.kind].attack then table.insert(structures.towers, structure) end
  end
end

function structures.at(tile)
  return structures.all[grid.key(tile)]
end

function structures.entity(structure)
  return game.find(grid.key(structure))
end

-- A wall or a tower to look at, with no body.
function structures.spawn_model(kind, options)
  options.scale = grid.metres() / MODEL_METRES
  local entity = game.spawn(("assets/models/%s.glb"):format(kind), options)
  if rules[kind].attack then
    entity.hidden_parts = {"level_2", "level_3"}
    game.spawn(("assets/models/%s_head.glb"):format(kind), {parent = entity, position = {0, rules.head_height, 0}})
  end
  return entity
end

-- A wall has no battlement on a side where it meets another.
local function join_up(tile)
  local structure, hidden = structures.at(tile), {}
  if not structure or structure.kind ~= "wall" then return end
  for side, step in pairs(SIDES) do
    if structures.at(grid.beside(tile, step[1], step[2])) then hidden[#hidden + 1] = side end
  end
  structures.entity(structure).hidden_parts = hidden
end

local function note_change(tile)
  structures.reset(structures.all)
  join_up(tile)
  for _, step in pairs(SIDES) do join_up(grid.beside(tile, step[1], step[2])) end
  routes.note_change()
end

function structures.add(kind, tile, paid)
  structures.all[grid.key(tile)] = {
    kind = kind, x = tile.x, y = tile.y, level = 1, health = rules[kind].health, paid = paid,
  }
  grid.clear(tile)
  structures.spawn_model(kind, {
    name = grid.key(tile),
    tags = {"structure", kind},
    position = grid.middle(tile),
    body = {kind = "static", shape = "box", size = {MODEL_METRES, 8, MODEL_METRES}},
  })
  note_change(tile)
end

function structures.upgrade(tower, paid)
  tower.level = tower.level + 1
  tower.paid = tower.paid + paid
  local entity = structures.entity(tower)
  entity.hidden_parts = tower.level == 2 and {"level_3"} or {}
  entity.children[1]:tween(0.4, {scale = 0.88 + 0.12 * tower.level, ease = "back"})
end

function structures.remove(structure)
  structures.entity(structure):destroy()
  structures.all[grid.key(structure)] = nil
  note_change(structure)
end

function structures.hurt(entity, damage)
  local structure = structures.all[entity.name]
  if not structure then return end
  structure.health = structure.health - damage
  local share = math.max(structure.health, 0) / rules[structure.kind].health
  entity.colour = {0.75 + 0.25 * share, 0.3 + 0.7 * share, 0.3 + 0.7 * share}
  if share > 0 then return end
  game.particles(entity.position + vec3(0, 2, 0), {
    kind = "chip", colour = "#d9c7a3", count = 40, size = 0.9, speed = 8, seconds = 1.6, extent = {5, 2, 5},
  })
  game.playtest.mark("broken", entity.position)
  sounds.play("crumble")
  structures.remove(structure)
end

function structures.mend_all()
  for _, structure in pairs(structures.all) do
    structure.health = rules[structure.kind].health
    structures.entity(structure).colour = "white"
  end
end

return structures
