-- The numbers that balance the game, in metres and seconds. After a change, run: glowtown playtest . -o report

return {
  levels = {"level", "terraces", "downtown"},
  night_seconds = 600,

  player = {
    health = 100,
    speed = 3.8,
    sprint_seconds = 4,
    recovery_seconds = 7,
    grabbed_share = 0.6, -- of their speed, just after a blow, so that nobody can wade through a crowd
    help_seconds = 2,
    kit = {ammo = 12, charges = 1, planks = 1},
  },
  supplies = {ammo = 18, charges = 1, planks = 1, medkit = 40},
  -- What lies in the rooms of a building where a survivor waits, from their own storey down.
  stock = {"medkit", "ammo", "charges", "planks"},

  rifle = {damage = 45, reach = 30, seconds = 0.24, pierce = 2, noise = 24},
  shove = {damage = 26, reach = 1.7, seconds = 0.7, knock = 9, breath = 0.22, wall_damage = 20},
  charge = {radius = 6.5, damage = 250, near = 11, far = 17, fuse = 1.5, self_damage = 40},
  drum = {radius = 9, damage = 300, rubble_reach = 7},
  boards = {strength = 220, stairs_strength = 260, reach = 3.6, work_seconds = 3},

  survivor = {health = 70, speed = 4.2, hurry = 6.5, bleed_seconds = 25},

  kinds = {
    walker = {damage = 8, speed = 2},
    runner = {damage = 5},
    brute = {damage = 25},
  },
  director = {
    first_rest = 40,
    rest = 28,
    wave_seconds = 24,
    wave = 26,
    growth = 7, -- more in each wave than in the last
    runner_share = 0.3,
    per_friend = 0.5,
  },
  -- The boat comes a little after the first walkers would, and later still if doorways or stairs slow them.
  siege = {
    count = 3000,
    runners = 24,
    brutes = 12,
    hold_seconds = 6,
    seconds_per_doorway = 10,
    seconds_per_flight = 16,
  },
  -- Its crew fires on the horde round the landing, and waits this long for the fallen.
  crew = {seconds = 10, reach = 14, radius = 2.5, damage = 90},
}
