-- The title screen, the pause menu, and the two endings.

local look = require("screen.look")
local rules = require("rules")

local menus = {}

local ENDING_DELAY = 2.5 -- to watch it, and so that a last click presses no button
local STARS = {0, 0.5, 0.9} -- the share of the light that each needs

local is_paused, shows_controls, ended_at
local volumes

function menus.set_volumes()
  volumes = volumes or client.stored("volumes", {music = 60, effects = 90})
  for group, volume in pairs(volumes) do client.sound.set_volume(group, volume / 100) end
end

local function volume_slider(label, group)
  local volume = ui.slider(label, volumes[group], 0, 100, {step = 5})
  if volume == volumes[group] then return end
  volumes[group] = volume
  client.store("volumes", volumes)
  menus.set_volumes()
end

local function set_paused(paused)
  is_paused = paused
  shows_controls = false
  client.send("pause", paused)
end

local function draw_title()
  local width = math.min(420, ui.width - 70, (ui.height - 230) * 2)
  ui.image(look.picture("logo"), {width = width, height = width / 2})
  ui.label(("Keep the lantern alight through %d waves."):format(#rules.waves), {colour = look.LILAC})
  local can_continue = client.shared("can_continue")
  if can_continue and ui.button("Continue", {selected = true}) then client.send("continue") end
  if ui.button(can_continue and "New game" or "Play", {selected = not can_continue}) then client.send("play") end
  if ui.button("Quit") then client.quit() end
end

local function draw_controls()
  ui.heading("Controls")
  ui.label(look.controls())
  if ui.button("Back") then shows_controls = false end
end

local function draw_pause()
  ui.heading(client.online and "The game goes on" or "Paused")
  if ui.button("Resume", {selected = true}) then set_paused(false) end
  if ui.button("Controls") then shows_controls = true end
  volume_slider("Music", "music")
  volume_slider("Effects", "effects")
  if #client.players > 1 then
    if ui.button("Leave") then client.quit() end
  elseif ui.button("Save and go to the title") then
    client.send("title")
  end
end

local function draw_ending(match)
  if match.phase == "won" then
    ui.heading("The lantern still burns")
    for index, share in ipairs(STARS) do
      if index > 1 then ui.same_line() end
      ui.image(look.picture(match.light >= share * rules.light and "star" or "no_star"), {width = 56, height = 56})
    end
    ui.label(("%d of %d light is left, and %d foes fell."):format(match.light, rules.light, match.kills))
  else
    ui.heading("The lantern is out", {colour = look.RED})
    ui.label(("You held until wave %d of %d, and %d foes fell."):format(match.wave, #rules.waves, match.kills))
    ui.label("Wall off the short ways in, and build the same tower twice to upgrade it.", {colour = look.LILAC})
  end
  if ui.button("Play again", {selected = true}) then client.send("again") end
  if ui.button("Title screen") then client.send("title") end
end

-- Returns whether the HUD should keep out of the way.
function menus.draw(match)
  local has_ended = match.phase == "won" or match.phase == "lost"
  ended_at = has_ended and (ended_at or client.time) or nil
  if match.phase == "title" or has_ended then
    is_paused = false
    if not has_ended then draw_title() elseif client.time > ended_at + ENDING_DELAY then draw_ending(match) end
    return true
  end
  if client.input.pressed("away") and not client.online then
    set_paused(true)
  elseif client.input.pressed("pause") then
    set_paused(not is_paused)
  end
  if is_paused and shows_controls then draw_controls() elseif is_paused then draw_pause() end
  return is_paused
end

return menus
