-- Finds any command by a part of its name.
local kit = require("glowtown.kit")
local search, found, cursor, is_new, chosen

editor.command("Command palette...", function() search, found, is_new = "", nil, true end,
  {shortcut = {"Ctrl+P", "Ctrl+K"}, in_play = true})

function on_ui()
  -- A frame late, since the command may open a dialog of its own.
  local name = chosen
  chosen = nil
  if name then editor.run(name) end
  if not search then return end
  local stays, picked = ui.dialog("Commands", {width = 480}), nil
  local typed = ui.text_field("", search, {hint = "Type a command", focus = is_new})
  local step = ui.was("arrow_up") and -1 or ui.was("arrow_down") and 1
  local is_changed = typed ~= search or not found
  if is_changed then search, found, cursor = typed, self.commands.matching(typed), 1 end
  if step and #found > 0 then cursor = (cursor + step - 1) % #found + 1 end
  local submitted = ui.was("submitted")
  if submitted then picked = found[cursor] end
  local height = 23 * math.min(math.max(#found, 1), 12)
  local first, last = ui.rows(#found, {height = height, show = (step or is_changed) and cursor or nil})
  for number = first, last do
    local command = found[number]
    local look = {selected = number == cursor, detail = command.available and command.shortcut or "not now"}
    if ui.row(command.name, look) then picked = command end
  end
  ui.end_rows()
  ui.label(#found > 0 and "Enter runs it, and Escape closes." or "Nothing matches.", {colour = kit.QUIET})
  ui.end_dialog()
  picked = picked and picked.available and picked
  is_new = submitted or not ui.is_editing()
  if picked or not stays then search = nil end
  chosen = picked and picked.name
end
