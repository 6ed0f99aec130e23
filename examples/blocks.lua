-- Textures and a first-person view: the left button builds, the right digs, and the wheel chooses a block.

local SHEET, SOLID = "art/blocks.png", {kind = "static"}
local function block(position, region) game.spawn("box", {position = position, texture = SHEET, region = region, crisp = true, body = SOLID}) end

for cell = 0, 255 do block({cell % 16 - 8, 0, cell // 16 - 8}, {0, 0, 16, 16}) end
local me = game.spawn(nil, {position = {0, 2, 5}, body = {kind = "character", size = {0.6, 1.8, 0.6}}})
local in_hand = game.spawn("box", {parent = game.camera, position = {-0.4, -0.3, 0.7}, scale = 0.16, texture = SHEET, region = {16, 0, 16, 16}, crisp = true})
game.camera.follow(me)
game.camera.mode, game.camera.direction = "first_person", {0, -0.3, -1}
game.input.bind("dig", {"MouseRight", "PadLeftTrigger"})
game.input.bind("jump", {"Space", "PadSouth"})

function on_tick()
  me:walk(game.input.move * 5)
  if game.input.pressed("jump") then me:jump(5.5) end
  in_hand.region = {(in_hand.region[1] + 16 * math.floor(game.input.wheel + 0.5)) % 64, 0, 16, 16}
  local hit = game.raycast(game.camera.position, game.camera.direction, 8, {ignore = me})
  if hit and game.input.pressed("fire") then block(hit.entity.position + hit.normal, in_hand.region) end
  if hit and game.input.pressed("dig") then hit.entity:destroy() end
end
