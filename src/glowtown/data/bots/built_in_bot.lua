-- What the built-in bots share. They know no game's rules: only goals, agents, buildings and the "fire" action.

local Bot = {}
local STARTS = {"play", "start", "begin", "new game", "continue", "resume", "ok"}
local ARRIVED, GIVE_UP_SECONDS = 1.5, 60
local TOUCHING, LAST_STEP_SECONDS = 0.35, 1

local function apart(a, b)
  return math.sqrt((a.x - b.x) ^ 2 + (a.z - b.z) ^ 2)
end

local function key_of(place)
  return math.floor(place.x) .. " " .. math.floor(place.z)
end

-- Gets past a title screen.
function Bot.work_menus()
  local buttons = bot.buttons
  for _, word in ipairs(STARTS) do
    for _, label in ipairs(buttons) do
      if label:lower():find("^" .. word .. "%f[%A]") then
        return bot.click(label)
      end
    end
  end
end

local function anywhere(here, reach)
  local size = bot.map_size
  local x, z = here.x + (math.random() * 2 - 1) * reach, here.z + (math.random() * 2 - 1) * reach
  if size.x > 0 then
    x, z = math.max(1, math.min(x, size.x - 1)), math.max(1, math.min(z, size.z - 1))
  end
  return vec3(x, 0, z)
end

-- The nearest goal that it hasn't lately been to, or given up on.
local function next_goal(self, here)
  local best
  for _, goal in ipairs(bot.tagged("goal")) do
    if (self.shunned[key_of(goal)] or 0) <= bot.time and not (best and apart(here, best) <= apart(here, goal)) then
      best = goal
    end
  end
  return best
end

-- Of a few places, the one whose district it has seen least.
local function next_sight(self, here)
  local best, fewest = nil, math.huge
  for _ = 1, self.style.curiosity or 1 do
    local place = anywhere(here, 70)
    local visits = self.visits[key_of(place / 20)] or 0
    if visits < fewest then
      best, fewest = place, visits
    end
  end
  return best
end

-- A goal's trigger may be tiny, so while the goal is still there, the bot takes a moment to walk right up to it.
local function has_arrived(self, here)
  local metres = apart(here, self.place)
  if self.is_goal and metres < ARRIVED and metres > TOUCHING then
    for _, goal in ipairs(bot.tagged("goal")) do
      if apart(goal, self.place) < TOUCHING then
        self.deadline = math.min(self.deadline, bot.time + LAST_STEP_SECONDS)
        return false
      end
    end
  end
  return metres < ARRIVED
end

local function travel(self, here)
  local style, district = self.style, key_of(here / 20)
  self.visits[district] = (self.visits[district] or 0) + 1
  if self.place and (has_arrived(self, here) or bot.time > self.deadline) then
    self.shunned[key_of(self.place)], self.place = bot.time + GIVE_UP_SECONDS, nil
  end
  if not self.place then
    local goal = math.random() >= (style.distraction or 0) and next_goal(self, here)
    self.place, self.is_goal = goal or next_sight(self, here), goal and true
    self.deadline = bot.time + 20 + apart(here, self.place)
  end
  if style.straight and bot.time > (self.detour_until or 0) then
    -- It blasts its way along a straight line, and takes a path for a while when that gets it nowhere.
    self.stalled = apart(here, self.was or here) < 0.3 and (self.stalled or 0) + style.reaction or 0
    self.was, self.detour_until = here, self.stalled > 3 and bot.time + 8 or nil
    bot.move(self.place - here, {run = style.run})
    return self.stalled > 0 and self.place
  end
  self.stalled = 0
  if not bot.go_to(self.place, {run = style.run}) then
    if self.is_goal and style.breaks_in then
      bot.move(self.place - here)
      return self.place
    end
    self.deadline = 0
  end
end

local function think(self)
  local style, here = self.style, bot.player.position
  Bot.work_menus()
  if bot.paused then
    return
  end
  local wall = travel(self, here)
  local foe = bot.nearest_agent(style.sight)
  foe = foe and bot.can_see(foe) and foe
  if foe and apart(here, foe) < (style.keeps_away or 0) then
    bot.move(here - foe, {run = true})
  end
  local target = foe or wall
  if target then
    local miss = apart(here, target) * (style.error or 0)
    target = vec3(target.x + (math.random() * 2 - 1) * miss, 0, target.z + (math.random() * 2 - 1) * miss)
  end
  bot.aim(target or nil)
  bot.hold("fire", target and true or math.random() < (style.wild_shots or 0))
end

-- Returns an `on_tick`, which thinks once in each `style.reaction` seconds.
function Bot.playing(style)
  local self, due = {style = style, shunned = {}, visits = {}}, 0
  return function(dt)
    due = due - dt
    if due <= 0 then
      due = style.reaction
      think(self)
    end
  end
end

return Bot
