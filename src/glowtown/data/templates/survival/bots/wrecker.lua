-- Blows its way in to survivors, and drops every building that it can.

local habits = require("habits")

on_tick = habits.play(
  {habits.dodge_charges, habits.gather_supplies, habits.blast_doors, habits.find_survivors, habits.go_to_the_landing},
  {habits.drop_buildings_on(0), habits.bomb_crowds_of(8), habits.shoot_within(10)}
)
