-- The people to be rescued. Each is waiting, following, fallen, dead or saved.

local places = require("places")
local rules = require("rules")
local squad = require("squad")
local stairs = require("stairs")

local survivors = {all = {}}

local MODELS = {"assets/models/survivor_1.glb", "assets/models/survivor_2.glb", "assets/models/survivor_3.glb"}
local NOTICE_METRES = 7
local PLAN_SECONDS = 0.6
local HUDDLE = {vec3(1.4, 0, 0), vec3(-0.8, 0, 1.2), vec3(-0.8, 0, -1.2), vec3(0.6, 0, 1.9), vec3(0.6, 0, -1.9)}

local function become(survivor, state)
  survivor.state, survivor.entity.tags, survivor.path = state, {state}, nil
  survivors.has_changed = true
end

local function animate(survivor, animation)
  if animation ~= survivor.animation then survivor.entity:play(animation, {loop = animation ~= "Down"}) end
  survivor.animation = animation
end

-- Its tag finds a sign again, after a load too.
local function put_up_sign(survivor, model, look, tag)
  look.colour, look.tags = "#ffd166", {"sign " .. survivor.number, tag}
  game.spawn(model, look)
end

local function board_in(survivor)
  local building = game.city.building_at(survivor.position)
  for _, door in ipairs(building and places.doors(building) or {}) do
    door:barricade(rules.boards.strength)
    local look = {position = places.outside(door, 1.5), scale = 1.2}
    look.light = {colour = "#ffd166", strength = 0.5, reach = 9}
    put_up_sign(survivor, "assets/models/ring.glb", look, "doorstep")
  end
end

local function enrol(number, entity, state, health)
  local survivor = {entity = entity, number = number, position = entity.position, state = state, health = health}
  survivor.helped, survivor.plans_at = 0, 0
  survivors.all[number] = survivor
  return survivor
end

function survivors.reset()
  survivors.all, survivors.shelter = {}, nil
  for number, entity in ipairs(game.tagged("waiting")) do
    entity.model, entity.name = MODELS[(number - 1) % #MODELS + 1], "survivor " .. number
    local survivor = enrol(number, entity, "waiting", rules.survivor.health)
    put_up_sign(survivor, "assets/models/beacon.glb", {parent = entity})
    stairs.point_up_to(survivor.position, "#ffd166", {"arrow", "sign " .. number})
    animate(survivor, "Wave")
    board_in(survivor)
  end
end

function survivors.save()
  local saved = {}
  for number, survivor in ipairs(survivors.all) do
    saved[number] = {state = survivor.state, health = survivor.health, seconds_left = survivor.seconds_left}
  end
  return saved
end

function survivors.load(saved)
  survivors.all = {}
  for number, kept in ipairs(saved) do
    enrol(number, game.find("survivor " .. number), kept.state, kept.health).seconds_left = kept.seconds_left
  end
end

function survivors.find_places(shelter)
  survivors.shelter = shelter
  for _, survivor in ipairs(survivors.all) do survivor.position, survivor.path = survivor.entity.position, nil end
end

function survivors.with(state)
  local found = {}
  for _, survivor in ipairs(survivors.all) do
    if survivor.state == state then found[#found + 1] = survivor end
  end
  return found
end

local function remove_signs(survivor)
  for _, sign in ipairs(game.tagged("sign " .. survivor.number)) do sign:destroy() end
end

function survivors.hurt(survivor, damage)
  if survivor.state ~= "following" then return end
  survivor.health = survivor.health - damage
  local at = survivor.position
  game.particles(at + places.UP, {kind = "chip", colour = "#c1121f", count = 4, size = 0.14, floor = at.y})
  if survivor.health > 0 then return end
  become(survivor, "fallen")
  animate(survivor, "Down")
  survivor.helped, survivor.seconds_left = 0, rules.survivor.bleed_seconds
  game.sound.play("assets/sounds/scream.ogg", {at = survivor.position, reach = 120})
  game.send("news", "A survivor is down. Stand by them to help!")
end

function survivors.of(entity)
  for _, survivor in ipairs(survivors.all) do
    if survivor.entity == entity then return survivor end
  end
end

local function look_for_rescuers(survivor)
  local member, distance = places.nearest(squad.standing, survivor.position)
  if distance < NOTICE_METRES and game.find_path(survivor.position, member.position, NOTICE_METRES * 3) then
    become(survivor, "following")
    remove_signs(survivor)
    game.sound.play("assets/sounds/found.ogg")
    local left = #survivors.with("waiting")
    game.send("news", left > 0 and ("Survivor found. %d to go"):format(left) or "That's everyone")
  end
end

local function plan(survivor)
  local leader, distance = places.nearest(squad.standing, survivor.position)
  local goal, gap = leader and leader.position, 1.2 + survivor.number * 0.7
  if survivors.shelter then
    goal, gap = survivors.shelter + HUDDLE[(survivor.number - 1) % #HUDDLE + 1], 0.3
    if not places.is_dry(goal) then goal = survivors.shelter end
    distance = places.apart(goal, survivor.position)
  end
  survivor.path = goal and distance > gap + 0.5 and game.find_path(survivor.position, goal, distance + 90) or nil
  survivor.gap, survivor.speed = gap, distance > gap + 4 and rules.survivor.hurry or rules.survivor.speed
end

local function walk(survivor, dt)
  local path = survivor.path
  if path and places.apart(survivor.position, path[#path]) <= survivor.gap and #path == 1 then survivor.path = nil end
  animate(survivor, survivor.path and "Run" or "Idle")
  if not survivor.path then return end
  local offset, stride = path[1] - survivor.position, survivor.speed * dt
  if offset:length() <= stride then
    survivor.position = table.remove(path, 1)
    if #path == 0 then survivor.path = nil end
  else
    survivor.position = survivor.position + offset:normalised() * stride
  end
  if survivor.facing ~= path[1] and path[1] then
    survivor.facing = path[1]
    survivor.entity:look_at(vec3(path[1].x, survivor.entity.position.y, path[1].z))
  end
  -- A path cuts the corners of a flight of stairs.
  survivor.entity.position = offset.y ~= 0 and places.under(survivor.position + places.UP * 1.2) or survivor.position
end

local function bleed(survivor, dt)
  survivor.seconds_left = survivor.seconds_left - dt
  if squad.has_helped_up(survivor, dt) then
    survivor.health = rules.survivor.health / 2
    become(survivor, "following")
  elseif survivor.seconds_left <= 0 then
    become(survivor, "dead")
    game.playtest.mark("death", survivor.position)
    game.send("news", "A survivor has died")
  end
end

-- Those at the landing run aboard. While the crew waits, nobody there bleeds to death.
function survivors.embark(berth, metres, is_waiting)
  for _, survivor in ipairs(survivors.all) do
    local is_near = places.apart(survivor.position, survivors.shelter) < metres
    if is_near and survivor.state == "following" then
      become(survivor, "saved")
      survivor.path, survivor.gap, survivor.speed = {berth}, 1, rules.survivor.hurry
    elseif is_near and is_waiting and survivor.state == "fallen" then
      survivor.seconds_left = math.max(survivor.seconds_left, 1)
    end
  end
end

-- Whether someone is, and nobody is still running to it.
function survivors.are_aboard()
  local saved = survivors.with("saved")
  for _, survivor in ipairs(saved) do
    if survivor.entity.visible then return false end
  end
  return #saved > 0
end

function survivors.wave_off()
  for _, survivor in ipairs(survivors.with("following")) do animate(survivor, "Wave") end
end

function survivors.update(dt, now)
  for _, survivor in ipairs(survivors.all) do
    local thinks = now >= survivor.plans_at
    if thinks then survivor.plans_at = now + PLAN_SECONDS + survivor.number * 0.03 end
    if survivor.state == "waiting" and thinks then
      look_for_rescuers(survivor)
    elseif survivor.state == "following" then
      if thinks then plan(survivor) end
      walk(survivor, dt)
    elseif survivor.state == "fallen" then
      bleed(survivor, dt)
    elseif survivor.state == "saved" then
      walk(survivor, dt)
      survivor.entity.visible = survivor.path ~= nil
    end
  end
end

return survivors
