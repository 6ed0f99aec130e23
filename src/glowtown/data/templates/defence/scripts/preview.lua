-- What shows at a player's cursor: the tile, a ghost of what would be built, and its reach. Friends see it too.

local grid = require("grid")
local rules = require("rules")
local structures = require("structures")
local towers = require("towers")

local preview = {}

local ALLOWED, REFUSED, REACH = "#7dff9a", "#ff4a3a", "#fff6e3"

function preview.hide(builder)
  if builder.preview and builder.preview.exists then builder.preview:destroy() end
  builder.preview = nil
end

local function add_ghost(kind, parent, colour)
  local ghost = structures.spawn_model(kind, {parent = parent})
  for _, part in ipairs({ghost, ghost.children[1]}) do
    part.opacity = 0.7
    part.shadow = false
    part.colour = colour
  end
end

function preview.show(builder, offer)
  preview.hide(builder)
  local tool, there = builder.tool, structures.at(builder.tile)
  local colour = offer.problem and REFUSED or ALLOWED
  local parent = game.spawn(nil, {position = grid.middle(builder.tile), tags = "preview"})
  builder.preview = parent
  game.spawn("assets/models/cursor.glb", {
    parent = parent, position = {0, there and 3.2 or 0.2, 0}, scale = grid.metres() / 6, colour = colour, glow = 1,
    shadow = false,
  })
  if rules[tool].health and not there then add_ghost(tool, parent, offer.problem and REFUSED or "white") end

  local kind, level = tool, offer.level or 1
  if there and there.kind ~= tool and there.kind ~= "wall" then kind, level = there.kind, there.level end
  if rules[kind].attack then
    game.spawn("assets/models/reach.glb", {
      parent = parent, position = {0, 0.5, 0}, scale = towers.reach(kind, level), colour = REACH, glow = 1,
      shadow = false,
    })
  end
  if #game.players > 1 then
    local player = builder.player
    game.spawn(nil, {
      parent = parent, position = {0, 15, 0}, text = player.name, colour = player.colour, scale = 7, billboard = true,
    })
  end
end

return preview
