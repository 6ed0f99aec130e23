-- The list of controls, for the device in use.

local look = require("screen.look")

local controls = {}

local ROWS = {
  {"Walk", "{walk}"},
  {"Run", "{run}"},
  {"Aim and shoot", "{fire}", gamepad = "Right stick, and {fire}"},
  {"Throw a charge", "{throw}", keys = "{throw}, or <Q>", touch = "Tap {throw}"},
  {"Board up a way in", "{board}", touch = "Tap {board}"},
  {"Pull boards off", "Hold {board}"},
}

function controls.draw()
  ui.heading("Controls")
  for _, row in ipairs(ROWS) do
    ui.label(("%s:  %s"):format(row[1], look.with_buttons(row[look.device] or row[2])))
  end
  ui.spacing(0)
end

return controls
