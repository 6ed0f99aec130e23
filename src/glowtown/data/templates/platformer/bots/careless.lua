-- Runs straight ahead and never jumps, so it should never win.

function on_start()
  bot.click("Play")
  bot.move({0, 0, -1})
end
