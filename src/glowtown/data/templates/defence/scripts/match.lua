-- How the game stands: its phase, the wave, the gold and the light. All players share one purse.

local rules = require("rules")
local town = require("town")

local match = {}

local SLOT = "town"

-- The phases are "title", "break", "wave", "won" and "lost". `clock` is the time spent in this one.
function match.reset()
  match.restore({
    phase = "title", wave = 1, clock = 0, gold = rules.gold, light = rules.light, foes = 0, kills = 0, bounty = 0,
  })
end

function match.restore(state)
  match.state = state
  game.paused = false
  game.share("can_continue", #game.saves() > 0)
  match.set_scene()
end

-- The sun sinks a little with each wave.
function match.set_scene()
  local state, hours = match.state, rules.hours
  game.time_of_day = hours.first + (hours.last - hours.first) * (state.wave - 1) / math.max(#rules.waves - 1, 1)
  town.open_gates(rules.waves[state.wave].gates)
  game.sound.music(state.phase == "wave" and "assets/music/battle.ogg" or "assets/music/building.ogg", {fade = 2})
end

function match.enter(phase)
  match.state.phase = phase
  match.state.clock = 0
  match.set_scene()
end

function match.begin()
  match.enter("break")
end

function match.is_in_play()
  return match.state.phase == "break" or match.state.phase == "wave"
end

function match.seconds_to_wave()
  return (match.state.wave == 1 and rules.first_break or rules.later_breaks) - match.state.clock
end

function match.finish(has_won)
  match.enter(has_won and "won" or "lost")
  game.delete_save(SLOT)
  game.sound.music(nil)
  game.sound.play(has_won and "assets/sounds/victory.ogg" or "assets/sounds/defeat.ogg")
  if has_won then
    town.celebrate()
    game.playtest.win()
  else
    town.put_out()
    game.playtest.lose("wave " .. match.state.wave)
  end
end

function match.keep()
  if match.is_in_play() then game.save(SLOT) end
end

-- The save may be damaged.
function match.resume()
  local has_read, was_there = pcall(game.load, SLOT)
  if not has_read then print(was_there) end
  if not (has_read and was_there) then game.share("can_continue", false) end
end

function match.share()
  local state = match.state
  game.share("match", {
    phase = state.phase,
    wave = state.wave,
    seconds = state.phase == "break" and math.ceil(match.seconds_to_wave()) or nil,
    gold = math.floor(state.gold),
    light = state.light,
    foes = state.foes,
    kills = state.kills,
  })
  game.playtest.measure("gold", state.gold)
  game.playtest.measure("light", state.light)
  game.playtest.measure("pressure", state.foes)
end

return match
