-- Input and rays: click or tap to paint whatever is under the pointer.

local COLOURS = {"red", "orange", "yellow", "green", "blue", "purple"}

function on_start()
  for x = -4, 4 do
    for y = 0, 4 do
      game.spawn((x + y) % 2 == 0 and "box" or "sphere", {position = {x * 1.4, y * 1.4 - 1.8, 0}, tags = "target"})
    end
  end
  game.input.bind("paint", {"MouseLeft", "TouchTap"})
end

function on_tick()
  local ray = game.input.pointer
  if ray and game.input.pressed("paint") then
    local hit = game.raycast(ray.origin, ray.direction)
    if hit then
      hit.entity.colour = COLOURS[math.random(#COLOURS)]
      game.sound.play("hit", {at = hit.position})
    end
  end
end
