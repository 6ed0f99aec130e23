-- The rifle, and the shove that is left when it is empty.

local director = require("director")
local explosives = require("explosives")
local places = require("places")
local rules = require("rules")

local rifle = {}

local MUZZLE = vec3(0, 1.25, 0)
local ASSIST_METRES = {2, 5, 9, 14, 20}
-- How far off the line a zombie may be, for each metre along it. Thumbs are less exact than a mouse.
local ASSIST_SPREAD = {keys = 0.14, gamepad = 0.3, touch = 0.3}
local POINT_BLANK = 3
local DRUM_AIM = 0.993

local function drum_in_sights(origin, aim)
  for _, drum in ipairs(game.near(origin, rules.rifle.reach, "drum")) do
    local at = drum.position + MUZZLE
    if (at - origin):normalised():dot(aim) > DRUM_AIM and game.line_of_sight(origin, at) then return drum, at end
  end
end

local function aim_at_nearest(origin, place, radius)
  local agent = director.nearest(place, radius)
  local at = agent and agent.position + MUZZLE
  return at and game.line_of_sight(origin, at) and (at - origin):normalised()
end

local function assisted(origin, aim, device)
  for _, metres in ipairs(ASSIST_METRES) do
    local better = aim_at_nearest(origin, origin + aim * metres, 1.2 + metres * ASSIST_SPREAD[device])
    if better then return better end
  end
  return aim_at_nearest(origin, origin, POINT_BLANK) or aim
end

local function wound(member, hit, aim)
  local killed = hit.agent:damage(rules.rifle.damage, aim * 6)
  local spray = {kind = "chip", colour = "#8c1c13", count = 7, size = 0.16, velocity = aim * 4}
  spray.floor = hit.position.y - MUZZLE.y
  game.particles(hit.position, spray)
  game.sound.play(killed and "assets/sounds/kill.ogg" or "assets/sounds/flesh.ogg", {at = hit.position, reach = 80})
  member.player:send("hit", killed)
  return killed
end

-- Returns where the bullet stopped.
local function fly(member, origin, aim)
  for _ = 1, rules.rifle.pierce do
    local hit = places.trace(origin, aim, rules.rifle.reach, true)
    if not hit then break end
    if not hit.agent then
      game.particles(hit.position, {colour = "#b8b0a0", count = 4, size = 0.3, seconds = 0.5, speed = 1.5})
    end
    if not (hit.agent and wound(member, hit, aim)) then return hit.position end
    origin = hit.position
  end
  return origin + aim * 8
end

local function shoot(member, origin, aim)
  member.ammo = member.ammo - 1
  local drum, finish = drum_in_sights(origin, aim)
  if drum then
    explosives.ignite(drum)
  else
    finish = fly(member, origin, assisted(origin, aim, member.input.device))
  end
  game.tracer(origin + aim * 0.7, finish)
  game.sound.play("assets/sounds/rifle.ogg", {at = origin, reach = 120, pitch = 0.95 + math.random() * 0.1})
  director.hear(origin, rules.rifle.noise)
end

local function shove(member, origin, aim)
  if member.winded then return game.sound.play("assets/sounds/dry.ogg", {at = origin}) end
  local shove_rules, ahead = rules.shove, origin + aim * 0.7
  member.breath = member.breath - shove_rules.breath
  game.particles(origin + aim, {count = 5, size = 0.25, seconds = 0.25, speed = 1, velocity = aim * 5})
  if director.count_near(ahead, shove_rules.reach) > 0 then
    member.player:send("hit", director.harm(ahead, shove_rules.reach, shove_rules.damage, shove_rules.knock) > 0)
    return game.sound.play("assets/sounds/flesh.ogg", {at = ahead})
  end
  -- So that nobody is ever shut in for want of a charge.
  local hit = places.trace(origin, aim, shove_rules.reach)
  if hit and hit.wall then hit.wall:damage(shove_rules.wall_damage) end
  game.sound.play(hit and "thud" or "assets/sounds/dry.ogg", {at = ahead})
end

function rifle.update(member, now)
  if now < member.ready_at or not member.input.held("fire") then return end
  local origin, aim = member.position + MUZZLE, places.flat(member.player.aim):normalised()
  if aim:length() == 0 then return end
  local is_loaded = member.ammo > 0
  member.ready_at = now + (is_loaded and rules.rifle or rules.shove).seconds
  if is_loaded then shoot(member, origin, aim) else shove(member, origin, aim) end
end

return rifle
