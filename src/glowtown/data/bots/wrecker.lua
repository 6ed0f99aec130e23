-- Goes in straight lines, through whatever is in the way.

on_tick = require("built_in_bot").playing({
  reaction = 0.3, sight = 15, error = 0.1, straight = true, breaks_in = true, wild_shots = 0.3,
})
