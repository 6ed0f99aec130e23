-- Runs the zombies: packs that drift, waves with rests between them, and the siege.

local places = require("places")
local rules = require("rules")

-- `mood` is "rest", "wave" or "siege". `pressure` runs from 0 to 1.
local director = {}

local PACE = rules.director
local SPAWN_METRES = 44 -- just out of sight
local NOISE_PER_SECOND = 60 -- so many metres of noise take a second off a rest
local SIEGE_BATCHES = 12
local MUSIC = {rest = "assets/music/dusk.ogg", wave = "assets/music/hunted.ogg", siege = "assets/music/siege.ogg"}

local drifters, hunters, prey, clock, waves, noise, harshness, batches

local function give_orders()
  drifters:wander(prey)
  if director.mood ~= "rest" and #prey > 0 then hunters:chase(prey) else hunters:wander(prey) end
end

local function change_mood(mood, seconds)
  director.mood, clock = mood, seconds
  game.sound.music(MUSIC[mood], {fade = 2.5})
  give_orders()
end

function director.reset(level_harshness)
  for name, kind in pairs(rules.kinds) do game.define_kind(name, kind) end
  drifters, hunters = game.spawn_horde(0), game.spawn_horde(0)
  prey, waves, noise, batches, harshness, director.pressure = {}, 0, 0, 0, level_harshness, 0
  for _, pack in ipairs(game.tagged("pack")) do
    drifters:spawn(pack:get("count", 6), {at = pack.position, spread = 5})
    pack:destroy()
  end
  change_mood("rest", PACE.first_rest)
end

function director.save()
  return {mood = director.mood, clock = clock, waves = waves, noise = noise, batches = batches, harshness = harshness}
end

function director.load(saved)
  drifters, hunters = table.unpack(game.hordes)
  prey, waves, noise, batches, harshness = {}, saved.waves, saved.noise, saved.batches, saved.harshness
  change_mood(saved.mood, saved.clock)
end

-- `targets` are players and entities.
function director.hunt(targets)
  prey = targets
  give_orders()
end

function director.hear(position, metres)
  game.noise(position, metres)
  noise = noise + metres
  if director.mood == "rest" then clock = clock - metres / NOISE_PER_SECOND end
end

function director.count_near(position, radius)
  return drifters:count_near(position, radius) + hunters:count_near(position, radius)
end

function director.nearest(position, radius)
  local found = {drifters:nearest(position, radius)}
  found[#found + 1] = hunters:nearest(position, radius)
  return (places.nearest(found, position))
end

-- Returns how many died.
function director.harm(position, radius, damage, knock)
  local push = {knock = knock}
  return drifters:damage(position, radius, damage, push) + hunters:damage(position, radius, damage, push)
end

-- A street that is out of everyone's sight, and from which they, or the door of their building, can be reached.
local function ambush_point(members)
  for _ = 1, 30 do
    local quarry = places.street_by(members[math.random(#members)].position)
    local at = quarry + places.random_direction() * (SPAWN_METRES + math.random() * 10)
    local _, distance = places.best(members, function(member) return member.position:distance(at) end)
    if distance >= SPAWN_METRES and places.is_outdoors(at) and game.find_path(at, quarry, 110) then return at end
  end
end

local function send_wave(members)
  local size = (PACE.wave + PACE.growth * waves + math.min(noise / 60, 20)) * harshness
  size = size * (1 + PACE.per_friend * (#members - 1))
  for side = 1, 3 do
    local at = ambush_point(members)
    if at then
      local runners = math.floor(size * PACE.runner_share / 3 + math.random())
      hunters:spawn(math.floor(size / 3) - runners, {at = at})
      hunters:spawn(runners, {at = at, kind = "runner"})
      if side == 1 and waves >= 2 then hunters:spawn(waves // 2, {at = at, kind = "brute"}) end
    end
  end
  waves, noise = waves + 1, 0
  game.sound.play("assets/sounds/howl.ogg")
  game.send("news", "They have heard you")
  change_mood("wave", PACE.wave_seconds)
end

local function send_siege_batch()
  local siege, sources = rules.siege, {}
  for index, source in ipairs(game.tagged("siege_source")) do sources[index] = source.position end
  local at = #sources > 0 and sources or nil
  for kind, count in pairs({walker = siege.count, runner = siege.runners * harshness, brute = siege.brutes}) do
    hunters:spawn(math.floor(count / SIEGE_BATCHES + math.random()), {at = at, kind = kind})
  end
  batches, clock = batches + 1, 2.5
end

function director.besiege()
  game.sound.play("assets/sounds/howl.ogg", {pitch = 0.8})
  change_mood("siege", 0)
end

function director.update(dt, members)
  local crowding = 0
  for _, member in ipairs(members) do
    crowding = math.max(crowding, director.count_near(member.position, 14) / 25 + (member.health < 30 and 0.3 or 0))
  end
  director.pressure = director.pressure + (math.min(crowding, 1) - director.pressure) * math.min(dt / 2, 1)
  clock = clock - dt
  if director.mood == "siege" then
    if clock <= 0 and batches < SIEGE_BATCHES then send_siege_batch() end
  elseif director.mood == "wave" then
    if clock <= 0 or director.pressure > 0.85 then change_mood("rest", PACE.rest) end
  elseif clock <= 0 and director.pressure < 0.5 and #members > 0 then
    send_wave(members)
  end
end

return director
