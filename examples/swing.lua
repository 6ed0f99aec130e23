-- Joints: a chain of hinges swings a heavy ball into a tower.

function on_start()
  game.spawn("box", {position = {0, -0.5, 0}, scale = {24, 1, 12}, colour = "grey", body = {kind = "static"}})
  for level = 0, 4 do
    game.spawn("box", {position = {1.5, 0.5 + level, 0}, colour = "cyan", tags = "block", body = {mass = 2}})
  end

  local last -- the first link hangs from the world itself
  for step = 1, 3 do
    local link = game.spawn("box", {position = {0.75 - 1.5 * step, 7, 0}, scale = {1.5, 0.2, 0.2}, body = {mass = 20}})
    link:hinge(last, {at = {1.5 - 1.5 * step, 7, 0}, axis = {0, 0, 1}})
    last = link
  end
  game.spawn("sphere", {position = {-5.2, 7, 0}, scale = 1.5, colour = "red", body = {mass = 40}}):weld(last)
  game.camera.place({2, 6, 15}, {0, 3, 0})
end
