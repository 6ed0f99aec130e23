-- A project with a prefab, an entity script and a HUD: collect the coins.

local COINS = 8

function on_start()
  for step = 1, COINS do
    game.spawn("coin", {position = game.player.position + game.player.aim * (4 * step) + vec3(0, 1, 0)})
  end
end

function on_ui()
  local left = #game.tagged("coin")
  ui.hud_text(left > 0 and (COINS - left) .. " of " .. COINS .. " coins" or "You found them all!", "top", {size = 32})
end
