-- The numbers that balance the game, in metres and seconds. After a change, run: glowtown playtest . -o report

return {
  levels = {"level", "terraces", "downtown"},
  night_seconds = 600,
  camera_distance = 54,

  player = {
    health = 100,
    speed = 3.8,
    sprint_seconds = 4,
    recovery_seconds = 7,
    grabbed_share = 0.6, -- of their speed, just after a blow, so that nobody can wade through a crowd
    help_seconds = 2,
    kit = {ammo = 18, charges = 2, planks = 2},
  },
  supplies = {ammo = 18, charges = 2, planks = 2, medkit = 45},

  rifle = {damage = 45, reach = 30, seconds = 0.24, pierce = 2, noise = 24},
  shove = {damage = 22, reach = 2.4, seconds = 0.6, knock = 12, wall_damage = 14},
  charge = {radius = 6.5, damage = 250, near = 11, far = 17, fuse = 1.5, self_damage = 40},
  drum = {radius = 9, damage = 300, rubble_reach = 7},
  boards = {strength = 220, reach = 3.4, pull_seconds = 3},

  survivor = {health = 70, speed = 4.2, hurry = 6.5, bleed_seconds = 25},

  kinds = {
    walker = {damage = 6},
    runner = {damage = 4, speed = 4.6},
    brute = {damage = 22},
  },
  director = {
    first_rest = 45,
    rest = 26,
    wave_seconds = 24,
    wave = 22,
    growth = 7, -- more in each wave than in the last
    runner_share = 0.2,
    per_friend = 0.5,
  },
  siege = {count = 3000, seconds = 80, runners = 30, brutes = 6},
}
