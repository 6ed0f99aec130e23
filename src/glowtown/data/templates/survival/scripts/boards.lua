-- Boarding up doors, holes and stairs, pulling boards down again, and mending stairs that are gone.

local director = require("director")
local rules = require("rules").boards
local survivors = require("survivors")

local boards = {}

local LOOK_SECONDS = 0.2
local WAIT_METRES = 14

-- What can be done to a wall piece from a height: "board", "pull", "mend" or nothing.
local function job_for(wall, height)
  local above = height - wall.floor.base
  if not wall.floor.standing or above < -0.5 then return end
  if wall.kind ~= "stairs" then
    if above > 2 or not (wall.opening == "door" or wall.health == 0) then return end
  elseif above > 3.5 then
    return
  elseif wall.health == 0 then
    return above < 1 and "mend" or nil
  elseif above < 1 and wall.barricade_health == 0 then
    return -- only from above, so that nobody boards up the way that they are going
  end
  return wall.barricade_health > 0 and "pull" or "board"
end

-- Stairs come before any doorway beside them.
local function job_near(position)
  local nearest, its_job
  for _, wall in ipairs(game.city.walls_near(position + vec3(0, 0.5, 0), rules.reach)) do
    local is_stairs = wall.kind == "stairs"
    local job = (is_stairs or not nearest) and job_for(wall, position.y)
    if job and is_stairs then return wall, job end
    if job then nearest, its_job = wall, job end
  end
  return nearest, its_job
end

local function hammer(wall, volume)
  local floor = wall.floor.base
  game.sound.play("assets/sounds/hammer.ogg", {at = wall.position, volume = volume})
  game.particles(wall.position, {kind = "chip", colour = "#b98a55", count = 6, size = 0.15, floor = floor})
end

local function would_shut_out_survivors(flight)
  for _, survivor in ipairs(survivors.with("following")) do
    local at = survivor.position
    if at.y < flight.position.y and at:distance(flight.position) < WAIT_METRES then return true end
  end
end

local function put_up(member, wall)
  local is_stairs = wall.kind == "stairs"
  if member.planks == 0 then return member.player:send("gained", "No planks") end
  if is_stairs and would_shut_out_survivors(wall) then return member.player:send("gained", "Wait for the survivors") end
  member.planks, member.job, member.worked = member.planks - 1, "pull", nil
  wall:barricade(is_stairs and rules.stairs_strength or rules.strength)
  hammer(wall, 1)
  director.hear(wall.position, 10)
end

local function work(member, wall, dt)
  member.worked = member.worked + dt / rules.work_seconds
  member.progress = member.worked
  if member.worked < 1 then return end
  if member.job == "mend" then wall:repair() else wall:barricade(0) end
  member.job, member.worked = nil, nil
  hammer(wall, 0.4)
end

function boards.update(member, dt, now)
  local is_pressed = member.input.pressed("board")
  if is_pressed or now >= (member.looks_at or 0) then
    member.opening, member.job = job_near(member.position)
    member.looks_at, member.at_stairs = now + LOOK_SECONDS, member.job and member.opening.kind == "stairs"
  end
  if member.job == "board" then
    -- A house is full of doorways, so it is suggested only at stairs, or when it would be of use.
    local is_of_use = member.planks > 0 and (member.at_stairs or director.mood ~= "rest")
    member.prompt = member.prompt or (is_of_use and "board" or nil)
    if is_pressed then put_up(member, member.opening) end
  elseif member.job then
    member.prompt = member.prompt or member.job
    -- Only a fresh press starts this, or holding the button would undo what it has just put up.
    member.worked = is_pressed and 0 or (member.input.held("board") and member.worked or nil)
    if member.worked then work(member, member.opening, dt) end
  end
end

return boards
