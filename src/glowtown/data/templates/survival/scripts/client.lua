-- Runs on each player's own machine, and draws what the game has shared.

local feedback = require("screen.feedback")
local hud = require("screen.hud")
local lessons = require("screen.lessons")
local menus = require("screen.menus")
local settings = require("screen.settings")

local was_upright

function on_start()
  settings.apply()
end

function on_level()
  feedback.reset()
  menus.reset()
end

function on_message(name, data)
  feedback.hear(name, data)
end

function on_ui()
  local night, me = client.shared("night"), client.shared("me")
  if not night then return end
  if was_upright ~= (ui.height > ui.width) then
    was_upright = ui.height > ui.width
    client.send("upright", was_upright)
  end
  local is_playing = me and night.phase ~= "title" and night.phase ~= "won" and night.phase ~= "lost"
  feedback.update_sounds(is_playing and not client.paused and me)
  if menus.draw(night, is_playing) or not is_playing then return end
  feedback.draw(me)
  hud.draw(night, me)
  lessons.draw(night, me)
end
