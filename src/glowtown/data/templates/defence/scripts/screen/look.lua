-- The colours and words that the parts of the screen share. Those of menus are in game.toml.

local look = {
  GOLD = "#ffc845",
  CREAM = "#fff6e3",
  LILAC = "#cbb8f5",
  RED = "#ff8070",
  GREEN = "#9dffb0",
  PANEL = "#241a45e8",
  RAISED = "#47357ff4",
}

-- A <key> is named as the player's own keyboard has it.
local CONTROLS = {
  keys = {
    "Click: build", "Drag: lay a line", "1 to 6: choose a tool", "Right drag, <W> <A> <S> <D>: look round",
    "Wheel: zoom", "Enter: next wave", "Esc: pause",
  },
  gamepad = {
    "A: build", "Hold A and move: lay a line", "Left stick or D-pad: move", "LB and RB: choose a tool",
    "Right stick: look round", "LT and RT: zoom", "Y: next wave", "Start: pause",
  },
  touch = {
    "Tap a tile: choose it", "Tap it again: build", "Drag on the left: move", "Hold Build and move: lay a line",
    "Drag on the right: look round",
  },
}

function look.controls()
  return (table.concat(CONTROLS[client.input.device], "\n"):gsub("<(%u)>", ui.key_label))
end

function look.picture(name)
  return ("assets/pictures/%s.png"):format(name)
end

-- As a phone on its side is.
function look.is_short()
  return ui.height < 520
end

return look
