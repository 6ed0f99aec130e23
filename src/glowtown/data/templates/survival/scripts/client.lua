-- Runs on each player's own machine, and draws what the game has shared.

local feedback = require("screen.feedback")
local hud = require("screen.hud")
local lessons = require("screen.lessons")
local look = require("screen.look")
local menus = require("screen.menus")
local settings = require("screen.settings")

local NIGHT_SECONDS = 0.1 -- between readings of the night, which is long, and changes slowly

local night, me, is_playing, was_upright, night_read_at

function on_start()
  client.input.bind("away", "FocusLost")
  settings.load()
end

function on_level()
  is_playing = false
  for _, part in ipairs({feedback, hud, lessons, menus}) do part.reset() end
end

function on_message(name, data)
  feedback.hear(name, data)
end

-- Frames come faster than ticks, so what only a tick can change is read once after each.
local function read_game()
  local now = client.time
  local is_running = is_playing and not menus.is_open
  if is_running and now == look.now then return false end
  if not is_running or now >= night_read_at + NIGHT_SECONDS then night, night_read_at = client.shared("night"), now end
  me, look.now, look.device = client.shared("me"), now, client.input.device
  is_playing = night and me and night.phase ~= "title" and night.phase ~= "won" and night.phase ~= "lost"
  return true
end

function on_ui()
  local has_news = read_game()
  if not night then return end
  look.width, look.height = ui.width, ui.height
  if was_upright ~= (look.height > look.width) then
    was_upright = look.height > look.width
    client.send("upright", was_upright)
  end
  if has_news then feedback.update_sounds(is_playing and not client.paused and me) end
  menus.draw(night, is_playing)
  if menus.is_open or not is_playing then return end
  if has_news then hud.update(night, me) end
  hud.draw(night, me)
  lessons.draw(night, me)
  feedback.draw(me)
end
