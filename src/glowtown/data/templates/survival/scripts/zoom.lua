-- Eases the camera in when everyone is indoors, and out again in the street.

local view = require("view")

local zoom = {}

local RATE = 2.5

local scale = 1

function zoom.set(wanted)
  scale = wanted
  view.set(scale)
end

function zoom.ease(wanted, dt)
  if math.abs(wanted - scale) > 0.005 then zoom.set(scale + (wanted - scale) * RATE * dt) end
end

return zoom
