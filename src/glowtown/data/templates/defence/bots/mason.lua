-- Plays the bundled map well: it closes two of the three bridges, and winds a maze from the third.

local hands = require("hands")

-- Each step is a tool, a tile, and for a line the tile at which it ends.
local PLAN = {
  {"brazier", -9, -1}, {"brazier", -6, 0}, {"mortar", -7, -2},
  {"wall", -9, -5, -9, 5}, {"wall", 0, -7}, {"wall", 0, 6},
  {"wall", -6, -6, -6, 4},
  {"brazier", -9, 1}, {"mortar", -1, -4}, {"prism", -6, -1}, {"mortar", -1, 3},
  {"wall", -11, -6, -11, 4}, {"brazier", -11, -1},
  {"brazier", -9, -1}, {"brazier", -6, 0}, {"brazier", -9, 1}, {"prism", -6, -2}, {"mortar", -7, -2},
  {"brazier", -11, 1}, {"brazier", -9, -1}, {"brazier", -9, 1}, {"prism", -6, -1}, {"brazier", -6, 0},
  {"brazier", -11, -1}, {"brazier", -11, 1}, {"prism", -6, -2}, {"mortar", -1, -4}, {"mortar", -1, 3},
  {"prism", -6, -1}, {"brazier", -11, -1}, {"brazier", -11, 1}, {"mortar", -7, -2}, {"prism", -6, -2},
}

function on_start()
  hands.start()
  for _, step in ipairs(PLAN) do
    local tool, left, top, right, bottom = table.unpack(step)
    for x = left, right or left do
      for y = top, bottom or top do hands.build(tool, x, y) end
    end
  end
  hands.call_the_rest()
end
