-- The board runs from -7 to 7 across, and from 0 to 11 up. `par` is the fewest moves that win.

local pieces = require("pieces")
local stone, wood, plank, gate = pieces.stone, pieces.wood, pieces.plank, pieces.gate
local ball, weight, cup = pieces.ball, pieces.weight, pieces.cup

return {
  {name = "Downhill", par = 2, hint = "Click or tap the wood to knock it out.", build = function()
    ball(-5.3, 9.3)
    stone(-6.5, 8.9, 1.5, 7.3)
    wood("chock", -4.4, 8.6, -4.2, 9.8)
    stone(5, 8, 5, 5.2)
    stone(5, 5.3, 1.6, 4.6)
    wood("bridge", 1.6, 4.4, -0.8, 3.9)
    stone(-0.8, 4.1, -3.2, 3.6)
    wood("lid", -6.4, 2.2, -3.4, 2.2)
    stone(-6.5, 1.8, -6.5, 5)
    stone(-3.2, 3.7, -3.2, 1.8)
    cup(-4.85, 0.3)
  end},

  {name = "Drawbridge", par = 2, hint = "Blue planks turn on their pins.", build = function()
    ball(-5.8, 7.5)
    stone(-6.8, 7.1, -2.2, 5.7)
    wood("chock", -4.95, 6.7, -4.6, 7.9)
    plank(-1.9, 5.55, -0.9, 9.4, 0, -90, 0)
    wood("prop", -0.62, 8.3, 0.6, 8.3)
    wood("landing", 2.2, 4.25, 4, 3.8)
    stone(6.8, 1.8, 6.8, 6)
    stone(4, 3.9, 4.1, 1.8)
    cup(5.4, 0.3)
  end},

  {name = "Switch", par = 3, hint = "Something heavy could press that switch.", build = function()
    ball(5.9, 9.5)
    stone(6.8, 9.1, 3.6, 8.2)
    wood("chock", 5.05, 8.75, 4.75, 9.95)
    gate(3.3, 8, 3.3, 4.6, 68, -5.6, 0.2)
    wood("step", 0, 6.2, -1.4, 5.6)
    weight(-3.4, 9.7)
    wood("shelf", -4.4, 8.7, -2.4, 8.7)
    stone(-2.7, 7.4, -4.5, 6.4)
    wood("plug", -6.55, 3.6, -4.65, 3.6)
    stone(-6.7, 0, -6.7, 8)
    stone(-4.5, 0, -4.5, 6.5)
    cup(-2.9, 2.4)
  end},

  {name = "Catapult", par = 2, hint = "What goes down can send something up.", build = function()
    plank(-6, 1.2, 0, 2.6, 0.5, -30, 0)
    ball(-5.5, 2)
    stone(-6.3, 0, -6.3, 2.4)
    weight(-0.7, 10.1)
    wood("shelf", -1.6, 9.1, 0.2, 9.1)
    wood("slant", -6.6, 6.8, -4.6, 9.8)
    stone(0.7, 0, 0.7, 3.6)
    wood("post", 0.7, 3.6, 0.7, 10.6)
    stone(5.4, 1.4, 6, 6)
    cup(4.1, 0.15)
  end},
}
