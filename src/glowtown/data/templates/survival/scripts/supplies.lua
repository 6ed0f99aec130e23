-- Things to pick up. Everyone gets each, so that friends needn't race for them.

local rules = require("rules")
local squad = require("squad")

local supplies = {}

local REACH = 2.5
local NAMES = {ammo = "Rounds", charges = "Charges", planks = "Planks", medkit = "Health"}

local function take(supply, kind)
  local amount = rules.supplies[kind]
  for _, member in pairs(squad.members) do
    if kind ~= "medkit" then
      member[kind] = member[kind] + amount
    elseif not member.fallen then
      member.health = math.min(member.health + amount, rules.player.health)
    end
  end
  game.send("gained", ("%s +%d"):format(NAMES[kind], amount))
  game.sound.play("pickup", {at = supply.position})
  supply:destroy()
end

local function can_reach(member, supply)
  return game.line_of_sight(member.player, supply.position + vec3(0, 1, 0))
end

function supplies.gather(member)
  for _, supply in ipairs(game.near(member.position, REACH, "supply")) do
    for kind in pairs(NAMES) do
      local is_wanted = kind ~= "medkit" or member.health < rules.player.health
      if is_wanted and supply.exists and supply:has_tag(kind) and can_reach(member, supply) then take(supply, kind) end
    end
  end
end

return supplies
