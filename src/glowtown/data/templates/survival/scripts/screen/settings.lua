-- Each player's own settings, which are kept from run to run.

local settings = {}

local DEFAULTS = {music = 60, effects = 90, quality = "auto", shake = true, hints = true}

local chosen = {}

function settings.get(name)
  if chosen[name] == nil then return DEFAULTS[name] end
  return chosen[name]
end

local function apply()
  client.quality = settings.get("quality")
  for _, group in ipairs({"music", "effects"}) do client.sound.set_volume(group, settings.get(group) / 100) end
end

function settings.load()
  chosen = client.stored("settings", {})
  apply()
end

-- Each is kept as it changes, since a page may be closed at any moment.
local function choose(name, value)
  if value == settings.get(name) then return end
  chosen[name] = value
  client.store("settings", chosen)
  apply()
end

function settings.draw()
  ui.heading("Settings")
  choose("music", ui.slider("Music", settings.get("music"), 0, 100, {step = 5}))
  choose("effects", ui.slider("Effects", settings.get("effects"), 0, 100, {step = 5}))
  choose("quality", ui.dropdown("Picture", settings.get("quality"), {"auto", "low", "medium", "high"}))
  choose("shake", ui.checkbox("Shake the screen", settings.get("shake")))
  choose("hints", ui.checkbox("Show hints", settings.get("hints")))
end

return settings
