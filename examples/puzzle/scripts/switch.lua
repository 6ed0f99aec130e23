-- The first thing to land here swings the gate, until it meets its stop.

local pressed

function on_trigger_enter()
  if pressed then return end
  pressed, self.colour = true, "white"
  game.sound.play("jump")
  game.find("gate").joints[1]:motor(-90)
end
