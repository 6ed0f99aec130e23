-- Teaches by play. Each hint shows once, when it is of use, and goes when the player has done it.

local look = require("screen.look")
local settings = require("screen.settings")

local lessons = {}

local LEAST_SECONDS = 3
local MOST_SECONDS = 12

local function is_near(tag, metres)
  local here = client.player.position
  for _, at in ipairs(client.tagged(tag)) do
    if at:distance(here) < metres then return true end
  end
end

local function zombies_within(metres)
  return #client.agents_near(client.player.position, metres, 20)
end

-- `ends` is the action that finishes a lesson. One with no `when` is due at once.
local LESSONS = {
  {text = "{walk}: walk. Follow the gold marker, and pick up what glows.", ends = "walk"},
  {
    text = "{fire}: shoot. Rounds are scarce, and noise draws more of them.",
    when = function(_, me) return me.ammo > 0 and zombies_within(17) > 0 end,
    ends = "fire",
  },
  {
    text = "They are boarded in. {throw}: blow a hole at the red ring. Or go quietly, by the door.",
    when = function() return is_near("doorstep", 24) end,
    ends = "throw",
  },
  {
    text = "Follow the arrow up the stairs. The rooms on the way hold supplies.",
    when = function(_, me) return me.way and me.way.kind == "up" end,
  },
  {
    text = "{board} at the top of the stairs boards them up, and holds a crowd below.",
    when = function(_, me) return me.at_stairs and me.prompt == "board" and zombies_within(15) > 3 end,
  },
  {text = "{run}: run, while your breath lasts.", when = function(night) return night.mood == "wave" end, ends = "run"},
  {
    text = "Shoot a red drum from afar to drop its building on them.",
    when = function() return is_near("drum", 22) end,
  },
  {
    text = "No rounds. {fire} now shoves them back, which takes breath.",
    when = function(_, me) return me.ammo == 0 end,
  },
  {
    text = "Board up the ringed doorways behind you, and keep charges for the crowd.",
    when = function(night) return not night.landing.on_roof and is_near("gap", 70) end,
  },
  {
    text = "Board up each flight of stairs from its ring, the lowest first.",
    when = function(night) return night.landing.on_roof and is_near("gap", 70) end,
  },
}

local current, since, looks_at = nil, 0, 0

function lessons.reset()
  current, looks_at = nil, 0
end

local function is_doing(action)
  if action == "walk" then return client.input.move:length() > 0 end
  return action and client.input.held(action)
end

local function next_due(night, me)
  for _, lesson in ipairs(LESSONS) do
    if not lesson.was_shown and (not lesson.when or lesson.when(night, me)) then return lesson end
  end
end

-- Clear of the touch buttons: beside them if the screen is short, and otherwise above.
local function show(text)
  local has_buttons = look.device == "touch"
  if look.is_short() then
    look.caption(text, "bottom", 66, 17, nil, has_buttons and math.min(185, look.width / 4) or nil)
  else
    look.caption(text, "bottom", has_buttons and 170 or 84, 22)
  end
end

function lessons.draw(night, me)
  if me.health == 0 or not settings.get("hints") then return end
  if not current and look.now >= looks_at then
    current, since, looks_at = next_due(night, me), look.now, look.now + 0.3
  end
  if not current then return end
  current.was_shown, current.is_done = true, current.is_done or is_doing(current.ends)
  show(look.with_buttons(current.text))
  local limit = current.is_done and LEAST_SECONDS or (current.ends and MOST_SECONDS or LEAST_SECONDS * 2)
  if look.now - since > limit then current = nil end
end

return lessons
