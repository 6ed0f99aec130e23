-- The numbers that make the game what it is. Units are metres and seconds. Save this file, and they change as you play.

local rules = {}

rules.gold = 220
rules.light = 200 -- the game is lost when the lantern has none left
rules.first_break = 60
rules.later_breaks = 20
rules.gold_per_second_early = 1
rules.refund_in_a_wave = 0.5 -- between waves, selling gives back all that was paid
rules.longest_wave = 120 -- so that a straggler can't hold up the game
rules.hours = {first = 14, last = 17.3}

-- What the bar offers, from left to right.
rules.tools = {"wall", "road", "brazier", "mortar", "prism", "sell"}

rules.wall = {
  title = "Wall", about = "The Gloom goes round walls, unless there is no way round.",
  cost = 5, health = 800,
}
rules.road = {
  title = "Road", about = "Towers need a road beside them. Over water, it is a bridge.",
  cost = 5, bridge_cost = 15,
}
rules.sell = {title = "Sell", about = "Selling gives back all that you paid, or half during a wave."}

-- `damage` is full at the middle of the `splash`, and fades to nothing at its edge.
-- `prey` is what a tower aims at first. `attack` names a function in towers.lua.
rules.brazier = {
  title = "Brazier", about = "A brazier scorches all that pass close by. Wind a maze round it.",
  cost = 40, health = 800, attack = "flare", reload = 0.8, reach = 12, splash = 15, damage = 8,
  prey = {"imp", "dart", "ogre"},
}
rules.mortar = {
  title = "Mortar", about = "A mortar shells crowds from far away, even across water.",
  cost = 70, health = 800, attack = "shell", reload = 2.2, reach = 42, splash = 9, damage = 70, flight = 0.7,
  prey = {"imp", "dart", "ogre"},
}
rules.prism = {
  title = "Prism", about = "A prism burns one foe at a time, and ogres first.",
  cost = 60, health = 800, attack = "beam", reload = 0.5, reach = 27, splash = 1.5, damage = 90,
  prey = {"ogre", "dart", "imp"},
}

-- Building a tower again where it stands raises its level. Each number multiplies the tower's own.
rules.levels = {
  {cost = 1, damage = 1, reach = 1},
  {cost = 1.5, damage = 2.4, reach = 1.1},
  {cost = 2.5, damage = 5, reach = 1.2},
}
rules.head_height = 4.6

-- `dims` is the light that one takes from the lantern, and `worth` is its share of a wave's gold.
rules.foes = {
  {name = "imp", speed = 8, health = 16, damage = 1, size = 1.5, dims = 1, worth = 1},
  {name = "dart", speed = 12, health = 10, damage = 1, size = 1.4, dims = 1, worth = 1},
  {name = "ogre", speed = 7, health = 180, damage = 25, size = 3.5, dims = 15, worth = 15},
}

-- A wave pours out of its `gates` for `seconds`. `strength` multiplies health and damage.
rules.waves = {
  {imp = 80, gates = 1, seconds = 4, strength = 1, gold = 130},
  {imp = 200, gates = 1, seconds = 6, strength = 1.4, gold = 170},
  {imp = 300, dart = 120, gates = 2, seconds = 7, strength = 2, gold = 220},
  {imp = 600, ogre = 4, gates = 2, seconds = 9, strength = 3, gold = 280},
  {imp = 800, dart = 400, gates = 3, seconds = 11, strength = 4.5, gold = 340},
  {imp = 1600, ogre = 8, gates = 3, seconds = 14, strength = 7, gold = 420},
  {imp = 1600, dart = 900, ogre = 6, gates = 3, seconds = 17, strength = 12, gold = 500},
  {imp = 3200, dart = 800, ogre = 14, gates = 3, seconds = 22, strength = 21, gold = 500},
}

return rules
