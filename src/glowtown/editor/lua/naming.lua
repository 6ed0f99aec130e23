-- A dialog that asks for a name, and stays open with the reason if that is refused.
local kit = require("glowtown.kit")

-- `asking` has a title, help, a name, a verb and make(name), and may have extra() for more widgets.
-- Returns it while the dialog should stay.
return function(asking, log)
  local stays = ui.dialog(asking.title, {width = 400})
  kit.note(asking.help)
  asking.name = ui.text_field("Name", asking.name, {focus = not asking.has_focus})
  asking.has_focus = true
  local submitted = ui.was("submitted")
  if asking.extra then asking.extra() end
  if asking.problem then ui.label(asking.problem, {colour = kit.COLOURS.error}) end
  local pressed = kit.buttons({asking.verb, "Cancel"}, asking.name ~= "")
  ui.end_dialog()
  if pressed == 1 or submitted then
    if asking.make(asking.name) then return nil end
    asking.problem, asking.has_focus = (log.news or {}).text, false
  elseif pressed == 2 or not stays then
    return nil
  end
  return asking
end
