-- The one night that is kept for later. The engine saves the city, and `on_save` adds what the scripts know.

-- `kept` has the night's level, title and seconds, for the title screen. It is nil if there is none.
local keeping = {}

local SLOT = "night"

local function note(kept)
  keeping.kept = kept
  game.store("kept", kept)
end

function keeping.recall()
  keeping.kept = game.stored("kept")
end

function keeping.keep(night)
  if game.save(SLOT) then note({level = game.level, title = night.title, seconds = night.now // 1}) end
end

function keeping.forget()
  game.delete_save(SLOT)
  note(nil)
end

-- The save may be damaged, or its level may be gone from the game.
function keeping.resume()
  local has_read, was_there = pcall(game.load, SLOT)
  if not has_read then print(was_there) end
  if not (has_read and was_there) then keeping.forget() end
end

return keeping
