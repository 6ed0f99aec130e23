-- One night, from its title screen to its end: the clock, the phases, and winning and losing.

local director = require("director")
local explosives = require("explosives")
local keeping = require("keeping")
local layout = require("layout")
local places = require("places")
local rescue = require("rescue")
local rules = require("rules")
local squad = require("squad")
local stairs = require("stairs")
local survivors = require("survivors")
local vehicle = require("vehicle")
local zoom = require("zoom")

-- `phase` is title, search, escort, siege, escape, won or lost. `now` counts seconds of play.
local night = {}

-- The share of the night that has gone, and the hour. Dusk and dawn linger, since they look best.
local HOURS = {{0, 17.7}, {0.22, 18.9}, {0.85, 28.6}, {1, 29.7}}
local ARRIVAL_METRES = 5
local GATHERING_METRES = 16
local VIEWS = {title = 2, street = 1, indoors = 0.8, siege = 1.7, roof = 1.35, won = 2.2}
local PARTS = {director = director, explosives = explosives, rescue = rescue, squad = squad, survivors = survivors}

local function about(key)
  local entity = game.find("night")
  return entity and entity:get(key)
end

local function hour_at(share)
  for index = 2, #HOURS do
    local from, to = HOURS[index - 1], HOURS[index]
    if share <= to[1] then return from[2] + (to[2] - from[2]) * (share - from[1]) / (to[1] - from[1]) end
  end
  return HOURS[#HOURS][2]
end

local function wanted_view()
  if squad.is_indoors() and (not night.boat_at or rescue.landing.y > 1) then return VIEWS.indoors end
  if not night.boat_at then return VIEWS.street end
  return rescue.landing.y > 1 and VIEWS.roof or VIEWS.siege
end

function night.is_in_play()
  return night.phase ~= "title" and night.phase ~= "won" and night.phase ~= "lost"
end

function night.reset()
  layout.complete()
  night.phase, night.now, night.kills, night.reason, night.boat_at = "title", 0, 0, nil, nil
  night.title = about("title")
  for _, part in ipairs({squad, explosives, rescue, survivors}) do part.reset() end
  director.reset(about("harshness") or 1)
  for _, player in ipairs(game.players) do player.enabled = false end
  game.time_of_day, game.paused = hour_at(0), false
  zoom.set(VIEWS.title)
  night.share()
end

function night.begin()
  night.phase = "search"
  zoom.set(VIEWS.street)
  for _, player in ipairs(game.players) do squad.enlist(player) end
  night.share()
end

local function update_prey()
  local prey = {}
  for _, member in ipairs(squad.standing) do prey[#prey + 1] = member.player end
  for _, survivor in ipairs(survivors.with("following")) do prey[#prey + 1] = survivor.entity end
  squad.has_changed, survivors.has_changed = false, false
  director.hunt(prey)
end

function night.keep()
  if not night.is_in_play() or #squad.standing == 0 then return end
  keeping.keep(night)
  night.share()
end

function night.save()
  local saved = {phase = night.phase, now = night.now, kills = night.kills, boat_at = night.boat_at}
  for name, part in pairs(PARTS) do saved[name] = part.save() end
  return saved
end

function night.load(saved)
  night.phase, night.now, night.kills, night.boat_at = saved.phase, saved.now, saved.kills, saved.boat_at
  night.title, night.reason = about("title"), nil
  for name, part in pairs(PARTS) do part.load(saved[name]) end
  night.find_places()
  update_prey()
  game.paused = false
  zoom.set(wanted_view())
  night.share()
end

local function finish(phase, sound)
  if keeping.kept and keeping.kept.level == game.level then keeping.forget() end
  night.phase, night.ended_at, night.ended_hour = phase, game.time, hour_at(night.now / rules.night_seconds)
  director.hunt({})
  game.sound.music(nil)
  game.sound.play(sound)
end

local function lose(reason)
  night.reason = reason
  finish("lost", "assets/sounds/defeat.ogg")
  game.playtest.lose(reason)
end

local function win()
  finish("won", "assets/sounds/victory.ogg")
  for _, player in ipairs(game.players) do player.enabled = false end
  survivors.wave_off()
  game.playtest.win()
end

local function count_at_the_landing(people, metres)
  local count = 0
  for _, person in ipairs(people) do
    if places.apart(person.position, rescue.landing) < metres then count = count + 1 end
  end
  return count
end

local function someone_has_arrived()
  return count_at_the_landing(squad.standing, ARRIVAL_METRES) > 0
end

-- For a little while the crew holds the horde off, so that the fallen can be helped up and aboard.
local function embark()
  local is_waiting = night.now < night.boat_at + rules.crew.seconds
  if is_waiting then rescue.give_cover() end
  survivors.embark(vehicle.berth, GATHERING_METRES, is_waiting)
  if is_waiting and count_at_the_landing(survivors.with("fallen"), GATHERING_METRES) > 0 then return end
  local has_gathered = count_at_the_landing(squad.standing, GATHERING_METRES) == #squad.standing
  if has_gathered and someone_has_arrived() and survivors.are_aboard() then win() end
end

local function advance()
  if night.phase == "search" and #survivors.with("waiting") == 0 then
    night.phase = "escort"
  elseif night.phase == "escort" then
    if not someone_has_arrived() or count_at_the_landing(survivors.with("following"), GATHERING_METRES) == 0 then
      return
    end
    night.phase, night.boat_at, survivors.shelter = "siege", night.now + rescue.seconds, rescue.landing
    rescue.light_flare()
    director.besiege()
    game.send("news", "The whole city saw that flare")
  elseif night.phase == "siege" and night.now >= night.boat_at then
    night.phase = "escape"
  elseif night.phase == "escape" then
    embark()
  end
end

-- After a collapse has moved them.
function night.find_places()
  rescue.find_landing(vehicle.kind)
  survivors.find_places(night.boat_at and rescue.landing)
end

-- Shows the way to a goal on another storey. In a siege they may go where they like.
function night.guide(member)
  local survivor = places.nearest(survivors.with("waiting"), member.position)
  local goal = survivor and survivor.position or rescue.landing
  member.way = night.phase ~= "siege" and stairs.way(member.position, goal) or nil
end

-- A few times a second is enough for this.
function night.judge()
  if squad.has_changed or survivors.has_changed then update_prey() end
  if #squad.standing == 0 and squad.is_beaten(night.now) then
    lose("The horde took you")
  elseif #survivors.with("dead") == #survivors.all then
    lose("No survivor is left")
  elseif night.now >= rules.night_seconds and not night.boat_at then
    lose("Dawn came, and the " .. vehicle.kind .. " left without you")
  else
    advance()
  end
end

function night.update(dt)
  if night.is_in_play() then
    night.now = night.now + dt
    game.time_of_day = hour_at(night.now / rules.night_seconds)
    zoom.ease(wanted_view(), dt)
    if night.boat_at then vehicle.approach(night.boat_at - night.now) end
  elseif night.phase == "won" then
    local seconds = game.time - night.ended_at
    vehicle.depart(seconds)
    zoom.ease(VIEWS.won, dt / 4)
    game.time_of_day = night.ended_hour + (30.2 - night.ended_hour) * math.min(seconds / 4, 1)
  end
end

-- What the screen and the bots are told. `night` has, among other things:
--   survivors  for each: state, health from 0 to 1, position (a table of x, y and z), storey and on_roof
--   landing    storey and on_roof. The storey is 0 on the ground, 1 upstairs, and so on up to the roof
--   vehicle    "boat", "bus" or "helicopter"
--   kept       the level, title and seconds of the night that can be resumed, if there is one
-- Each player's `me` has their health and kit, and:
--   indoors    whether they are in a building, and not on it
--   way        if their goal is on another storey, the `position` and `kind` of what to take: "door", "up" or "down"
--   at_stairs  whether their `prompt` is about a flight of stairs
function night.share()
  local people = {}
  for index, survivor in ipairs(survivors.all) do
    local person = places.height_of(survivor.position)
    person.state, person.position = survivor.state, survivor.position
    person.health = math.max(survivor.health, 0) / rules.survivor.health
    people[index] = person
  end
  game.share("night", {
    phase = night.phase,
    title = night.title,
    seconds = night.now // 1,
    boat_in = night.boat_at and math.max(math.ceil(night.boat_at - night.now), 0),
    vehicle = vehicle.kind,
    mood = director.mood,
    survivors = people,
    landing = places.height_of(rescue.landing),
    kept = keeping.kept,
    kills = night.kills,
    reason = night.reason,
  })
  squad.share()
end

return night
