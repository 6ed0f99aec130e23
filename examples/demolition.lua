-- Waiting: a hook can pause in the middle, so a sequence reads from top to bottom.

local countdown

function on_start()
  game.load_level("town")
end

function on_level()
  local walls = game.city.buildings[1].floors[1].walls
  game.camera.place(walls[1].position + vec3(-16, 16, 34), walls[1].position + vec3(6, 0, 4))
  for count = 3, 1, -1 do
    countdown = count
    game.sound.play("click")
    wait(1)
  end
  countdown = nil
  for _, wall in ipairs(walls) do
    if wall.health > 0 then
      game.blast(wall.position, 2.5, 500)
      wait(0.15)
    end
  end
end

function on_ui()
  if countdown then ui.hud_text(tostring(countdown), "centre", {size = 96}) end
end
