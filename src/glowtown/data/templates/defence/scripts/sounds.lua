-- Plays the game's effects, but none so often that thirty towers make a din.

local sounds = {}

local LEAST_TICKS_APART = {brazier = 9, prism = 6, toll = 20}

local last_played = {}

function sounds.play(name)
  local ticks = game.ticks
  if last_played[name] and math.abs(ticks - last_played[name]) < (LEAST_TICKS_APART[name] or 3) then return end
  last_played[name] = ticks
  game.sound.play(("assets/sounds/%s.ogg"):format(name))
end

return sounds
