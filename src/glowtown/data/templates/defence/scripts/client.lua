-- Runs on each player's own machine, and draws what the game has shared.

local hud = require("screen.hud")
local menus = require("screen.menus")

local width, height

function on_start()
  menus.set_volumes()
end

function on_message(name)
  if name == "refused" then client.sound.play("assets/sounds/refuse.ogg") end
end

function on_ui()
  local match, me = client.shared("match"), client.shared("me")
  if width ~= ui.width or height ~= ui.height then
    width, height = ui.width, ui.height
    client.send("screen", {width = width, height = height})
  end
  if match and not menus.draw(match) and me then hud.draw(match, me) end
end
