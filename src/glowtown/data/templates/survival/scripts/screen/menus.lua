-- The title screen, the pause menu, and the two endings.

local look = require("screen.look")
local rules = require("rules")
local settings = require("screen.settings")

local menus = {}

local ENDING_DELAY = 1.2 -- so that a last shot doesn't press a button

local is_paused, in_settings, ended_at, records

-- Read once, since the title asks in every frame.
local function best_nights()
  records = records or client.stored("best", {})
  return records
end

function menus.reset()
  is_paused, ended_at = false, nil
end

local function level_number()
  for number, name in ipairs(rules.levels) do
    if name == client.level then return number end
  end
  return 0
end

local function set_paused(paused)
  is_paused = paused
  client.send("pause", paused)
end

local function draw_title(night)
  local width = math.min(380, ui.width - 60, ui.height - 240)
  ui.image("assets/pictures/logo.png", {width = width, height = width * 0.53})
  ui.label(("Find the survivors. Reach the %s by dawn."):format(night.vehicle), {colour = look.GREY})
  if ui.button("Play", {selected = true}) then client.send("play") end
  local number = level_number()
  local place = number > 0 and ("Night %d of %d: "):format(number, #rules.levels) or ""
  if ui.button(place .. (night.title or "Your town") .. "   >") then
    client.send("show", rules.levels[number % #rules.levels + 1])
  end
  local best = best_nights()[client.level]
  if best then ui.label(("Your best: %d saved, in %s"):format(best.saved, look.clock(best.seconds))) end
  if ui.button("Settings") then in_settings = true end
  ui.same_line()
  if ui.button("Quit") then client.quit() end
end

local function draw_pause()
  local is_alone = #client.players == 1
  ui.heading(client.online and "The night goes on" or "Paused")
  if ui.button("Resume", {selected = true}) then set_paused(false) end
  if is_alone and ui.button("Start again") then client.send("start", client.level) end
  if ui.button("Settings") then in_settings = true end
  if ui.button(is_alone and "Title screen" or "Leave") then
    if is_alone then client.send("show", client.level) else client.quit() end
  end
  if client.input.device == "touch" then return end
  ui.label(look.with_buttons("{fire}: shoot    {throw}: charge    {board}: boards"), {colour = look.GREY})
end

local function keep_best(saved, seconds)
  local best = best_nights()[client.level]
  if best and (best.saved > saved or (best.saved == saved and best.seconds <= seconds)) then return end
  records[client.level] = {saved = saved, seconds = seconds}
  client.store("best", records)
end

local function draw_ending(night)
  local has_won, saved = night.phase == "won", look.count(night.survivors, "saved")
  local next_level = has_won and rules.levels[level_number() + 1]
  ui.heading(has_won and "You made it" or night.reason, {colour = has_won and look.GOLD or look.RED})
  if has_won then ui.label(("%d of %d survivors saved"):format(saved, #night.survivors)) end
  ui.label(("%s on the streets, and %d zombies down"):format(look.clock(night.seconds), night.kills))
  if next_level and ui.button("Next night", {selected = true}) then client.send("start", next_level) end
  if ui.button(has_won and "Play again" or "Try again", {selected = not next_level}) then
    client.send("start", client.level)
  end
  if ui.button("Title screen") then client.send("show", client.level) end
end

-- Returns whether a menu is on show.
function menus.draw(night, is_playing)
  local has_ended = night.phase == "won" or night.phase == "lost"
  if has_ended and not ended_at then
    ended_at = client.time
    local took_part = client.shared("me") ~= nil
    if night.phase == "won" and took_part then keep_best(look.count(night.survivors, "saved"), night.seconds) end
  end
  if has_ended and client.input.pressed("retry") then client.send("start", client.level) end
  if has_ended and client.time < ended_at + ENDING_DELAY * (night.phase == "won" and 3 or 1) then return true end
  if is_playing and not in_settings and client.input.pressed("pause") then set_paused(not is_paused) end
  if is_playing and not is_paused and not in_settings then return false end

  ui.hud_image("assets/pictures/vignette.png", "centre", {width = ui.width, height = ui.height, colour = "#05070dd0"})
  if in_settings then
    in_settings = not settings.draw()
  elseif has_ended then
    draw_ending(night)
  elseif is_playing then
    draw_pause()
  else
    draw_title(night)
  end
  return true
end

return menus
