-- The players: their health, breath and kit, and being down.

local places = require("places")
local rules = require("rules").player

-- A member is a player with all that the game knows of them. `standing` lists those who are connected and not down.
local squad = {members = {}, standing = {}}

local TORCH = {colour = "#ffe3b8", strength = 0.2, reach = 22}
local TORCH_HEIGHT = vec3(1, 4.5, 1) -- toward the camera, so that it lights the side of them that shows
local HELP_REACH = 2.6
local REDIAL_SECONDS = 12
local KEPT = {"health", "breath", "ammo", "charges", "planks"}

function squad.call_roll()
  squad.standing = {}
  for _, member in pairs(squad.members) do
    if member.player.connected and not member.fallen then squad.standing[#squad.standing + 1] = member end
  end
  squad.has_changed = true
end

function squad.reset()
  squad.members = {}
  squad.call_roll()
end

local function is_indoors(position)
  return game.city.floor_at(position + places.UP * 0.5) ~= nil
end

function squad.is_indoors()
  for _, member in ipairs(squad.standing) do
    if not member.indoors then return false end
  end
  return #squad.standing > 0
end

local function lay_down(member)
  member.figure = game.spawn("assets/models/survivor_1.glb", {position = member.position})
  member.figure.tags = {"fallen", "squad"}
  member.figure:play("Down", {loop = false})
end

-- A new player may be given the number of one who has gone.
function squad.enlist(player, is_back)
  local member = is_back and squad.members[player.number]
  if not member then
    member = {player = player, input = player.input, position = player.position, health = rules.health, breath = 1}
    member.ready_at, member.grabbed_until, member.helped, member.indoors = 0, 0, 0, is_indoors(member.position)
    for name, count in pairs(rules.kit) do member[name] = count end
    player.armed, player.enabled = false, true
    squad.members[player.number] = member
  end
  member.torch = game.spawn(nil, {position = member.position + TORCH_HEIGHT, light = TORCH, tags = "squad"})
  if member.fallen then lay_down(member) end
  squad.call_roll()
end

-- A night is kept only by one who plays alone.
function squad.save()
  local saved = {}
  for _, name in ipairs(KEPT) do saved[name] = squad.standing[1][name] end
  return saved
end

-- Friends who are there when it is resumed start with the usual kit.
function squad.load(saved)
  for _, entity in ipairs(game.tagged("squad")) do entity:destroy() end
  squad.reset()
  for _, player in ipairs(game.players) do squad.enlist(player) end
  for name, value in pairs(saved) do squad.standing[1][name] = value end
end

-- They leave nothing behind, and come back as they were.
function squad.see_off(player, now)
  local member = squad.members[player.number]
  if not member then return end
  for _, entity in ipairs({member.torch, member.figure}) do entity:destroy() end
  member.left_at, member.figure = now, nil
  squad.call_roll()
end

-- A connection that drops for a moment mustn't lose the night.
function squad.is_beaten(now)
  for _, member in pairs(squad.members) do
    if not member.fallen and (member.player.connected or now < member.left_at + REDIAL_SECONDS) then return false end
  end
  return true
end

local function fall(member)
  local player = member.player
  lay_down(member)
  member.fallen, member.helped, member.prompt, member.progress, player.enabled = true, 0, nil, nil, false
  squad.call_roll()
  game.playtest.mark("death", member.position)
  for _, friend in ipairs(squad.standing) do friend.player:send("news", player.name .. " is down. Help them up!") end
end

function squad.hurt(member, damage, now)
  if member.fallen then return end
  member.health, member.grabbed_until = math.max(member.health - damage, 0), now + 0.5
  member.player:send("hurt", damage)
  game.sound.play("assets/sounds/hurt.ogg", {at = member.position, pitch = 0.9 + math.random() * 0.2})
  if member.health == 0 then fall(member) end
end

-- Counts the time that someone has stood beside `patient`, and says when that is enough.
function squad.has_helped_up(patient, dt)
  local helper, distance = places.nearest(squad.standing, patient.position)
  patient.helped = distance < HELP_REACH and patient.helped + dt / rules.help_seconds or 0
  if patient.helped > 0 then helper.prompt, helper.progress = "help", patient.helped end
  return patient.helped >= 1
end

local function pace(member, dt, now)
  local wants_to_run = member.input.held("run")
  local runs = wants_to_run and not member.winded and member.moved
  local change = runs and -dt / rules.sprint_seconds or dt / rules.recovery_seconds
  member.breath = math.min(math.max(member.breath + change, 0), 1)
  member.winded = member.breath == 0 or (member.winded and member.breath < 0.4)
  -- The engine doubles the speed of a run.
  local speed = rules.speed * (wants_to_run and member.winded and 0.5 or 1)
  if now < member.grabbed_until then speed = speed * rules.grabbed_share end
  if speed ~= member.speed then member.speed, member.player.speed = speed, speed end
end

function squad.update(dt, now)
  for _, member in ipairs(squad.standing) do
    local position = member.player.position
    member.moved, member.position, member.prompt, member.progress = position ~= member.position, position, nil, nil
    if member.moved then
      member.torch.position, member.indoors = position + TORCH_HEIGHT, is_indoors(position)
    end
    pace(member, dt, now)
  end
  for _, member in pairs(squad.members) do
    if member.figure and squad.has_helped_up(member, dt) then
      member.figure:destroy()
      member.fallen, member.figure, member.health, member.player.enabled = false, nil, rules.health * 0.4, true
      squad.call_roll()
    end
  end
end

function squad.share()
  for _, member in pairs(squad.members) do
    member.player:share("me", {
      health = member.health / rules.health,
      breath = member.breath,
      ammo = member.ammo,
      charges = member.charges,
      planks = member.planks,
      prompt = member.prompt,
      progress = member.progress,
      at_stairs = member.at_stairs,
      indoors = member.indoors,
      way = member.way,
    })
  end
end

return squad
