-- Questions that keep work from being lost, asking for a name, and the list of controls.
local kit = require("glowtown.kit")
local ask_for_name = require("glowtown.naming")
local files = self.files
local naming, shows_controls

local QUESTIONS = {
  closing = {
    title = "Unsaved changes", text = "Save the changes to %s before closing?",
    labels = {"Save", "Don't save", "Cancel"}, answers = {"save", "discard", "cancel"},
  },
  recovery = {
    title = "Recover your work", text = "The editor was closed with unsaved edits, last made at %s.",
    labels = {"Recover them", "Discard them"}, answers = {"recover", "discard"},
  },
  conflict = {
    title = "Changed on disk", text = "Another program has changed %s, and you have unsaved edits to it.",
    labels = {"Keep my edits", "Load the file"}, answers = {"mine", "theirs"},
  },
  newer = {
    title = "A newer version",
    text = "The project has %s already. If you replace it, whatever uses it changes too, and its import options stay.",
    labels = {"Replace", "Keep both", "Cancel"}, answers = {"replace", "both", "cancel"},
  },
  image = {
    title = "A picture",
    text = "What is %s? As the map it replaces the city. As a texture it covers the shape under it, or a new box.",
    labels = {"The map", "A texture", "Cancel"}, answers = {"map", "texture", "cancel"},
  },
}
local CONTROLS = {
  {"Select", "Click, or drag a box. Shift adds"}, {"Orbit", "Middle drag, or Alt + drag"},
  {"Pan", "Shift + middle drag, or Space + drag"}, {"Zoom", "Wheel"}, {"Fly", "Right button, with <W> <A> <S> <D> <Q> <E>"},
  {"Pick up a paint", "Ctrl + click"}, {"Cancel a drag", "Escape"},
}

local function ask(question)
  local wording = QUESTIONS[question.kind]
  local stays = ui.dialog(wording.title)
  ui.label(wording.text:format(question.subject))
  local pressed = kit.buttons(wording.labels)
  ui.end_dialog()
  if pressed or not stays then files.answer(wording.answers[pressed] or "cancel") end
end

local function controls()
  local stays = ui.dialog("Controls", {width = 480})
  local first, last = ui.rows(#shows_controls, {height = math.min(ui.height * 0.6, 520)})
  for number = first, last do ui.row(shows_controls[number][1], {detail = shows_controls[number][2]}) end
  ui.end_rows()
  if kit.buttons({"Close"}) or not stays then shows_controls = nil end
  ui.end_dialog()
end

local function selected_name()
  local id = table.remove(editor.selection)
  return id and self.label(id):gsub("%.%w+$", ""):gsub("[^%w_ -]", "_") or ""
end

editor.command("New script...", function()
  local help = "A Lua file in scripts/. It is attached to the selected objects."
  naming = {title = "New script", help = help, name = selected_name(), verb = "Create"}
  function naming.make(name)
    local path = files.new_script(name)
    if path and #editor.selection > 0 then editor.set(editor.selection, "script", path) end
    return path
  end
end)

editor.command("Make a prefab...", function()
  local help = "The object and its children become a file in prefabs/, to place again and again."
  naming = {title = "Make a prefab", help = help, name = selected_name(), verb = "Create", make = self.make_prefab}
end, {when = function() return self.state().selected == 1 end})

editor.command("Controls...", function()
  shows_controls = {}
  for at, row in ipairs(CONTROLS) do shows_controls[at] = {row[1], (row[2]:gsub("<(%u)>", ui.key_label))} end
  local listed = self.commands.matching("")
  table.sort(listed, function(a, b) return a.name < b.name end)
  for _, command in ipairs(listed) do
    if command.shortcut ~= "" then table.insert(shows_controls, {command.name, command.shortcut}) end
  end
end, {shortcut = "F1"})

function on_ui()
  local question = files.question
  if question then
    ask(question)
  elseif naming then
    naming = ask_for_name(naming, self.log)
  elseif shows_controls then
    controls()
  end
end
