-- First person: walk with WASD, click to shoot the lanterns, and hold the right button to look through the scope.

game.time_of_day, game.fog = 16.8, 0.05
game.spawn("box", {position = {0, -0.5, 0}, scale = {900, 1, 900}, colour = "#c9a36b", body = {kind = "static"}})
for i = 1, 40 do
  local x, z, height = math.sin(i * 2.4) * (3 + i), 8 + i * 2.5, 1 + i * 7 % 5 + i / 6
  game.spawn("box", {position = {x, height / 2, z}, scale = {1.6, height, 1.6}, colour = "#b5654a", body = {kind = "static"}})
  game.spawn("sphere", {position = {x, height + 0.5, z}, colour = "#40e0ff", glow = 1, tags = "lantern"})
end

local hero = game.spawn("capsule", {position = {0, 1.1, 0}, body = {kind = "character"}})
game.camera.follow(hero)
game.camera.mode, game.input.pointer_locked = "first_person", true
game.input.bind("scope", {"MouseRight", "PadLeftTrigger"})

local HAND = vec3(-0.2, -0.19, 0.5) -- +X is to the left
local gun = game.spawn(nil, {parent = game.camera, position = HAND, name = "gun"})
local function part(shape, position, width, length, colour)
  local along = quat.from_euler(90, 0, 0)
  game.spawn(shape, {parent = gun, position = position, rotation = along, scale = {width, length, width}, colour = colour, shadow = false})
end
part("box", {0, 0, 0}, 0.06, 0.5, "#8a5630")
part("cylinder", {0, 0.02, 0.35}, 0.025, 0.6, "#59616e")
part("cylinder", {0, 0.055, 0.05}, 0.05, 0.24, "#39404c")

function on_tick()
  hero:walk(game.input.move * 6)
  game.camera.degrees = game.camera.degrees + ((game.input.held("scope") and 12 or 62) - game.camera.degrees) * 0.4
  if not game.input.pressed("fire") then return end
  local hit = game.raycast(game.camera.position, game.camera.direction)
  game.sound.play("shot")
  gun.local_position = HAND - vec3(0, 0, 0.08)
  gun:tween(0.25, {position = HAND})
  if hit then game.particles(hit.position, {kind = "chip", colour = hit.entity.colour, size = 0.15, speed = 6}) end
  if hit and hit.entity:has_tag("lantern") then hit.entity:destroy() end
end

function on_ui()
  if game.camera.degrees < 30 then ui.hud_circle(ui.height * 0.45 + 1000, "centre", {outline = 2000, colour = "black"}) end
  ui.hud_text(#game.tagged("lantern") .. " lanterns left")
  ui.touch_button("scope", "Scope")
end
