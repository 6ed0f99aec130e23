-- Textures and a first-person view: the left button builds, the right digs, and the wheel chooses a block.

local function block(tile, options)
  options.texture, options.crisp, options.region = "art/blocks.png", true, {16 * tile, 0, 16, 16}
  return game.spawn("box", options)
end

for cell = 0, 255 do block(0, {position = {cell % 16 - 8, 0, cell // 16 - 8}, body = {kind = "static"}}) end
local me = game.spawn(nil, {position = {0, 2, 5}, body = {kind = "character", size = {0.6, 1.8, 0.6}}})
local tile, in_hand = 1, block(1, {parent = game.camera, position = {-0.4, -0.3, 0.7}, scale = 0.16, shadow = false})
game.camera.follow(me)
game.camera.mode, game.camera.direction = "first_person", {0, -0.3, -1}
game.input.bind("dig", {"MouseRight", "PadLeftTrigger"})
game.input.bind("jump", {"Space", "PadSouth"})

function on_tick()
  me:walk(game.input.move * 5)
  if game.input.pressed("jump") then me:jump(5.5) end
  tile = (tile + game.input.wheel) % 4
  in_hand.region = {tile // 1 * 16, 0, 16, 16}
  local hit = game.raycast(game.camera.position, game.camera.direction, 8, {ignore = me})
  if hit and game.input.pressed("fire") then block(tile // 1, {position = hit.entity.position + hit.normal, body = {kind = "static"}}) end
  if hit and game.input.pressed("dig") then hit.entity:destroy() end
end
