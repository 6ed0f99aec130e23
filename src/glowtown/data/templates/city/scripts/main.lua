-- The game's rules. Save this file while the game runs, and it reloads.

function on_start()
  game.player.speed = 5.5
end

function on_tick(dt)
  -- Runs 30 times a second. `dt` is the time since the last one, in seconds.
end
