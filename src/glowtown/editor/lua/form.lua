-- Shows a form: a control for each field that its schema describes.
local kit = require("glowtown.kit")

local DRAGS = {rotation = {speed = 0.5}, scale = {speed = 0.01}, region = {speed = 1}}
local NOTHING = {up = "as the file says", legend = "the usual colours"}
local HINTS = {words = {hint = "with commas between"}}
local MIXED = "mixed"
-- These show a word in place of a mixed value, and give nil until one is chosen. The rest get a line below them.
local SAYS_MIXED = {text = true, words = true, choice = true}
local controls, known = {}, {}

local function clamped(field, number) return math.min(math.max(number, field.least), field.most) end

function controls.flag(field, label) return ui.checkbox(label, field.value) end
function controls.colour(field, label) return ui.colour_picker(label, field.value) end

function controls.text(field, label)
  if not field.mixed then return ui.text_field(label, field.value, HINTS[field.kind]) end
  local typed = ui.text_field(label, "", {hint = MIXED})
  return typed ~= "" and typed or nil
end
controls.words = controls.text

function controls.whole(field, label)
  return ui.number_field(label, field.value, {least = field.least, most = field.most, step = 1})
end

function controls.number(field, label)
  if field.most - field.least <= 24 then return ui.slider(label, field.value, field.least, field.most) end
  local number = ui.vector_field(label, {field.value}, {speed = math.max(math.abs(field.value) / 100, field.least > 0 and 0.001 or 0.01)})[1]
  return number == field.value and number or clamped(field, number)
end

function controls.numbers(field, label)
  local numbers = ui.vector_field(label, field.value, DRAGS[field.name])
  local is_changed = false
  for axis, number in ipairs(numbers) do
    if number ~= field.value[axis] then numbers[axis], is_changed = clamped(field, number), true end
  end
  return is_changed and numbers or field.value
end

function controls.choice(field, label)
  local nothing = NOTHING[field.name] or "none"
  if field.choices[1] == "" then field.choices[1] = nothing end
  local now, choices = field.value == "" and nothing or field.value, field.choices
  if field.mixed then now, choices = MIXED, {MIXED, table.unpack(choices)} end
  local choice = ui.dropdown(label, now, choices)
  if field.mixed and choice == MIXED then choice = nil end
  return field.accepts and kit.is_pointed_at and ui.dropped(field.accepts) or choice == nothing and "" or choice
end

local BY_THE_HOUR, A_COLOUR = "by the hour", "a colour"

-- Empty text, a colour, or one of any `choices`.
function controls.optional_colour(field, label)
  local now = field.value == "" and BY_THE_HOUR or field.value:find(".", 1, true) and field.value or A_COLOUR
  local choices = {BY_THE_HOUR, A_COLOUR, table.unpack(field.choices or {})}
  local is_listed = false
  for _, choice in ipairs(choices) do is_listed = is_listed or choice == now end
  if not is_listed then choices[#choices + 1] = now end
  local choice = ui.dropdown(label, now, choices)
  choice = field.accepts and kit.is_pointed_at and ui.dropped(field.accepts) or choice
  if choice == A_COLOUR then return ui.colour_picker(label .. " colour", now == A_COLOUR and field.value or "#8fb4d9") end
  return choice == BY_THE_HOUR and "" or choice
end
controls.sky = controls.optional_colour

local form = {}

function form.fields(internal, name)
  known[name] = known[name] or kit.cached(function() return internal.forms.fields(name) end)
  return known[name](internal.revision)
end

function form.show(internal, name)
  for _, field in ipairs(form.fields(internal, name)) do
    field.label = field.label or kit.title(field.name:match("%.(.*)") or field.name)
    local value = controls[field.kind](field, field.label)
    kit.tooltip(field.doc)
    local says_mixed = field.mixed and SAYS_MIXED[field.kind]
    if value ~= nil and (says_mixed or value ~= field.value) then internal.forms.set(name, field.name, value) end
    if field.mixed and not says_mixed then
      local look = {colour = kit.COLOURS.warning, detail = "match all"}
      if ui.row(field.label .. " is mixed", look) then internal.forms.match(name, field.name) end
      kit.tooltip("The last object's value is shown. Click to give it to all of them.")
    end
  end
end

return form
