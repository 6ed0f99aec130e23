-- Boarding up doors, holes and stairs, and pulling boards down again.

local director = require("director")
local rules = require("rules").boards

local boards = {}

local LOOK_SECONDS = 0.2

local function opening_near(position)
  local knees = position.y + 0.5
  for _, wall in ipairs(game.city.walls_near(position + vec3(0, 1.5, 0), rules.reach)) do
    local is_open = wall.opening == "door" or (wall.health == 0) ~= (wall.kind == "stairs")
    local is_level = wall.floor.base <= knees and knees < wall.position.y + 1
    if is_open and is_level and wall.floor.standing then return wall end
  end
end

local function hammer(wall, volume)
  game.sound.play("assets/sounds/hammer.ogg", {at = wall.position, volume = volume})
  game.particles(wall.position, {kind = "chip", colour = "#b98a55", count = 6, size = 0.15})
end

local function put_up(member, wall)
  if member.planks == 0 then return member.player:send("gained", "No planks") end
  member.planks, member.pulled, member.is_boarded = member.planks - 1, nil, true
  wall:barricade(rules.strength)
  hammer(wall, 1)
  director.hear(wall.position, 10)
end

local function pull_down(member, wall, dt)
  member.pulled = member.pulled + dt / rules.pull_seconds
  member.progress = member.pulled
  if member.pulled < 1 then return end
  member.pulled, member.is_boarded = nil, false
  wall:barricade(0)
  hammer(wall, 0.4)
end

function boards.update(member, dt, now)
  local is_pressed = member.input.pressed("board")
  if is_pressed or now >= (member.looks_at or 0) then
    member.opening, member.looks_at = opening_near(member.position), now + LOOK_SECONDS
    member.is_boarded = member.opening and member.opening.barricade_health > 0
  end
  local wall = member.opening
  if wall and not member.is_boarded then
    member.prompt = member.prompt or (member.planks > 0 and "board" or nil)
    if is_pressed then put_up(member, wall) end
  elseif wall then
    member.prompt = member.prompt or "pull"
    -- Only a fresh press starts this, or holding the button would undo what it has just put up.
    member.pulled = is_pressed and 0 or (member.input.held("board") and member.pulled or nil)
    if member.pulled then pull_down(member, wall, dt) end
  end
end

return boards
