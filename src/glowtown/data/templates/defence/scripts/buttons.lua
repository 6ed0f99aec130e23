-- Where the HUD's buttons are. The client script draws them there, and builders.lua finds which one is pointed at.

local rules = require("rules")

local buttons = {}

local GAP = 4

-- By name: the left, top, width and height of each tool's card, and of "call", which brings on the next wave.
function buttons.lay_out(screen)
  local side = math.min(screen.height < 520 and 56 or 76, (screen.width - 12) / #rules.tools - GAP) // 1
  local left = (screen.width - #rules.tools * (side + GAP) + GAP) // 2
  local top = screen.height - side - 20
  local all = {}
  for index, tool in ipairs(rules.tools) do
    all[tool] = {left = left + (index - 1) * (side + GAP), top = top, width = side, height = side + 12}
  end
  -- On a narrow screen, it goes under the purse.
  local is_narrow = screen.width < 560
  local call_left = math.max(screen.width // 2 - 120, is_narrow and 0 or 258)
  all.call = {left = call_left, top = is_narrow and 54 or 8, width = 240, height = 40}
  return all
end

function buttons.at(all, x, y)
  for name, button in pairs(all) do
    local across, down = x - button.left + GAP / 2, y - button.top + GAP / 2
    if across >= 0 and across < button.width + GAP and down >= 0 and down < button.height + 2 * GAP then return name end
  end
end

return buttons
