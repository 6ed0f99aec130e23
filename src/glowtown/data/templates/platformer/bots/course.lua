-- The platforms as the game describes them, and the shortest chain of hops over them to the goal.

local course = {}

course.GAP = 3.8 -- the widest that is jumped, in metres
course.RISE = 1.9

local platforms

function course.level(offset)
  return vec3(offset.x, 0, offset.z)
end

-- A platform is a disc, or a disc that is stretched both ways along a line. This is the nearest point of that line.
function course.spine(platform, place, at)
  at = at or platform.at
  local stretch = platform.stretch
  local share = (place - at):dot(stretch) / math.max(stretch:dot(stretch), 0.001)
  return at + stretch * math.max(-1, math.min(share, 1))
end

function course.can_hop(from, to, from_at, to_at)
  local stop = course.spine(to, from_at or from.at, to_at)
  local way = stop - course.spine(from, stop, from_at)
  local gap = course.level(way):length() - from.radius - to.radius
  return gap <= course.GAP + from.bounce / 3 and way.y <= math.max(course.RISE, from.bounce) and way.y > -5
end

local function ever_meet(from, to)
  for _, from_at in ipairs({from.home, from.home + from.travel}) do
    for _, to_at in ipairs({to.home, to.home + to.travel}) do
      if course.can_hop(from, to, from_at, to_at) then return true end
    end
  end
end

-- The highest platform that a place is on or just above: of the springs, or else of the rest.
function course.under(place, within, springs)
  local best
  for _, platform in ipairs(platforms) do
    local height = place.y - platform.at.y
    if height > -0.3 and height < within and (platform.bounce > 0) == (springs == true) then
      local is_over = course.level(place - course.spine(platform, place)):length() < platform.radius + 0.5
      if is_over and not (best and best.at.y > platform.at.y) then best = platform end
    end
  end
  return best
end

function course.look()
  for number, position in ipairs(bot.tagged("platform")) do platforms[number].at = position end
end

-- Gives each platform that leads to the goal its `onward` one, working backward.
function course.plan(goal)
  platforms = {}
  for number in ipairs(bot.tagged("platform")) do
    local platform = bot.shared("platform " .. number)
    for _, key in ipairs({"home", "stretch", "travel"}) do platform[key] = vec3(table.unpack(platform[key])) end
    platforms[number] = platform
  end
  course.look()
  local last = course.under(goal, 2)
  local found = {last}
  for _, to in ipairs(found) do
    for _, from in ipairs(platforms) do
      if from ~= last and not from.onward and ever_meet(from, to) then
        from.onward = to
        found[#found + 1] = from
      end
    end
  end
end

return course
