-- Each player's own settings, which are kept from run to run.

local settings = {}

local DEFAULTS = {music = 60, effects = 90, shake = true, hints = true}

local chosen = {}

function settings.get(name)
  if chosen[name] == nil then return DEFAULTS[name] end
  return chosen[name]
end

local function set_volumes()
  for _, group in ipairs({"music", "effects"}) do client.sound.set_volume(group, settings.get(group) / 100) end
end

function settings.apply()
  chosen = client.stored("settings", {})
  if chosen.quality then client.quality = chosen.quality end
  set_volumes()
end

-- Returns whether the player has finished with them.
function settings.draw()
  ui.heading("Settings")
  chosen.music = ui.slider("Music", settings.get("music"), 0, 100, {step = 5})
  chosen.effects = ui.slider("Effects", settings.get("effects"), 0, 100, {step = 5})
  local quality = ui.dropdown("Picture", client.quality, {"auto", "low", "medium", "high"})
  if quality ~= client.quality then chosen.quality, client.quality = quality, quality end
  chosen.shake = ui.checkbox("Shake the screen", settings.get("shake"))
  chosen.hints = ui.checkbox("Show hints", settings.get("hints"))
  set_volumes()
  local pad_goes_back = client.input.device == "gamepad" and client.input.pressed("throw")
  if ui.button("Back") or client.input.pressed("pause") or pad_goes_back then
    client.store("settings", chosen)
    return true
  end
end

return settings
