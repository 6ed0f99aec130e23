-- The ball decides how a level ends: by the cup, or by the floor.

local round = require("round")

function on_collision(other, speed)
  if speed > 1 then game.sound.play("thud", {volume = math.min(speed / 8, 1), pitch = 2}) end
  if other == game.find("floor") then round.lose() end
end

function on_trigger_enter(other)
  if other.name == "cup" then round.win() end
end
