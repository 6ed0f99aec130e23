-- Slow to react, a poor shot, and easily distracted. It never backs away.

on_tick = require("built_in_bot").playing({
  reaction = 0.8, sight = 10, error = 0.3, distraction = 0.4, wild_shots = 0.1,
})
