-- The colours and words that the parts of the screen share.

-- client.lua keeps `width`, `height`, `device` and `now` up to date here, since asking the engine each time is slower.
local look = {
  GOLD = "#ffd166",
  BLUE = "#6fe3ff",
  GREEN = "#7dffa8",
  RED = "#ff5a4a",
  WOOD = "#d9b38c",
  GREY = "#aab2c0",
  SHADE = "#0b0e16b8",
}

local BUTTONS = {
  keys = {walk = "<W> <A> <S> <D>", run = "Shift", fire = "Click", throw = "Right click", board = "<E>"},
  gamepad = {walk = "Left stick", run = "LT", fire = "RT", throw = "RB", board = "X"},
  touch = {walk = "Drag on the left", run = "Drag further", fire = "Touch the right", throw = "Charge", board = "Boards"},
}

-- Puts the buttons of the device in use in place of each {action}. A <key> is named as the player's keyboard has it.
function look.with_buttons(text)
  return (text:gsub("{(%a+)}", BUTTONS[look.device]):gsub("<(%u)>", ui.key_label))
end

function look.clock(seconds)
  return ("%d:%02d"):format(seconds // 60, seconds % 60)
end

function look.faded(colour, opacity)
  return ("%s%02x"):format(colour:sub(1, 7), math.floor(math.min(math.max(opacity, 0), 1) * 255))
end

-- As a phone on its side is. Words must keep to the edges, or they hide the player.
function look.is_short()
  return look.height < 520
end

function look.caption(text, anchor, y, size, colour, margin)
  local width = look.width - 2 * (margin or 30)
  ui.hud_text(text, anchor, {y = y, size = size, colour = colour, width = width, backing = look.SHADE})
end

function look.count(people, state)
  local count = 0
  for _, person in ipairs(people) do
    if person.state == state then count = count + 1 end
  end
  return count
end

return look
