-- The game's rules. Save this file while the game runs, and it reloads.

local SPEED = 6
local hero

function on_start()
  game.spawn("box", {position = {0, -0.5, 0}, scale = {24, 1, 24}, colour = "#8fb573", body = {kind = "static"}})
  for level = 0, 2 do
    game.spawn("box", {position = {3, 0.5 + level, -2}, colour = "orange", body = {mass = 5}})
  end
  hero = game.spawn("capsule", {position = {0, 1, 2}, colour = "blue", body = {kind = "character"}})
  game.input.bind("jump", {"Space", "PadSouth", "TouchTap"})
end

function on_tick(dt)
  hero:walk(game.input.move * SPEED)
  if game.input.pressed("jump") then hero:jump(6) end
  if hero.position.y < -20 then hero.position = {0, 5, 0} end
  game.camera.place(hero.position + vec3(0, 7, 13), hero.position)
end
