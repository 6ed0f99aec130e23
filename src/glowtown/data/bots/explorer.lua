-- Seeks out where it hasn't been, which finds the places where players get stuck.

on_tick = require("built_in_bot").playing({
  reaction = 0.4, sight = 12, error = 0.05, keeps_away = 3, run = true, distraction = 0.85, curiosity = 6,
})
