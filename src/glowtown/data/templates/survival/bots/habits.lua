-- Ways of playing, from which each bot picks. One that returns true has decided where to go, or what to aim at.

local habits = {}

local THINK_TICKS = 6 -- about a person's reaction time

-- What the bot knew when it last thought.
local here, me, night
local throws_at, is_working = 0, false

local function nearest(points, within)
  local found
  for _, at in ipairs(points) do
    if at:distance(here) < within then found, within = at, at:distance(here) end
  end
  return found
end

local function walk_to(at)
  return at and bot.go_to(at, {run = me.breath > 0.3 and bot.count_near(here, 3) > 1})
end

-- The door or the stairs that the screen would point at.
local function way()
  local at = me.way.position
  return vec3(at.x, at.y, at.z)
end

local function throw_at(at)
  if me.charges == 0 or bot.time < throws_at then return end
  throws_at = bot.time + 3
  bot.aim(at)
  bot.press("throw")
  return true
end

local function shoot_at(at)
  bot.aim(at)
  bot.hold("fire")
  return true
end

-- Where to go.

function habits.dodge_charges()
  local charge = nearest(bot.tagged("ticking"), 6.5)
  if charge then bot.move(here - charge, {run = true}) end
  return charge ~= nil
end

function habits.help_the_fallen()
  local fallen = nearest(bot.tagged("fallen"), 60)
  return fallen and bot.count_near(fallen, 4) < 12 and walk_to(fallen)
end

local errand

function habits.gather_supplies()
  local wanted = {}
  for _, tag in ipairs({"ammo", "charges", "planks", me.health < 0.65 and "medkit" or nil}) do
    for _, at in ipairs(bot.tagged(tag)) do
      -- The camera shows the whole of the floor that a player is on.
      local is_on_show = me.indoors and at:distance(here) < 14 and math.abs(at.y - here.y) < 0.5
      local is_known = at:distance(here) < 22 and (at == errand or is_on_show or bot.can_see(at))
      if is_known and bot.count_near(at, 5) < 5 then wanted[#wanted + 1] = at end
    end
  end
  errand = nearest(wanted, 22)
  return walk_to(errand)
end

local boarded = {}

-- Works from the outermost doorway, or the lowest stairs, back toward the landing.
function habits.board_the_gaps()
  local gaps = night.phase == "siege" and me.planks > 0 and bot.tagged("gap") or {}
  for index = #gaps, 1, -1 do
    if not boarded[index] and bot.count_near(gaps[index], 4) < 12 then
      if here:distance(gaps[index]) > 0.8 then return walk_to(gaps[index]) end
      if me.prompt == "board" then bot.press("board") end
      boarded[index] = me.prompt == "pull"
      return true
    end
  end
end

local sought

-- It keeps to one survivor, or it would dither between two that are equally far.
local function next_survivor()
  local waiting = bot.tagged("waiting")
  for _, at in ipairs(waiting) do
    if at == sought then return at end
  end
  sought = nearest(waiting, math.huge)
  return sought
end

local function door_of(survivor)
  local door, least = nil, 30
  for _, at in ipairs(bot.tagged("doorstep")) do
    if at:distance(survivor) < least then door, least = at, at:distance(survivor) end
  end
  return door
end

function habits.blast_doors()
  local survivor = next_survivor()
  local door = survivor and not me.indoors and door_of(survivor)
  local metres = door and here:distance(door) or 0
  if metres > 6 and metres < 12 and not bot.find_path(survivor) then throw_at(door) end
end

-- Work starts with a fresh press, so it lets go if nothing is happening.
local function work_if(is_there)
  is_working = is_there and (me.progress ~= nil or not is_working)
  bot.hold("board", is_working == true)
end

-- When there is no path, the stairs that it is shown are gone, or else boarded up.
local function clear_the_stairs()
  if not me.way or me.way.kind == "door" then return end
  local flight = way()
  work_if(me.at_stairs and (me.prompt == "mend" or me.prompt == "pull"))
  for _, side in ipairs({vec3(3, 0, 0), vec3(-3, 0, 0), vec3(0, 0, 3), vec3(0, 0, -3)}) do
    if walk_to(vec3(flight.x, here.y, flight.z) + side) then return true end
  end
end

function habits.find_survivors()
  local survivor = next_survivor()
  if not survivor then return end
  local door = door_of(survivor)
  -- A search for a path that doesn't exist is slow, so from afar it makes for the door.
  if not (door and here:distance(survivor) > 30) and walk_to(survivor) then
    work_if(false)
  elseif door and not (me.indoors and me.way and me.way.kind == "up") and walk_to(door) then
    work_if(here:distance(door) < 1 and me.prompt == "pull")
  else
    clear_the_stairs()
  end
  return true
end

function habits.go_to_the_landing()
  return walk_to(bot.find("landing")) or clear_the_stairs() or (me.way and walk_to(way()))
end

-- What to aim at.

function habits.shoot_within(metres)
  return function()
    local zombie = bot.nearest_agent(me.ammo > 0 and metres or 2.6)
    return zombie and math.abs(zombie.y - here.y) < 2.5 and bot.can_see(zombie) and shoot_at(zombie)
  end
end

function habits.bomb_crowds_of(count)
  return function()
    for _, at in ipairs(me.charges > 0 and bot.agents_near(here, 16, 6) or {}) do
      local is_clear = at:distance(here) > 7 and math.abs(at.y - here.y) < 1
      if is_clear and bot.count_near(at, 5) >= count and bot.can_see(at) then return throw_at(at) end
    end
  end
end

function habits.drop_buildings_on(count)
  return function()
    for _, drum in ipairs(me.ammo > 0 and bot.tagged("drum") or {}) do
      local metres = drum:distance(here)
      if metres > 14 and metres < 28 and bot.count_near(drum, 10) >= count and bot.can_see(drum) then
        return shoot_at(drum)
      end
    end
  end
end

local function first_of(list)
  for _, habit in ipairs(list) do
    if habit() then return true end
  end
end

-- Makes an `on_tick` from two lists of habits, each with the most urgent first.
function habits.play(moves, attacks)
  local ticks = 0
  return function()
    ticks = ticks + 1
    if ticks % THINK_TICKS ~= 0 then return end
    here, me, night = bot.player.position, bot.shared("me"), bot.shared("night")
    if not night then return end -- while joining a server
    if night.phase == "title" then return bot.click("Play") end
    if not me then return end
    if not first_of(moves) then bot.move({0, 0, 0}) end
    bot.hold("fire", false)
    if bot.time > throws_at - 3 and not first_of(attacks) then bot.aim(nil) end
  end
end

return habits
