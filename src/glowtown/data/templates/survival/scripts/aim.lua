-- Where a charge would land, and the ring that shows it.

local places = require("places")
local rules = require("rules")
local squad = require("squad")

local aim = {}

local HAND = vec3(0, 1.1, 0)
local RING = {colour = "#ff4a30", scale = 1.2, tags = "aim"}
local RING_LIFT = vec3(0, 0.3, 0) -- clear of kerbs and rubble

-- A mouse says how far. A stick or a finger says only which way.
local function throw_offset(member)
  local ray = member.input.device == "keys" and member.input.pointer
  if not ray or ray.direction.y >= 0 then return places.flat(member.player.aim):normalised() * rules.charge.near end
  local offset = ray.origin - ray.direction * ((ray.origin.y - member.position.y) / ray.direction.y) - member.position
  return offset:normalised() * math.min(offset:length(), rules.charge.far)
end

-- It drops short of any wall in its way.
function aim.landing_of(member)
  local from, offset = member.position + HAND, throw_offset(member)
  local way = offset:normalised()
  local hit = offset:length() > 0.1 and places.trace(from, way, offset:length())
  return places.under(hit and hit.position - way * 0.4 or from + offset)
end

-- The rings are found by their tag, since a saved night brings its own. A bot has no pointer, and needs none.
function aim.move_rings()
  local rings = game.tagged("aim")
  for _, member in ipairs(squad.standing) do
    if member.charges > 0 and member.player.enabled and member.input.pointer then
      local ring = table.remove(rings, 1) or game.spawn("assets/models/ring.glb", RING)
      ring.position = aim.landing_of(member) + RING_LIFT
    end
  end
  for _, ring in ipairs(rings) do ring:destroy() end
end

return aim
