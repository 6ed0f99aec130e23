-- The game's rules. Save this file while the game runs, and it reloads.
-- The floor, the crates and the hero are in level.json: change them with `glowtown edit`.

local SPEED = 6

function on_start()
  game.input.bind("jump", {"Space", "PadSouth", "TouchTap"})
  if game.find("hero") then game.player.enabled = false end -- a level with a map has a player of its own
end

function on_tick(dt)
  local hero = game.find("hero")
  if not hero then return end
  hero:walk(game.input.move * SPEED)
  if game.input.pressed("jump") then hero:jump(6) end
  if hero.position.y < -20 then hero.position = {0, 5, 0} end
  game.camera.place(hero.position + vec3(0, 7, 13), hero.position)
end
