-- Plays the bundled map well: it closes two of the three bridges, and winds a maze from the third.

local hands = require("hands")

-- Each step is a tool, a tile, and for a line the tile at which it ends.
local PLAN = {
  {"wall", -11, -6, -11, 3}, {"wall", -8, -4, -8, 5}, {"wall", 0, -7}, {"wall", 0, 6},
  {"brazier", -11, 1}, {"brazier", -8, 1}, {"mortar", -11, -2}, {"brazier", -11, 0}, {"brazier", -8, -1},
  {"road", -10, 1, -10, 2}, {"brazier", -11, 3}, {"prism", -8, 0}, {"brazier", -11, 3},
  {"wall", -5, -6, -5, 3}, {"brazier", -11, 1}, {"brazier", -8, 1}, {"prism", -11, -1}, {"brazier", -11, 3},
  {"prism", -8, 0}, {"brazier", -11, 2}, {"brazier", -11, 2}, {"mortar", -11, -2}, {"brazier", -11, 2},
  {"prism", -11, -1}, {"brazier", -11, 1}, {"brazier", -8, -1}, {"prism", -8, 0}, {"brazier", -8, 1},
  {"prism", -11, -1}, {"brazier", -8, -1}, {"brazier", -11, 0}, {"brazier", -11, 0}, {"mortar", -11, -2},
  {"brazier", -8, -2}, {"brazier", -8, -2}, {"brazier", -8, -2}, {"prism", -5, 0}, {"prism", -5, 0}, {"prism", -5, 0},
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
