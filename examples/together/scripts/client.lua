-- This one runs on each player's own machine, for their HUD. It has `client` in place of `game`.

local news, news_until = "", 0

function on_start()
  client.input.bind("flare", {"F", "PadWest"})
end

function on_message(name, data)
  if name == "news" then news, news_until = data, client.time + 4 end
end

function on_ui()
  if client.input.pressed("flare") then client.send("flare") end
  ui.hud_bar(client.shared("health", 0) / 100, "top", {text = client.shared("kills", 0) .. " kills"})
  for place, player in ipairs(client.players) do
    ui.hud_text(player.name, "top_left", {y = place * 28 - 12, colour = player.colour})
  end
  if client.time < news_until then ui.hud_text(news, "top", {y = 48}) end
end
