-- Runs from goal to goal, shoots straight, and keeps its distance. It breaks in only where there is no door.

on_tick = require("built_in_bot").playing({
  reaction = 0.2, sight = 22, keeps_away = 5, run = true, breaks_in = true,
})
