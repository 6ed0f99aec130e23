-- What the built-in panels share.
local kit = {
  QUIET = "#a9b3c6",
  COLOURS = {info = "#7d889e", warning = "#ffc759", error = "#ff7a7a"},
  raised = {},
}

-- Wraps `ask` so that it is called again only when its arguments change. Pass a revision among them.
function kit.cached(ask)
  local known, answer
  return function(...)
    local key = table.concat({...}, "\0")
    if key ~= known then known, answer = key, ask(...) end
    return answer
  end
end

function kit.title(name) return (name:gsub("_", " "):gsub("^%l", string.upper)) end

function kit.note(text) ui.label(text, {colour = kit.QUIET}) end

-- Brings a panel's tab to the front.
function kit.raise(title) kit.raised[title] = true end

function kit.dock(title, side, contents)
  if ui.dock(title, side, kit.raised[title] and {focus = true}) then contents() end
  kit.raised[title] = nil
  ui.end_dock()
end

-- A command's line in a menu.
function kit.item(commands, name, label, checked)
  local command = commands.about(name)
  local options = {shortcut = command.shortcut, enabled = command.available, checked = checked}
  if ui.menu_item(label or name, options) then editor.run(name) end
end

-- Side by side. The first is lit as the usual answer. Returns the number of the one that was pressed.
function kit.buttons(labels, can_accept)
  local pressed
  ui.spacing(4)
  for number, label in ipairs(labels) do
    if number > 1 then ui.same_line() end
    if ui.button(label, {selected = number == 1, enabled = number > 1 or can_accept ~= false}) then pressed = number end
  end
  return pressed
end

return kit
