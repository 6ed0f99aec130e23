-- Co-op: hold off a horde, alone or with friends. This script runs the world, on the server if there is one.
--   glowtown serve examples/together
--   glowtown play examples/together --join ws://127.0.0.1:7777 --name Ada

local horde

function on_start()
  horde = game.spawn_horde(300, {at = game.player.position + vec3(0, 0, 30)})
end

function on_player_joined(player, is_back)
  if not is_back then player:share("health", 100) end
  horde:chase(game.players)
  game.send("news", player.name .. (is_back and " is back" or " has joined"))
end

function on_player_left(player)
  game.send("news", player.name .. " has left")
end

function on_attack(player, damage)
  player:share("health", math.max(player:shared("health") - damage / 10, 0))
end

function on_deaths(_, positions)
  game.share("kills", game.shared("kills", 0) + #positions)
end

function on_message(name, data, player)
  if name == "flare" then
    game.particles(player.position, {colour = player.colour, velocity = {0, 9, 0}, glow = 1, count = 30})
  end
end
