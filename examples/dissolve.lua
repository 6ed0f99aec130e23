-- A shader of your own, and tweens that drive it. Save art/dissolve.glsl while this runs, and it reloads.

game.sky = "art/dusk.png"
game.camera.place({0, 1.6, 6}, {0, 0.8, 0})
game.spawn("cylinder", {position = {0, -0.1, 0}, scale = {8, 0.2, 8}, colour = "#4a3f6b"})

function on_start()
  for index, shape in ipairs({"box", "sphere", "cylinder"}) do
    local thing = game.spawn(shape, {name = shape, position = {2.2 * index - 4.4, 0.75, 0}, scale = 1.5, colour = "cyan", shader = "art/dissolve.glsl"})
    start(function()
      while true do
        wait(thing:tween(1 + index, {shader_values = {amount = 1}}))
        wait(thing:tween(1 + index, {shader_values = {amount = 0}}))
      end
    end)
  end
end
