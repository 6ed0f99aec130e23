-- Starts the game, and then does nothing. It should never win.

local Bot = require("built_in_bot")

function on_start()
  while true do
    Bot.work_menus()
    wait(1)
  end
end
