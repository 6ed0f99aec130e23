-- A horde: board yourself in, and three thousand come to break down the walls.

local health, horde = 100

function on_start()
  game.load_level("town")
end

function on_level()
  local shelter = game.city.buildings[1]
  for _, wall in ipairs(shelter.floors[1].walls) do wall:barricade(120) end
  game.player.position = vec3(shelter.x + shelter.width / 2, 0, shelter.y + shelter.height / 2) * game.city.cell_metres
  horde = game.spawn_horde(3000, {at = {game.player.position + vec3(0, 0, 45)}})
  horde:chase(game.player)
  game.time_of_day = 17.5
end

function on_tick(dt)
  game.time_of_day = game.time_of_day + dt / 40
end

function on_attack(target, damage)
  health = math.max(health - damage / 10, 0)
end

function on_ui()
  ui.hud_bar(health / 100, "top")
end
