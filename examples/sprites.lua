-- Pixel art from one sheet: run with A and D, jump with Space, and take the coins.

local function sprite(frame, x, y, options)
  options.position, options.region = {x, y, 0}, {16 * frame, 0, 16, 16}
  options.texture, options.crisp, options.glow = "art/sprites.png", true, 1
  return game.spawn("quad", options)
end

for x = -20, 20 do sprite(7, x, 0, {body = {kind = "static", size = {1, 1, 1}}}) end
for step = 0, 11 do
  local x, y = step - 5 + step // 3, 2 + step // 3 % 3 * 1.5
  sprite(7, x, y, {body = {kind = "static", size = {1, 1, 1}}})
  sprite(3, x, y + 1.1, {tags = "coin"})
end
local fox = sprite(0, -8, 1, {name = "fox", body = {kind = "character", size = {0.6, 1, 0.6}}})
local score = game.spawn(nil, {parent = fox, position = {0, 0.9, 0.1}, scale = 0.45, colour = "#2b2140"})
game.sky = "#5aa9e6"
game.input.bind("jump", {"Space", "PadSouth", "TouchTap"})

function on_tick()
  local way = game.input.move.x
  fox:walk({way * 5, 0, 0})
  if game.input.pressed("jump") then fox:jump(7) end
  if way ~= 0 then fox.tiling = {way < 0 and -1 or 1, 1} end
  fox.region = {way == 0 and 0 or 16 + game.ticks // 4 % 2 * 16, 0, 16, 16}
  for _, coin in ipairs(game.near(fox.position, 0.8, "coin")) do coin:destroy() end
  for _, coin in ipairs(game.tagged("coin")) do coin.region = {48 + game.ticks // 4 % 4 * 16, 0, 16, 16} end
  if fox.position.y < -9 then fox.position = {-8, 9, 0} end
  score.text = #game.tagged("coin") .. " to go"
  game.camera.place({fox.position.x, 4.4, 20}, {fox.position.x, 4.4, 0}, {degrees = 27})
end
