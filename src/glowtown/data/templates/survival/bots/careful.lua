-- Keeps quiet, gathers supplies, helps the fallen, and prepares for the siege.

local habits = require("habits")

on_tick = habits.play(
  {
    habits.dodge_charges,
    habits.help_the_fallen,
    habits.gather_supplies,
    habits.board_the_gaps,
    habits.find_survivors,
    habits.go_to_the_landing,
  },
  {habits.drop_buildings_on(20), habits.bomb_crowds_of(14), habits.shoot_within(6)}
)
