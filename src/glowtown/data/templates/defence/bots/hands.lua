-- What the bots share. They build as a person does: choose a tool, point at a tile, and press.

local hands = {}

local TILE_METRES = 6

function hands.start()
  repeat
    bot.click("Play")
    wait(0.5)
  until bot.shared("match").phase ~= "title"
end

-- `x` and `y` count tiles east and south from the one to the lantern's south-east.
-- It saves up if it must, and gives up a place that is refused.
function hands.build(tool, x, y)
  bot.press(tool)
  bot.aim(bot.find("lantern") + vec3(x + 0.5, 0, y + 0.5) * TILE_METRES)
  wait(0.3 + 0.2 * math.random())
  while bot.shared("me").offer.problem do
    if not bot.shared("me").offer.cost then return end
    bot.press("call")
    wait(0.5)
  end
  bot.press("build")
  wait(0.1)
end

function hands.call_the_rest()
  while true do
    bot.press("call")
    wait(1)
  end
end

return hands
