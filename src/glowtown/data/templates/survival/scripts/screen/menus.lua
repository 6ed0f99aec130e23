-- The title screen, the pause menu, and the two endings.

local controls = require("screen.controls")
local look = require("screen.look")
local rules = require("rules")
local settings = require("screen.settings")

-- `is_open` says whether a menu has the screen.
local menus = {}

local ENDING_DELAY = 1.2 -- so that a last shot doesn't press a button
local LOGO_SHAPE = 0.53 -- its height, as a share of its width

-- `page` is the settings or the controls, and `pending` is a message that waits for the player to confirm it.
local is_paused, page, pending, ended_at, records

-- Read once, since the title asks in every frame.
local function best_nights()
  records = records or client.stored("best", {})
  return records
end

function menus.reset()
  is_paused, pending, ended_at = false, nil, nil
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

local function describe(kept)
  return ("%s, %s in"):format(kept.title or "Your town", look.clock(kept.seconds))
end

-- Only one night is kept, so beginning another asks first.
local function begin_anew(night, message, level)
  if night.kept then pending = {message, level} else client.send(message, level) end
end

local function wants_back()
  return client.input.pressed("pause") or (look.device == "gamepad" and client.input.pressed("throw"))
end

-- The safe answer comes first, where the focus starts.
local function draw_question(night, is_playing)
  ui.heading(is_playing and "Start again?" or "Start a new night?")
  ui.label(is_playing and "This night will be lost." or "Your saved night will be lost:")
  if night.kept and not is_playing then ui.label(describe(night.kept), {colour = look.GREY}) end
  ui.spacing(0)
  local keeps = ui.button("No, keep it", {selected = true}) or wants_back()
  local starts = ui.button("Yes, start afresh")
  if starts then client.send(table.unpack(pending)) end
  if keeps or starts then pending = nil end
end

local function offer_pages()
  if ui.button("Controls") then page = controls end
  ui.same_line()
  if ui.button("Settings") then page = settings end
end

local function draw_night_picker(night)
  local number, count = level_number(), #rules.levels
  local place = number > 0 and ("Night %d of %d: "):format(number, count) or ""
  if ui.button("<") then client.send("show", rules.levels[number > 1 and number - 1 or count]) end
  ui.same_line()
  ui.label(place .. (night.title or "Your town"))
  ui.same_line()
  if ui.button(">") then client.send("show", rules.levels[number % count + 1]) end
end

local function names_of_players()
  local names = {}
  for index, player in ipairs(client.players) do names[index] = player.name end
  return table.concat(names, ", ")
end

-- The lines under the logo.
local function title_notes(night)
  local best, notes = best_nights()[client.level], {}
  if client.online then notes[#notes + 1] = {"Here: " .. names_of_players(), look.GREEN} end
  if night.kept then notes[#notes + 1] = {"Saved: " .. describe(night.kept), look.GOLD} end
  if best then notes[#notes + 1] = {("Your best: %d rescued, in %s"):format(best.saved, look.clock(best.seconds))} end
  if #notes == 0 then notes[1] = {"Find the survivors. Get out by dawn."} end
  return notes
end

local function draw_title(night)
  local notes = title_notes(night)
  local width = math.min(380, look.width - 60, (look.height - 252 - 30 * #notes) / LOGO_SHAPE)
  ui.image("assets/pictures/logo.png", {width = width, height = width * LOGO_SHAPE})
  for _, note in ipairs(notes) do ui.label(note[1], {colour = note[2] or look.GREY}) end
  if night.kept then
    if ui.button("Resume", {selected = true}) then client.send("resume") end
    ui.same_line()
  end
  if ui.button("Play", {selected = not night.kept}) then begin_anew(night, "play") end
  draw_night_picker(night)
  offer_pages()
  ui.same_line()
  if ui.button("Quit") then client.quit() end
end

local function draw_pause()
  ui.heading(client.online and "The night goes on" or "Paused")
  if ui.button("Resume", {selected = true}) then set_paused(false) end
  offer_pages()
  if #client.players > 1 then
    if ui.button("Leave") then client.quit() end
  else
    if ui.button("Start again") then pending = {"start", client.level} end
    if ui.button("Save and leave") then client.send("leave") end
  end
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
  if next_level and ui.button("Next night", {selected = true}) then begin_anew(night, "start", next_level) end
  if ui.button(has_won and "Play again" or "Try again", {selected = not next_level}) then
    begin_anew(night, "start", client.level)
  end
  if ui.button("Title screen") then client.send("show", client.level) end
end

local function note_ending(night)
  ended_at = look.now
  local took_part = client.shared("me") ~= nil
  if night.phase == "won" and took_part then keep_best(look.count(night.survivors, "saved"), night.seconds) end
end

-- A server's night goes on regardless, so there the menu would only be in the way.
local function obey_pause_buttons()
  local input = client.input
  if input.pressed("pause") then
    set_paused(not is_paused)
  elseif input.pressed("away") and not client.online then
    set_paused(true)
  end
end

function menus.draw(night, is_playing)
  local has_ended = night.phase == "won" or night.phase == "lost"
  if has_ended and not ended_at then note_ending(night) end
  if has_ended and client.input.pressed("retry") then begin_anew(night, "start", client.level) end
  if is_playing and not is_paused then pending = nil end -- a friend has begun the night meanwhile
  if is_playing and not (page or pending) then obey_pause_buttons() end
  menus.is_open = not is_playing or is_paused or page ~= nil
  if not menus.is_open then return end
  if has_ended and look.now < ended_at + ENDING_DELAY * (night.phase == "won" and 3 or 1) then return end

  local whole = {width = look.width, height = look.height, colour = "#05070dd0"}
  ui.hud_image("assets/pictures/vignette.png", "centre", whole)
  if page then
    page.draw()
    if ui.button("Back") or wants_back() then page = nil end
  elseif pending then
    draw_question(night, is_playing)
  elseif has_ended then
    draw_ending(night)
  elseif is_playing then
    draw_pause()
  else
    draw_title(night)
  end
end

return menus
