-- What is on the screen in each state of a round.

local levels, round = require("levels"), require("round")
local screens = {}

local function score()
  local level = levels[round.number]
  ui.hud_text(("%s  ·  Moves %d  ·  Par %d"):format(level.name, round.moves, level.par), "top", {y = 10, size = 20})
end

local function retry_or_leave()
  if ui.button("Retry") then round.begin(round.number) end
  ui.same_line()
  if ui.button("Levels") then round.state = "title" end
end

function screens.title()
  ui.heading("Knock On")
  ui.label("Knock out the wooden blocks, and get the red ball into the green cup in as few moves as you can.")
  for number, level in ipairs(levels) do
    local best = round.best(number)
    if ui.button(best and ("%s: best %d"):format(level.name, best) or level.name) then round.begin(number) end
  end
end

function screens.playing()
  score()
  if round.moves == 0 then
    ui.hud_text(levels[round.number].hint, "bottom", {size = 18, width = ui.width - 32})
  else
    ui.panel("bottom_right")
    retry_or_leave()
    ui.end_panel()
  end
end

function screens.won()
  score()
  if game.time < round.ended + 1 then return end -- the menu would hide the confetti
  ui.heading(round.moves <= levels[round.number].par and "Perfect!" or "In the cup")
  if round.number == #levels then
    ui.label("That was the last level. Thank you for playing.")
  elseif ui.button("Next level") then
    round.begin(round.number + 1)
  end
  retry_or_leave()
end

function screens.lost()
  score()
  ui.heading("Missed")
  retry_or_leave()
end

return screens
