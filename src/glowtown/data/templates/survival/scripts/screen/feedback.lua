-- What tells a player that something has just happened: flashes, shakes, news, and sounds of their own.

local look = require("screen.look")
local settings = require("screen.settings")

local feedback = {}

local NEWS_SECONDS = 3.5
local GAIN_SECONDS = 1.4
local HURT_SECONDS = 0.6
local HIT_SECONDS = 0.18

-- The latest of each kind of message, with when it came.
local latest, loops, listens_at = {}, {}, 0

function feedback.reset()
  latest, loops, listens_at = {}, {}, 0
end

local function shake(strength)
  if strength > 0 and settings.get("shake") then client.shake(math.min(strength, 1)) end
end

function feedback.hear(name, data)
  latest[name] = {data = data, at = client.time}
  if name == "hurt" then
    shake(0.25 + data / 60)
  elseif name == "shake" then
    shake(data[3] / 8 - client.player.position:distance({data[1], 0, data[2]}) / 50)
  end
end

-- What is left of a message's time, from 1 down to 0, and the message. Nothing once that has passed.
local function fading(name, seconds)
  local left = latest[name] and 1 - (look.now - latest[name].at) / seconds
  if left and left > 0 then return left, latest[name].data end
end

local function set_loop(file, volume)
  loops[file] = loops[file] or client.sound.play(file, {loop = true, volume = 0})
  loops[file].volume = volume
end

-- `me` is false outside play.
function feedback.update_sounds(me)
  if me and look.now < listens_at then return end
  listens_at = look.now + 0.25
  set_loop("assets/sounds/heartbeat.ogg", me and me.health < 0.3 and 1 or 0)
  set_loop("assets/sounds/moans.ogg", me and math.sqrt(#client.agents_near(client.player.position, 22, 60) / 60) or 0)
end

local function draw_hit(left, killed)
  local colour = look.faded(killed and look.RED or "#ffffff", left)
  ui.hud_circle(26 + 16 * (1 - left), "centre", {colour = colour, outline = 3})
end

function feedback.draw(me)
  local redness = math.max(fading("hurt", HURT_SECONDS) or 0, (0.35 - me.health) * 1.6)
  if redness > 0 then
    local whole = {width = look.width, height = look.height, colour = look.faded("#c1121f", redness)}
    ui.hud_image("assets/pictures/vignette.png", "centre", whole)
  end
  local left, data = fading("hit", HIT_SECONDS)
  if left then draw_hit(left, data) end
  left, data = fading("gained", GAIN_SECONDS)
  if left then ui.hud_text(data, "centre", {y = left * 26 - 80, size = 22, colour = look.faded(look.GOLD, left * 3)}) end
  left, data = fading("news", NEWS_SECONDS)
  if left then
    local colour = look.faded("#ffffff", left * 5)
    ui.hud_text(data, "centre", {y = -look.height * 0.22, size = 30, width = look.width - 40, colour = colour})
  end
end

return feedback
