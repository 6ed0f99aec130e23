-- Last Light. This file passes the engine's hooks on to the modules beside it; client.lua draws the screen.

local aim = require("aim")
local boards = require("boards")
local director = require("director")
local explosives = require("explosives")
local falling = require("falling")
local keeping = require("keeping")
local night = require("night")
local places = require("places")
local rifle = require("rifle")
local rules = require("rules")
local squad = require("squad")
local supplies = require("supplies")
local survivors = require("survivors")
local view = require("view")

local SLOW_TICKS = 4 -- between the checks that needn't be made in every tick

local ticks, skips_title = 0, false

function on_start()
  game.show_hints = false
  game.input.bind("throw", {"MouseRight", "Q", "PadRightBumper", "PadEast"})
  game.input.bind("board", {"E", "PadWest"})
  game.input.bind("pause", {"Escape", "P", "PadStart"})
  game.input.bind("retry", {"R"})
  keeping.recall()
  night.reset()
end

function on_level()
  night.reset()
  if skips_title then night.begin() end
end

function on_save()
  return night.save()
end

function on_load(saved)
  night.load(saved)
end

function on_player_joined(player, is_back)
  if night.is_in_play() then squad.enlist(player, is_back) else player.enabled = false end
  view.apply(player)
  night.share()
end

function on_player_left(player)
  squad.see_off(player, night.now)
end

local function go_to(level, straight_in)
  local is_known = level == game.level
  for _, name in ipairs(rules.levels) do is_known = is_known or level == name end
  if not is_known then return end
  skips_title = straight_in
  game.load_level(level)
end

function on_message(name, data, player)
  if name == "upright" then return view.fit(player, data == true) end
  -- The rest come from menus. Nobody may pause or restart a night that friends are playing.
  if night.is_in_play() and #game.players > 1 then return end
  if name == "pause" then
    game.paused = data == true and night.is_in_play() and not game.online
    if data == true then night.keep() end
  elseif name == "leave" then
    night.keep()
    go_to(game.level, false)
  elseif name == "resume" and not night.is_in_play() then
    keeping.resume()
    night.share()
  elseif name == "play" and night.phase == "title" then
    night.begin()
  elseif name == "start" or name == "show" then
    go_to(data, name == "start")
  end
end

local function play(dt, is_slow_tick)
  squad.update(dt, night.now)
  survivors.update(dt, night.now)
  for _, member in ipairs(squad.standing) do
    rifle.update(member, night.now)
    explosives.handle(member)
    boards.update(member, dt, night.now)
    if is_slow_tick then
      supplies.gather(member)
      night.guide(member)
    end
  end
  if is_slow_tick then
    director.update(dt * SLOW_TICKS, squad.standing)
    game.playtest.measure("pressure", director.pressure)
    night.judge()
  end
end

function on_tick(dt)
  ticks = ticks + 1
  night.update(dt)
  explosives.update(dt)
  aim.move_rings()
  if night.is_in_play() then play(dt, ticks % SLOW_TICKS == 0) end
  if ticks % SLOW_TICKS == 0 then night.share() end
end

function on_attack(target, damage)
  if not night.is_in_play() then return end
  local survivor = survivors.of(target)
  if survivor then survivors.hurt(survivor, damage) else squad.hurt(squad.members[target.number], damage, night.now) end
end

function on_blast(position, radius)
  explosives.on_blast(position, radius)
  for _, member in ipairs(night.is_in_play() and squad.standing or {}) do
    local share = 1 - places.apart(member.position + places.UP, position) / (radius * 0.8)
    if share > 0 then squad.hurt(member, rules.charge.self_damage * share, night.now) end
  end
end

function on_collapse(building, floor)
  explosives.on_collapse(building)
  falling.begin(floor, night.find_places)
end

function on_crush(player, damage)
  local member = night.is_in_play() and squad.members[player.number]
  if member then squad.hurt(member, math.min(damage / 4, 60), night.now) end
end

function on_deaths(_, positions)
  if night.is_in_play() then night.kills = night.kills + #positions end
end
