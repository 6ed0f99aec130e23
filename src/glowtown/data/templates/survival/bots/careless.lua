-- Makes straight for the marker, and shoots whatever it sees. It takes only the supplies that it walks over.

local habits = require("habits")

on_tick = habits.play(
  {habits.find_survivors, habits.go_to_the_landing},
  {habits.bomb_crowds_of(4), habits.shoot_within(20)}
)
