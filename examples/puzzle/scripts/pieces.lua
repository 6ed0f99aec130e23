-- What levels are made of. All of it stands in one upright plane, so a place is just x and y.

local pieces = {WOOD = "#f59e2e"}
local DEPTH, OUTWARD = 1.6, {0, 0, 1}
local STONE, IRON, MOVING, GOAL = "#dfe6ee", "#8894ab", "#4cc3f0", "#55dd88"

-- A box that runs from one place to another.
local function bar(x1, y1, x2, y2, thickness, colour, body)
  return game.spawn("box", {
    position = {(x1 + x2) / 2, (y1 + y2) / 2, 0},
    rotation = quat.from_axis_angle(OUTWARD, math.deg(math.atan(y2 - y1, x2 - x1))),
    scale = {vec3(x2 - x1, y2 - y1, 0):length(), thickness, DEPTH},
    colour = colour,
    body = body or {kind = "static"},
  })
end

function pieces.stone(x1, y1, x2, y2)
  bar(x1, y1, x2, y2, 0.3, STONE)
end

-- The only thing that the player can knock out.
function pieces.wood(name, x1, y1, x2, y2)
  local block = bar(x1, y1, x2, y2, 0.7, pieces.WOOD)
  block.name, block.tags = name, {"wood"}
end

function pieces.ball(x, y)
  game.spawn("sphere", {name = "ball", position = {x, y, 0}, scale = 0.9, colour = "#ff4d5e", body = {drag = 0.05},
    script = "scripts/ball.lua"})
end

function pieces.weight(x, y)
  game.spawn("sphere", {position = {x, y, 0}, scale = 1.2, colour = IRON, body = {mass = 12}})
end

function pieces.cup(x, y)
  bar(x - 1.25, y, x + 1.25, y, 0.3, GOAL)
  for side = -1, 1, 2 do bar(x + side * 1.1, y, x + side * 1.3, y + 1.3, 0.3, GOAL) end
  game.spawn(nil, {name = "cup", position = {x, y + 0.4, 0}, body = {kind = "trigger", size = {1.8, 0.4, DEPTH}},
    light = {colour = GOAL, reach = 4}})
end

-- It turns about a pin, `share` of the way along it, from `least` to `most` degrees.
function pieces.plank(x1, y1, x2, y2, share, least, most)
  local pin = vec3(x1, y1, 0):lerp({x2, y2, 0}, share)
  game.spawn("cylinder", {position = pin, rotation = quat.from_axis_angle({1, 0, 0}, 90),
    scale = {0.28, DEPTH + 0.3, 0.28}, colour = "white"})
  local plank = bar(x1, y1, x2, y2, 0.3, MOVING, {mass = 2})
  plank:hinge(nil, {at = pin, axis = OUTWARD, least = least, most = most})
  return plank
end

-- A plank that hangs until something lands on the switch at x, y, and then swings up by `degrees`, clockwise.
function pieces.gate(x1, y1, x2, y2, degrees, x, y)
  pieces.plank(x1, y1, x2, y2, 0, -degrees, 0).name = "gate"
  game.spawn("box", {position = {x, y, 0}, scale = {1.4, 0.4, 1.2}, colour = MOVING, body = {kind = "trigger"},
    script = "scripts/switch.lua"})
end

return pieces
