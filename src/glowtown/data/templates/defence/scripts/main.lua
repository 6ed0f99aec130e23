-- Gloomtide. This file passes the engine's hooks on to the modules beside it; client.lua draws the screen.

local builders = require("builders")
local controls = require("controls")
local match = require("match")
local routes = require("routes")
local structures = require("structures")
local towers = require("towers")
local town = require("town")
local waves = require("waves")

local skips_title = false

local function set_up()
  town.found()
  match.reset()
  structures.reset()
  towers.reset()
  waves.reset()
  routes.reset()
  builders.reset()
  if skips_title then match.begin() end
  match.share()
end

function on_start()
  game.show_hints = false
  controls.bind()
  set_up()
end

on_level = set_up
on_player_joined = builders.add
on_player_left = builders.remove

function on_tick(dt)
  builders.update(dt)
  towers.update(dt)
  if match.is_in_play() then
    waves.update(dt)
    routes.update()
  end
  if game.ticks % 3 == 0 then match.share() end
end

function on_attack(target, damage)
  structures.hurt(target, damage)
end

function on_message(name, data, player)
  if name == "screen" then return builders.fit(player, data) end
  -- The rest come from menus. Nobody may pause or restart a game that friends are playing.
  if match.is_in_play() and #game.players > 1 then return end
  if name == "pause" then
    game.paused = data == true and match.is_in_play() and not game.online
  elseif name == "play" and match.state.phase == "title" then
    match.begin()
  elseif name == "continue" and match.state.phase == "title" then
    match.resume()
  elseif name == "again" or name == "title" then
    if name == "title" then match.keep() end
    skips_title = name == "again"
    game.load_level(game.level)
  end
end

-- The engine saves the city, the hordes and the entities. This is what only the scripts know.
function on_save()
  return {match = match.state, town = town.save(), structures = structures.all, shells = towers.shells}
end

function on_load(saved)
  town.restore(saved.town)
  match.restore(saved.match)
  structures.reset(saved.structures)
  towers.reset(saved.shells)
  waves.reset()
  routes.reset()
  builders.reset()
  match.share()
end
