-- Finishes the course. It waits for each platform to come within reach, and jumps over whatever stings.

local course = require("course")

local FASTEST_JUMP = 14 -- in metres a second

local goal, standing, before

local function steer(feet, target)
  bot.move(course.level(target - feet) * 0.6)
end

local function is_in_danger(feet, velocity)
  for _, hazard in ipairs(bot.tagged("hazard")) do
    if hazard:distance(feet + velocity * 0.2) < 1.9 then return true end
  end
end

-- A place on a platform, a little way in from the edge that is nearest to `place`.
local function near_edge(platform, place, margin)
  local middle = course.spine(platform, place)
  local outward = course.level(place - middle)
  return middle + outward:normalised() * math.min(outward:length(), math.max(platform.radius - margin, 0))
end

local function on_ground(feet, velocity)
  local onward, jumps = standing.onward, is_in_danger(feet, velocity)
  if not onward then
    steer(feet, goal)
  elseif course.can_hop(standing, onward) then
    local target = near_edge(onward, feet, 1.7)
    local ahead = feet + course.level(target - feet):normalised() * 0.7
    local is_at_edge = course.level(ahead - course.spine(standing, ahead)):length() > standing.radius
    local is_at_step = target.y > feet.y + 0.3 and course.level(target - feet):length() < 3
    jumps = jumps or is_at_edge or is_at_step
    steer(feet, target)
  else
    steer(feet, near_edge(standing, onward.at, 1.5))
  end
  bot.hold("jump", false)
  if jumps then bot.press("jump") end
end

local function in_air(feet, velocity)
  local onward = standing.onward
  local target = onward and near_edge(course.can_hop(standing, onward) and onward or standing, feet, 1.7) or goal
  steer(feet, target)
  bot.hold("jump", velocity.y > 0)
  local is_short = feet.y < target.y + 0.8 and not course.under(feet, 3)
  if velocity.y < -2 and (is_short or is_in_danger(feet, velocity)) then bot.press("jump") end
end

function on_start()
  bot.click("Play")
end

function on_level()
  goal, standing, before = nil, nil, nil
end

function on_tick(dt)
  local feet = bot.find("hero " .. bot.player.number)
  if not feet or bot.shared("run", {}).phase ~= "playing" then return end
  if not goal then
    goal = bot.tagged("goal")[1]
    course.plan(goal)
  end
  course.look()
  local velocity = (feet - (before or feet)) / dt
  local under = course.under(feet, 0.15)
  local spring = velocity.y > FASTEST_JUMP and course.under(feet, 3, true)
  before, standing = feet, under or spring or standing
  if under then
    on_ground(feet, velocity)
  elseif standing then
    in_air(feet, velocity)
  end
end
