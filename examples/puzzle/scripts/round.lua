-- One try at one level. Its `state` is "title", "playing", "won" or "lost".

local levels = require("levels")
local round = {number = 1, moves = 0, state = "title"}

function round.begin(number)
  round.number, round.moves, round.state = number, 0, "playing"
  game.load_level(game.level) -- which clears the board
end

function round.knock_out(block)
  round.moves = round.moves + 1
  game.particles(block.position,
    {kind = "chip", colour = block.colour, count = 20, size = 0.25, extent = {0.7, 0.7, 1.4}})
  game.sound.play("hit")
  block:destroy()
end

-- The fewest moves that a level has ever been won in, if it has been.
function round.best(number)
  return game.stored(levels[number].name)
end

function round.win()
  if round.state ~= "playing" then return end
  round.state, round.ended = "won", game.time
  if round.number == #levels then game.playtest.win() end
  game.store(levels[round.number].name, math.min(round.moves, round.best(round.number) or round.moves))
  game.sound.play("win")
  for _, colour in ipairs({"gold", "cyan", "pink"}) do
    game.particles(game.find("cup").position,
      {kind = "chip", colour = colour, count = 30, size = 0.18, seconds = 3, velocity = {0, 8, 1}, glow = 1})
  end
end

function round.lose()
  if round.state ~= "playing" then return end
  round.state, round.ended = "lost", game.time
  game.playtest.lose(levels[round.number].name)
  game.sound.play("lose")
end

return round
