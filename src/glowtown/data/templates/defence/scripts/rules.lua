-- The numbers that make the game what it is. Units are metres and seconds. Save this file, and they change as you play.

local rules = {}

rules.gold = 220
rules.light = 200 -- the game is lost when the lantern has none left
rules.first_break = 60
rules.later_breaks = 20
rules.gold_per_second_early = 1
rules.refund_in_a_wave = 0.5 -- between waves, selling gives back all that was paid
rules.longest_wave = 150 -- so that a straggler can't hold up the game
rules.hours = {first = 15, last = 18.1}

-- What the bar offers, from left to right.
rules.tools = {"wall", "road", "brazier", "mortar", "prism", "sell"}

rules.road = {title = "Road", cost = 5, bridge_cost = 15, about = "Towers need a road beside them. Over water, it is a bridge."}
rules.wall = {title = "Wall", cost = 5, health = 500, about = "The Gloom goes round walls, unless there is no way round."}
rules.sell = {title = "Sell", about = "Selling gives back all that you paid, or half during a wave."}

-- `damage` is full at the middle of the `splash`, and fades to nothing at its edge.
-- `prey` is what a tower aims at first. `attack` names a function in towers.lua.
rules.brazier = {
  title = "Brazier", about = "A brazier scorches all that pass close by. Wind a maze round it.",
  cost = 40, health = 400, attack = "flare", reload = 0.6, reach = 12, splash = 15, damage = 11,
  prey = {"imp", "dart", "ogre"},
}
rules.mortar = {
  title = "Mortar", about = "A mortar shells crowds from far away, even across water.",
  cost = 70, health = 400, attack = "shell", reload = 2.2, reach = 42, splash = 7, damage = 50, flight = 0.7,
  prey = {"imp", "dart", "ogre"},
}
rules.prism = {
  title = "Prism", about = "A prism burns one foe at a time, and ogres first.",
  cost = 60, health = 400, attack = "beam", reload = 0.5, reach = 27, splash = 1.5, damage = 90,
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
  {name = "imp", speed = 6, health = 16, damage = 3, size = 1.25, dims = 1, worth = 1},
  {name = "dart", speed = 10, health = 10, damage = 2, size = 1.15, dims = 1, worth = 1},
  {name = "ogre", speed = 4.6, health = 450, damage = 40, size = 3, dims = 15, worth = 15},
}

-- A wave pours out of its `gates` for `seconds`. `strength` multiplies health and damage.
rules.waves = {
  {imp = 60, gates = 1, seconds = 5, strength = 1, gold = 110},
  {imp = 200, gates = 1, seconds = 8, strength = 1.4, gold = 150},
  {imp = 250, dart = 120, gates = 2, seconds = 10, strength = 1.9, gold = 200},
  {imp = 500, ogre = 4, gates = 2, seconds = 12, strength = 2.6, gold = 260},
  {imp = 600, dart = 400, gates = 3, seconds = 14, strength = 3.6, gold = 320},
  {imp = 1400, ogre = 10, gates = 3, seconds = 16, strength = 4.8, gold = 400},
  {imp = 1400, dart = 800, ogre = 6, gates = 3, seconds = 18, strength = 6.2, gold = 480},
  {imp = 3000, dart = 600, ogre = 20, gates = 3, seconds = 24, strength = 8, gold = 500},
}

return rules
