-- First person: walk with WASD, click to shoot the lanterns, and hold the right button to look through the scope.

local function stone(position, scale, colour, tiling)
  game.spawn("box", {position = position, scale = scale, colour = colour, texture = "art/stone.png", tiling = tiling, body = {kind = "static"}})
end
game.time_of_day, game.fog = 15.5, 0.1
stone({0, -0.5, 0}, {600, 1, 600}, "#d9c29a", {150, 150})
for i = 1, 40 do
  local x, z, height = math.sin(i * 2.4) * (5 + i), -8 - i * 2, 2 + i * 7 % 5 + i // 5
  stone({x, height / 2, z}, {2, height, 2}, "#d98a5f", {1, height / 2})
  game.spawn("sphere", {position = {x, height + 0.7, z}, colour = "#20c8ff", glow = 0.6, tags = "lantern"})
end

local hero = game.spawn("capsule", {position = {0, 1.1, 0}, body = {kind = "character"}})
game.camera.follow(hero)
game.camera.mode, game.camera.direction, game.input.pointer_locked = "first_person", {0, 0, -1}, true
game.input.bind("scope", {"MouseRight", "PadLeftTrigger"})

local HAND, ALONG = vec3(-0.22, -0.2, 0.55), quat.from_euler(90, 0, 0) -- +X is to the left
local gun = game.spawn(nil, {parent = game.camera, position = HAND, name = "gun"})
for _, part in ipairs({{"box", 0, 0, 0.055, 0.55, "#8a5630"}, {"cylinder", 0.02, 0.4, 0.025, 0.7, "#6b7482"},
    {"cylinder", 0.055, 0.05, 0.04, 0.26, "#39404c"}, {"cylinder", 0.055, -0.08, 0.03, 0.01, "#7fd8ff"}}) do
  local shape, y, z, width, length, colour = table.unpack(part)
  game.spawn(shape, {parent = gun, position = {0, y, z}, rotation = ALONG, scale = {width, length, width}, colour = colour, shadow = false})
end

function on_tick()
  hero:walk(game.input.move * 6)
  game.camera.degrees = game.camera.degrees * 0.6 + (game.input.held("scope") and 12 or 62) * 0.4
  if not game.input.pressed("fire") then return end
  game.sound.play("shot")
  gun.local_position = HAND - vec3(0, 0, 0.08)
  gun:tween(0.25, {position = HAND})
  local hit = game.raycast(game.camera.position, game.camera.direction)
  if hit then game.particles(hit.position, {kind = "chip", colour = hit.entity.colour, size = 0.15, speed = 6}) end
  if hit and hit.entity:has_tag("lantern") then hit.entity:destroy() end
end

function on_ui()
  local hole = math.min(ui.width, ui.height) * 0.45
  if game.camera.degrees < 30 then ui.hud_circle(hole + 2000, "centre", {outline = 2000, colour = "black"}) end
  ui.hud_text(#game.tagged("lantern") .. " lanterns left", "top_right")
  ui.touch_button("scope", "Scope")
end
