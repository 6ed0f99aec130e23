-- Spoilers: wins every level in par. Watch it with `glowtown play examples/puzzle --bot-name solver`.

local ANSWERS = {{"lid", "chock"}, {"prop", "chock"}, {"plug", "shelf", "chock"}, {"post", "shelf"}}

local function click_when_shown(label)
  while true do
    for _, shown in ipairs(bot.buttons) do
      if shown == label then return bot.click(label) end
    end
    wait(0.2)
  end
end

function on_start()
  for number, answer in ipairs(ANSWERS) do
    click_when_shown(number == 1 and "Downhill" or "Next level")
    wait(0.5)
    for _, name in ipairs(answer) do
      bot.aim(bot.find(name))
      bot.press("knock")
      wait(name == "shelf" and 3 or 1)
    end
  end
end
