-- Heaps up towers round the lantern, and builds no maze. It needs no plan, so it can play any map.

local hands = require("hands")

local TOWERS = {"brazier", "mortar", "brazier", "prism"}

function on_start()
  hands.start()
  local built = {}
  for count = 1, 150 do
    -- Two turns in three, it upgrades what it has.
    if count <= 8 or count % 3 == 0 then
      built[#built + 1] = {TOWERS[count % #TOWERS + 1], math.random(-3, 2), math.random(-3, 2)}
      hands.build(table.unpack(built[#built]))
    else
      hands.build(table.unpack(built[math.random(#built)]))
    end
  end
  hands.call_the_rest()
end
