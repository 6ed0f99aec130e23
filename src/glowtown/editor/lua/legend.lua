-- What the map's colours mean, and the building types and kits behind them.
local kit, ask_for_name = require("glowtown.kit"), require("glowtown.naming")
local legend = self.levels.legend
local meanings = kit.cached(function() return legend.meanings() end)
local models = kit.cached(function() return {"none", table.unpack(legend.models())} end)
local STYLES, KITS = legend.styles(), legend.kits()
local OWN_KIT = KITS[#KITS]
local chosen, shows_pieces = "house", false
local asking, scrolled_to

-- A change repaints maps and rebuilds the city, so it is made only once its widget is let go of.
local draft

local function drafted(key, value, widget, apply)
  local shown = draft and draft.key == key and draft.value or value
  local new = widget(shown)
  if new ~= shown then draft = {key = key, value = new, apply = new ~= value and apply} end
end

local function colours(meaning)
  for number, colour in ipairs(meaning.colours) do
    local label = number == 1 and "Colour" or "Colour " .. number
    drafted(colour, colour, function(shown) return ui.colour_picker(label, shown) end,
      function(new) legend.change_colour(colour, new) end)
    kit.tooltip("Maps are repainted to match, so the city stays as it is.")
  end
  if ui.button("Add a colour") then legend.add_colour(meaning.name) end
  kit.tooltip("Several colours can mean the same thing.")
  if #meaning.colours > 1 then
    ui.same_line()
    if ui.button("Remove the last") then legend.remove_colour(meaning.colours[#meaning.colours]) end
  end
end

-- Either end pushes the other along.
local function range(meaning, key, labels, least, most, help)
  local pair = meaning.building[key]
  for side, label in ipairs(labels) do
    local function field(shown) return ui.number_field(label, shown, {least = least, most = most, step = 1}) end
    drafted(label, pair[side], field, function(new)
      legend.set(meaning.name, key, side == 1 and {new, math.max(new, pair[2])} or {math.min(new, pair[1]), new})
    end)
    kit.tooltip(help)
  end
end

local function pieces(meaning)
  kit.note("Each is a model of one piece of wall. Start with Horizontal: the others can be made from it.")
  for _, piece in ipairs(meaning.building.pieces) do
    local now = piece.model == "" and "none" or piece.model
    local model = ui.dropdown(kit.title(piece.name), now, models(self.revision))
    model = kit.is_pointed_at and ui.dropped("model") or model
    if model ~= now then legend.set_piece(meaning.name, piece.name, model == "none" and "" or model) end
  end
end

local function building(meaning)
  local kind = meaning.building
  local function set(key, value)
    if value ~= kind[key] then legend.set(meaning.name, key, value) end
  end
  set("style", ui.dropdown("Style", kind.style, STYLES))
  range(meaning, "floors", {"Fewest floors", "Most floors"}, 1, 100, "Each building has a number between these.")
  range(meaning, "side", {"Shortest side", "Longest side"}, 2, 64, "Paint is cut into lots of this size, in cells.")
  set("setbacks", ui.checkbox("Setbacks", kind.setbacks))
  kit.tooltip("Whether tall ones step in as they rise.")
  set("interior", ui.checkbox("Interior", kind.interior))
  kit.tooltip("Whether it has rooms, stairs and furniture.")
  local walls = ui.dropdown("Kit", shows_pieces and OWN_KIT or kind.kit, KITS)
  kit.tooltip("Models that take the place of its walls.")
  shows_pieces = walls == OWN_KIT and kind.kit ~= OWN_KIT
  if walls == OWN_KIT then pieces(meaning) else set("kit", walls) end
  if meaning.is_custom and ui.button("Remove this type") then legend.remove_type(meaning.name) end
end

local function choose(name) chosen, shows_pieces = name, false end

local function new_type()
  asking = {title = "New building type", verb = "Create", name = "", help = "It gets a colour of its own in Paint."}
  function asking.make(name)
    local is_added = legend.add_type(name)
    if is_added then choose(name:lower():match("^%s*(.-)%s*$")) end
    return is_added
  end
end

editor.command("New building type...", function()
  kit.raise("Legend")
  new_type()
end)

local function contents()
  local all, shown = meanings(self.revision), nil
  for number, meaning in ipairs(all) do
    if meaning.name == chosen then shown = number end
  end
  local first, last = ui.rows(#all, {height = 162, show = shown ~= scrolled_to and shown or nil})
  scrolled_to = shown
  for number = first, last do
    local meaning = all[number]
    local look = {colour = meaning.colours[1], selected = number == shown, detail = meaning.colours[1] or "no colour"}
    if ui.row(kit.title(meaning.name), look) and not draft then choose(meaning.name) end
  end
  ui.end_rows()
  if ui.button("New building type") then new_type() end
  ui.separator()
  if shown then colours(all[shown]) end
  if shown and all[shown].building then building(all[shown]) end
  ui.separator()
  local path = legend.path
  kit.note(path == "" and "These are the usual colours. A change makes a legend file." or "Kept in " .. path .. ".")
end

local function ask_about(name)
  local stays = ui.dialog("A legend", {width = 480})
  ui.label(("By %s, the map's colours mean something else. Was the map painted for it, or should the city stay as it "
    .. "is, and its map take the new colours?"):format(name))
  local pressed = kit.buttons({"Read the map by it", "Keep the city", "Cancel"})
  ui.end_dialog()
  if pressed or not stays then legend.answer(({"read", "repaint"})[pressed] or "cancel") end
end

function on_ui()
  kit.dock("Legend", "right", contents)
  if draft and not ui.is_editing() then
    if draft.apply then draft.apply(draft.value) end
    draft = nil
  end
  local offered = legend.offered
  if offered then ask_about(offered) elseif asking then asking = ask_for_name(asking, self.log) end
end
