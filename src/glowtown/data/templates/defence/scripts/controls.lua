-- Which buttons do what. The words that tell the player are in screen/look.lua.

local rules = require("rules")

local controls = {}

local BINDINGS = {
  click = {"MouseLeft"},
  tap = {"TouchTap"},
  grab = {"MouseRight", "MouseMiddle"},
  build = {"Space", "PadSouth"},
  call = {"Enter", "N", "PadNorth"},
  next_tool = {"E", "PadRightBumper"},
  previous_tool = {"Q", "PadLeftBumper"},
  zoom_in = {"Equal", "PadRightTrigger"},
  zoom_out = {"Minus", "PadLeftTrigger"},
  zoom = {},
  forward = {"W", "ArrowUp", "PadUp"},
  back = {"S", "ArrowDown", "PadDown"},
  left = {"A", "ArrowLeft", "PadLeft"},
  right = {"D", "ArrowRight", "PadRight"},
  pause = {"Escape", "P", "PadStart"},
  away = {"FocusLost"},
}

function controls.bind()
  for action, names in pairs(BINDINGS) do game.input.bind(action, names) end
  for index, tool in ipairs(rules.tools) do game.input.bind(tool, {tostring(index)}) end
end

return controls
