-- One night, from its title screen to its end: the clock, the phases, and winning and losing.

local director = require("director")
local explosives = require("explosives")
local keeping = require("keeping")
local layout = require("layout")
local places = require("places")
local rescue = require("rescue")
local rules = require("rules")
local squad = require("squad")
local survivors = require("survivors")
local view = require("view")

-- `phase` is title, search, escort, siege, escape, won or lost. `now` counts seconds of play.
local night = {}

-- The share of the night that has gone, and the hour. Dusk and dawn linger, since they look best.
local HOURS = {{0, 17.7}, {0.22, 18.9}, {0.85, 28.6}, {1, 29.7}}
local ARRIVAL_METRES = 5
local GATHERING_METRES = 16
local SIEGE_VIEW = 1.6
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

function night.is_in_play()
  return night.phase ~= "title" and night.phase ~= "won" and night.phase ~= "lost"
end

function night.reset()
  layout.complete()
  night.phase, night.now, night.kills, night.reason, night.boat_at = "title", 0, 0, nil, nil
  night.title = about("title")
  for _, part in ipairs({squad, survivors, explosives, rescue}) do part.reset() end
  director.reset(about("harshness") or 1)
  for _, player in ipairs(game.players) do player.enabled = false end
  game.time_of_day, game.paused = hour_at(0), false
  view.set(2)
  night.share()
end

function night.begin()
  night.phase = "search"
  view.set(1)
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
  survivors.shelter = night.boat_at and rescue.landing
  update_prey()
  game.paused = false
  view.set(night.boat_at and SIEGE_VIEW or 1)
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
  survivors.embark(rescue.landing, GATHERING_METRES)
  view.set(2.4)
  game.playtest.win()
end

local function has_gathered(followers)
  local _, player_metres = places.nearest(squad.standing, rescue.landing)
  local _, survivor_metres = places.nearest(followers, rescue.landing)
  return player_metres < ARRIVAL_METRES and survivor_metres < GATHERING_METRES
end

local function everyone_is_aboard(followers)
  for _, member in ipairs(squad.standing) do
    if member.position:distance(rescue.landing) > GATHERING_METRES then return false end
  end
  return has_gathered(followers)
end

local function advance(followers)
  if night.phase == "search" and #survivors.with("waiting") == 0 then
    night.phase = "escort"
  elseif night.phase == "escort" and has_gathered(followers) then
    night.phase, night.boat_at, survivors.shelter = "siege", night.now + rescue.seconds, rescue.landing
    rescue.light_flare()
    director.besiege()
    view.set(SIEGE_VIEW)
    game.send("news", "The whole city saw that flare")
  elseif night.phase == "siege" and night.now >= night.boat_at then
    night.phase = "escape"
  elseif night.phase == "escape" and everyone_is_aboard(followers) then
    win()
  end
end

-- A few times a second is enough for this.
function night.judge()
  local followers = survivors.with("following")
  if squad.has_changed or survivors.has_changed then update_prey() end
  if #squad.standing == 0 and squad.is_beaten(night.now) then
    lose("The horde took you")
  elseif #survivors.with("dead") == #survivors.all then
    lose("No survivor is left")
  elseif night.now >= rules.night_seconds and not night.boat_at then
    lose("Dawn came, and the " .. rescue.vehicle .. " left without you")
  else
    advance(followers)
  end
end

function night.update(dt)
  if night.is_in_play() then
    night.now = night.now + dt
    game.time_of_day = hour_at(night.now / rules.night_seconds)
    if night.phase == "siege" then rescue.approach(night.boat_at - night.now) end
  elseif night.phase == "won" then
    local seconds = game.time - night.ended_at
    rescue.depart(seconds)
    game.time_of_day = night.ended_hour + (30.2 - night.ended_hour) * math.min(seconds / 4, 1)
  end
end

-- What the screen and the bots are told, besides `me` (see squad.share):
--   survivors  for each: state, health from 0 to 1, position as {x, y, z}, storey and on_roof
--   landing    storey and on_roof. The storey is 0 on the ground, 1 upstairs, and so on up to the roof
--   vehicle    "boat", "bus" or "helicopter"
--   kept       the level, title and seconds of the night that can be resumed, if there is one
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
    vehicle = rescue.vehicle,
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
