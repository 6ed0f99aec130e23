-- What the built-in panels share.
local kit = {
  QUIET = "#a9b3c6",
  COLOURS = {info = "#7d889e", warning = "#ffc759", error = "#ff7a7a"},
  PREFAB = "#6fb7ff",
  raised = {},
  in_front = {},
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

function kit.tooltip(text)
  if kit.is_pointed_at then ui.tooltip(text) end
end

-- A button that is lit while `is_on`.
function kit.toggle(label, is_on) return ui.button(label, is_on and {selected = true} or nil) end

-- Brings a panel's tab to the front. One that is there already must not take the focus from a field.
function kit.raise(title) kit.raised[title] = not kit.in_front[title] end

-- It makes way for the game, unless it `stays`, and afterwards is in front again if it was before.
function kit.dock(title, side, contents, stays)
  if editor.playing and not stays then
    kit.raised[title] = kit.in_front[title]
    return
  end
  kit.in_front[title] = ui.dock(title, side, kit.raised[title] and {focus = true} or nil)
  kit.is_pointed_at = kit.in_front[title] and ui.is_pointed_at()
  if kit.in_front[title] then contents() end
  kit.raised[title] = nil
  ui.end_dock()
end

-- A command's line in a menu.
function kit.item(commands, name, label)
  local command = commands.about(name)
  local options = {shortcut = command.shortcut, enabled = command.available}
  if ui.menu_item(label or name, options) then editor.run(name) end
end

-- A command's button.
function kit.button(command, label, is_enabled)
  if ui.button(label, {enabled = is_enabled ~= false}) then editor.run(command) end
end

-- Side by side. The first is lit as the usual answer, and Enter presses it.
-- Returns the number of the one that was pressed.
function kit.buttons(labels, can_accept)
  local pressed
  ui.spacing(4)
  for number, label in ipairs(labels) do
    if number > 1 then ui.same_line() end
    if ui.button(label, {selected = number == 1, enabled = number > 1 or can_accept ~= false}) then pressed = number end
    if number == 1 and can_accept ~= false and ui.was("submitted") then pressed = 1 end
  end
  return pressed
end

return kit
