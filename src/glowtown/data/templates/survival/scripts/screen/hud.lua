-- The objective, the minimap, and what the player has left.

local look = require("screen.look")
local markers = require("screen.markers")
local rules = require("rules")

local hud = {}

local PROMPTS = {board = "{board}: board it up", pull = "Hold {board}: pull the boards off", help = "Helping them up"}
local STAIRS_PROMPTS = {board = "{board}: board up the stairs", mend = "Hold {board}: mend the stairs"}
local STATES = {waiting = look.GREY, following = look.GREEN, fallen = look.RED, dead = "#3a3f4a"}
local MAP_MARKS = {
  {tag = "supply", colour = "#ffffff", size = 4, near = true},
  {tag = "drum", colour = "#ff8c42", size = 5, near = true},
  {tag = "following", colour = look.GREEN, size = 5},
  {tag = "fallen", colour = look.RED, size = 8},
  {tag = "waiting", colour = look.GOLD, size = 9},
}
local MAP_REACH = 75
local KIT = {
  {name = "ammo", picture = "assets/pictures/bullet.png"},
  {name = "charges", picture = "assets/pictures/charge.png"},
  {name = "planks", picture = "assets/pictures/plank.png"},
}

local function objective(night)
  if night.phase == "search" then
    local left = look.count(night.survivors, "waiting")
    return left == 1 and "Find the last survivor" or ("Find %d survivors"):format(left), look.GOLD
  elseif night.phase == "escort" then
    return night.landing.on_roof and "Lead them to the roof" or "Lead them to the landing", look.BLUE
  elseif night.phase == "siege" then
    return ("Hold out: the %s comes in %s"):format(night.vehicle, look.clock(night.boat_in)), look.RED
  elseif look.count(night.survivors, "fallen") > 0 then
    return "Help the fallen aboard!", look.RED
  end
  return ("Get to the %s!"):format(night.vehicle), look.BLUE
end

local marks, marks_expire = {}, 0

local function find_marks(here)
  marks_expire = look.now + 0.25 -- in every frame, this would be the dearest part of the screen
  marks = {{position = client.find("landing"), colour = look.BLUE, size = 9}}
  for _, kind in ipairs(MAP_MARKS) do
    for _, at in ipairs(client.tagged(kind.tag)) do
      if not kind.near or at:distance(here) < MAP_REACH then
        marks[#marks + 1] = {position = at, colour = kind.colour, size = kind.size}
      end
    end
  end
end

local function draw_map()
  local size = math.min(190, look.width * 0.28, look.height * 0.3)
  ui.hud_map("top_right", {size = size, reach = MAP_REACH, marks = marks})
end

local function draw_players(night)
  local seconds_left = math.max(rules.night_seconds - night.seconds, 0)
  local colour = seconds_left < 90 and not night.boat_in and look.RED or "white"
  ui.hud_image("assets/pictures/moon.png", "top_left", {x = 44, width = 24, colour = colour})
  ui.hud_text(look.clock(seconds_left) .. " to dawn", "top_left", {x = 76, y = 17, size = 20, colour = colour})
  for index, person in ipairs(night.survivors) do
    local x = index * 34 - 20
    ui.hud_image("assets/pictures/person.png", "top_left", {x = x, y = 50, width = 30, colour = STATES[person.state]})
    if person.state == "following" then
      ui.hud_bar(person.health, "top_left", {x = x + 2, y = 84, width = 26, height = 5, colour = look.GREEN})
    end
  end
end

local function draw_kit(me)
  local width = math.min(220, look.width - 296)
  local colour = me.health < 0.3 and look.RED or look.GREEN
  ui.hud_image("assets/pictures/heart.png", "bottom_left", {y = 22, width = 28, colour = colour})
  ui.hud_bar(me.health, "bottom_left", {x = 52, y = 26, width = width, height = 20, colour = colour})
  ui.hud_bar(me.breath, "bottom_left", {x = 52, y = 16, width = width, height = 6, colour = look.BLUE})
  ui.hud_rectangle(222, 44, "bottom_right", {x = 12, y = 12, colour = look.SHADE, rounding = 8})
  for index, item in ipairs(KIT) do
    local x, tint = (#KIT - index) * 68 + 20, me[item.name] > 0 and "white" or look.RED
    ui.hud_image(item.picture, "bottom_right", {x = x, y = 20, width = 28, colour = tint})
    ui.hud_text(me[item.name], "bottom_right", {x = x + 29, y = 21, size = 26, colour = tint})
  end
end

local function draw_touch_buttons()
  ui.touch_button("throw", "Charge", "bottom_right", {x = 16, y = 72})
  ui.touch_button("board", "Boards", "bottom_right", {x = 100, y = 72})
  ui.touch_button("pause", "II", "top_left", {y = 100, size = 44})
end

-- Where it won't fit beside the clock, it goes below: on an upright screen, below the map too.
local function objective_y()
  if look.width >= 760 then return 20 end
  return look.is_short() and 48 or 158
end

function hud.reset()
  marks_expire = 0
end

-- After each tick.
function hud.update(night, me)
  local player = client.player
  markers.update(night, me, player)
  if look.now >= marks_expire then find_marks(player.position) end
end

function hud.draw(night, me)
  draw_map()
  draw_players(night)
  draw_kit(me)
  if look.device == "touch" then draw_touch_buttons() end
  local text, colour = objective(night)
  look.caption(text, "top", objective_y(), look.is_short() and 20 or 24, colour)
  if me.health == 0 then look.caption("You are down. A friend can help you up", "centre", 70, 22, look.RED) end
  local prompt = me.at_stairs and STAIRS_PROMPTS[me.prompt] or PROMPTS[me.prompt]
  if prompt then look.caption(look.with_buttons(prompt), "centre", 70, 18) end
  if me.progress then ui.hud_bar(me.progress, "centre", {y = 98, width = 140, height = 8, colour = look.GOLD}) end
  markers.draw()
end

return hud
