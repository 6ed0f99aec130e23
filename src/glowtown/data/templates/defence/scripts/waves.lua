-- The round of breaks and waves, and the two ways in which it ends.

local gloom = require("gloom")
local match = require("match")
local routes = require("routes")
local rules = require("rules")
local sounds = require("sounds")
local structures = require("structures")
local town = require("town")

local waves = {}

local SLOW_TICKS = 5 -- between the things that needn't be done in every tick

-- After a new level or a load.
function waves.reset()
  gloom.reset()
  gloom.set_strength(rules.waves[match.state.wave].strength)
end

-- Whoever doesn't wait out a break is paid for the time.
function waves.call()
  local state = match.state
  if state.phase ~= "break" then return end
  local wave, worth = rules.waves[state.wave], 0
  state.gold = state.gold + math.ceil(match.seconds_to_wave()) * rules.gold_per_second_early
  state.sent = {}
  for _, foe in ipairs(rules.foes) do
    state.sent[foe.name] = 0
    worth = worth + foe.worth * (wave[foe.name] or 0)
  end
  state.bounty = wave.gold / math.max(worth, 1)
  state.turn = 0
  gloom.set_strength(wave.strength)
  match.enter("wave")
  sounds.play("horn")
end

-- The open gates take turns to let out all who are due. Returns how many are still to come.
local function pour(state, wave)
  state.turn = state.turn + 1
  local gate = town.gates[state.turn % math.min(wave.gates, #town.gates) + 1]
  local to_come = 0
  for _, foe in ipairs(rules.foes) do
    local all = wave[foe.name] or 0
    local due = math.ceil(all * math.min(state.clock / wave.seconds, 1))
    if due > state.sent[foe.name] then gloom.spawn(foe.name, due - state.sent[foe.name], gate) end
    state.sent[foe.name] = due
    to_come = to_come + all - due
  end
  return to_come
end

local function end_wave(state)
  if state.foes > 0 then gloom.clear() end
  state.foes = 0
  if state.wave == #rules.waves then return match.finish(true) end
  state.wave = state.wave + 1
  structures.mend_all()
  routes.note_change()
  sounds.play("cleared")
  match.enter("break")
  match.keep()
end

local function fight(state)
  local dimmed = gloom.burn_arrivals()
  if dimmed > 0 then
    state.light = math.max(state.light - dimmed, 0)
    town.flicker()
    sounds.play("toll")
  end
  state.foes = pour(state, rules.waves[state.wave]) + gloom.count()
  if state.light == 0 then
    match.finish(false)
  elseif state.foes == 0 or state.clock > rules.longest_wave then
    end_wave(state)
  end
end

function waves.update(dt)
  local state = match.state
  state.clock = state.clock + dt
  if state.phase == "break" and match.seconds_to_wave() <= 0 then waves.call() end
  if state.phase == "wave" and game.ticks % SLOW_TICKS == 0 then fight(state) end
end

return waves
