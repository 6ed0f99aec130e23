-- Physics and a tool window: drop crates, and change one while it runs.

local crate

local function drop(height)
  local place = {math.random() * 2 - 1, height, math.random() * 2 - 1}
  return game.spawn("box", {position = place, colour = "orange", tags = "crate", body = {mass = 10}})
end

function on_start()
  game.spawn("box", {position = {0, -0.5, 0}, scale = {20, 1, 20}, colour = "grey", body = {kind = "static"}})
  for height = 1, 20 do crate = drop(height * 1.2) end
  crate.colour = "red"
end

function on_ui()
  ui.rollout("Red crate", 16, 16, 280, 220)
  if ui.collapse("physics", true) then
    crate.mass = ui.slider("mass", crate.mass, 1, 100)
    if ui.button("Kick it") then crate:push({0, 100, 0}) end
  end
  if ui.button("Drop another") then drop(10) end
  ui.end_rollout()
end
