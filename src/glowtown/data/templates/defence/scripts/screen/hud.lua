-- The gold, the light, the wave, the bar of tools, and what the chosen tool would do.

local buttons = require("buttons")
local look = require("screen.look")
local rules = require("rules")

local hud = {}

local CALL_BUTTONS = {keys = "Enter", gamepad = "Y", touch = "Tap"}

local function plate(box, colour, outline)
  ui.hud_rectangle(box.width, box.height, "top_left", {
    x = box.left, y = box.top, colour = colour, rounding = 9, outline = outline,
  })
end

-- Centred on a box, and `down` from its top.
local function text_on(box, text, down, size, colour, backing)
  local x = box.left + (box.width - ui.width) / 2
  ui.hud_text(text, "top", {x = x, y = box.top + down, size = size, colour = colour, backing = backing})
end

local function draw_purse(match)
  local box = {left = 44, top = 8, width = 206, height = 40}
  local share = match.light / rules.light
  plate(box, look.PANEL)
  ui.hud_image(look.picture("gold"), "top_left", {x = 50, y = 14, width = 28})
  ui.hud_text(match.gold, "top_left", {x = 81, y = 16, size = 22, colour = look.GOLD})
  ui.hud_image(look.picture("lantern"), "top_left", {x = 134, y = 10, width = 36})
  ui.hud_bar(share, "top_left", {
    x = 168, y = 18, width = 74, height = 20, colour = share > 0.35 and "#e09a1c" or "#e2492f",
    text = tostring(match.light),
  })
end

local function forecast(number)
  local wave, parts = rules.waves[number], {}
  for _, foe in ipairs(rules.foes) do
    if wave[foe.name] then parts[#parts + 1] = ("%d %ss"):format(wave[foe.name], foe.name) end
  end
  local foes = table.concat(parts, ", ")
  if number == 1 then return foes .. " will follow the arrows. Build beside them." end
  local has_new_gate = math.min(wave.gates, #client.tagged("gate")) > rules.waves[number - 1].gates
  return has_new_gate and "A new gate opens! " .. foes or foes
end

local function draw_wave(match, box, is_pointed_at)
  local title = ("Wave %d of %d"):format(match.wave, #rules.waves)
  if match.phase == "wave" then
    return text_on(box, ("%s: %d to go"):format(title, match.foes), 4, 16, look.CREAM, look.PANEL)
  end
  plate(box, is_pointed_at and "#5f48a8" or look.RAISED)
  plate(box, look.GOLD, 2)
  text_on(box, ("%s in %d s"):format(title, match.seconds), 3, 17, look.CREAM)
  local bonus = match.seconds * rules.gold_per_second_early
  text_on(box, ("%s to start now, for %d gold"):format(CALL_BUTTONS[client.input.device], bonus), 22, 14, look.GOLD)
  text_on(box, forecast(match.wave), 50, 14, look.LILAC, look.PANEL)
end

local function draw_card(index, tool, box, match, me)
  local numbers, is_chosen = rules[tool], tool == me.tool
  local is_dear = numbers.cost and numbers.cost > match.gold
  plate(box, (is_chosen or tool == me.over) and look.RAISED or look.PANEL)
  plate(box, is_chosen and look.GOLD or "#ffffff20", 2)
  ui.hud_image(look.picture(tool), "top_left", {
    x = box.left + 9, y = box.top + 2, width = box.width - 18, colour = is_dear and "#9088a8" or "white",
  })
  text_on(box, numbers.title, box.height - 30, 13, look.CREAM)
  text_on(box, numbers.cost or "", box.height - 17, 14, is_dear and look.RED or look.GOLD)
  local key = client.input.device == "keys" and index or ""
  ui.hud_text(key, "top_left", {x = box.left + 6, y = box.top + 4, size = 13, colour = look.LILAC})
end

local function advice(me)
  local offer = me.offer
  if rules[me.over] then return rules[me.over].about, look.CREAM end
  if offer.problem then return offer.problem, look.RED end
  if offer.verb == "Upgrade" then
    return ("Upgrade to level %d for %d gold"):format(offer.level, offer.cost), look.GREEN
  end
  if offer.verb == "Sell" then return ("Sell for %d gold"):format(-offer.cost), look.GREEN end
  if offer.verb == "Bridge" then return ("Bridge for %d gold"):format(offer.cost), look.GREEN end
  return rules[me.tool].about, look.CREAM
end

local function draw_touch_buttons(above_bar)
  local y = ui.width < 600 and above_bar + 56 or 12
  ui.touch_button("pause", "Menu", "top_right", {x = 8, y = 6, size = 46})
  ui.touch_button("build", "Build", "bottom_right", {x = 12, y = y, size = 72})
  ui.touch_button("zoom", "Zoom", "bottom_right", {x = 22, y = y + 86, size = 52})
end

-- Beside the bar if there is room, and otherwise above it.
local function draw_controls(bar_left, above_bar)
  local y, size = bar_left < 215 and above_bar + 50 or 16, look.is_short() and 12 or 13
  ui.hud_text(look.controls(), "bottom_left", {y = y, size = size, colour = look.CREAM, backing = look.PANEL})
end

function hud.draw(match, me)
  local boxes = buttons.lay_out({width = ui.width, height = ui.height})
  local above_bar = ui.height - boxes[me.tool].top + 10
  for index, tool in ipairs(rules.tools) do draw_card(index, tool, boxes[tool], match, me) end
  draw_touch_buttons(above_bar)
  draw_purse(match)
  local text, colour = advice(me)
  ui.hud_text(text, "bottom", {y = above_bar, size = 15, colour = colour, width = ui.width - 40, backing = look.PANEL})
  draw_wave(match, boxes.call, me.over == "call")
  if match.wave == 1 and match.phase == "break" then draw_controls(boxes[rules.tools[1]].left, above_bar) end
  if client.shared("is_barred") then
    text_on(boxes.call, "The Gloom will break in along the red arrows", 80, 15, look.RED, look.PANEL)
  end
end

return hud
