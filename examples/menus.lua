-- Menus, levels and saved games: a title screen, and a pause menu that keeps the holes you have made.

function on_start()
  game.input.bind("pause", {"Escape", "PadStart"})
  game.sound.set_volume("master", game.stored("volume", 1))
  game.sound.music("theme")
end

local function settings()
  local volume = ui.slider("Volume", game.sound.volume("master"), 0, 1)
  if volume ~= game.sound.volume("master") then
    game.sound.set_volume("master", volume)
    game.store("volume", volume)
  end
  if ui.button("Quit") then game.quit() end
end

function on_ui()
  if game.level ~= "town" then
    ui.heading("Holes")
    if ui.button("Start game") then game.load_level("town") end
    if ui.button("Continue") and not game.load() then game.load_level("town") end
    settings()
    return
  end
  if game.input.pressed("pause") then game.paused = not game.paused end
  if game.paused then
    ui.heading("Paused")
    if ui.button("Resume") then game.paused = false end
    if ui.button("Save") then game.save() end
    if ui.button("Load") then game.load() end
    settings()
  end
end
