-- What stands in a building comes down with it, and ends on top of the rubble.

local places = require("places")

local falling = {}

local FALLS = {"goal", "waiting", "following", "fallen", "supply", "flare"}
local BREAKS = {"arrow", "gap", "helipad"}
local SETTLED_SECONDS = 4.5

local function tagged_on(floor, tags)
  local found = {}
  for _, tag in ipairs(tags) do
    for _, thing in ipairs(game.tagged(tag)) do
      local at = thing.position
      if at.y > floor.base - 0.5 and game.city.building_at(at) == floor.building then found[#found + 1] = thing end
    end
  end
  return found
end

-- `then_call` is called each time that they have moved.
function falling.begin(floor, then_call)
  local things, dropped_at = tagged_on(floor, FALLS), {}
  for _, thing in ipairs(tagged_on(floor, BREAKS)) do thing:destroy() end
  for index, thing in ipairs(things) do
    thing.position = places.flat(thing.position) + places.UP * floor.base
    dropped_at[index] = thing.position
  end
  then_call()
  game.after(SETTLED_SECONDS, function()
    for index, thing in ipairs(things) do
      local at = dropped_at[index]
      if thing.exists and thing.position == at then thing.position = places.under(at + places.UP * 30) end
    end
    then_call()
  end)
end

return falling
