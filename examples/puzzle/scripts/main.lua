-- A physics puzzle: knock out wooden blocks, and get the ball into the cup in few moves.

local levels, pieces = require("levels"), require("pieces")
local round, screens = require("round"), require("screens")

-- `degrees` is the view's height, so an upright phone needs more of it to see the whole board.
local function frame_board()
  local half_height = math.max(7.4, 8.4 * ui.height / ui.width)
  game.camera.place({0, 9, 30}, {0, 5.6, 0}, {degrees = 2 * math.deg(math.atan(half_height / 30))})
end

function on_start()
  game.input.bind("knock", {"MouseLeft", "TouchTap"})
  game.input.bind("retry", "R")
  on_level()
end

function on_level()
  game.physics.gravity = {0, -16, 0} -- brisker than the real thing
  levels[round.number].build()
  frame_board()
end

local function wood_under_pointer()
  local ray = game.input.pointer
  local hit = ray and game.raycast(ray.origin, ray.direction)
  if not hit then return nil end
  if hit.entity:has_tag("wood") then return hit.entity end
  return game.input.device == "touch" and game.near(hit.position, 1.3, "wood")[1] -- a finger needs some slack
end

function on_tick()
  if round.state ~= "title" and game.input.pressed("retry") then return round.begin(round.number) end
  local pointed = round.state == "playing" and wood_under_pointer()
  for _, block in ipairs(game.tagged("wood")) do
    block.colour = block == pointed and game.input.device ~= "touch" and "#ffd27a" or pieces.WOOD
  end
  if pointed and game.input.pressed("knock") then round.knock_out(pointed) end
end

function on_ui()
  frame_board()
  screens[round.state]()
end
