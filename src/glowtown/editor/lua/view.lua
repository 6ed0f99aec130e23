-- Commands and settings of the 3D view, and resizing the map.
local kit = require("glowtown.kit")
local tools, view = self.tools, self.view
local margins

local function command(name, run, shortcut, when)
  editor.command(name, run, {menu = "View", shortcut = shortcut, when = when})
end

command("Top view", function() view.top = not view.top end, "T")
command("Floor slice", function() view.slice_at(not tools.storey and 0 or nil) end, "C")
command("Floor up", function() view.slice_at((tools.storey or -1) + 1) end, "PageUp")
command("Floor down", function() view.slice_at((tools.storey or 0) - 1) end, "PageDown")
command("Collider outlines", function() tools.colliders = not tools.colliders end, "O")

for _, name in ipairs({"usual", "low", "medium", "high"}) do
  local quality = name ~= "usual" and name or nil
  command("Quality: " .. name, function() tools.quality = quality end, nil,
    function() return tools.quality ~= quality end)
end

editor.command("Resize the map...", function() margins = {left = 0, top = 0, right = 0, bottom = 0} end,
  {menu = "Edit", when = function() return self.state().has_map end})

local function ask_for_margins()
  local stays = ui.dialog("Resize the map", {width = 400})
  kit.note("Add cells on any side, or cut them off with a negative number. "
    .. "Objects, pins and ponds keep their places on the map.")
  for _, side in ipairs({"left", "right", "top", "bottom"}) do
    margins[side] = math.floor(ui.number_field(kit.title(side), margins[side], {least = -9999, most = 9999, step = 1}))
  end
  local size = view.map_size()
  local width, height = size.width + margins.left + margins.right, size.height + margins.top + margins.bottom
  ui.label(("From %d x %d to %d x %d cells."):format(size.width, size.height, width, height))
  if margins.left ~= 0 or margins.top ~= 0 then
    kit.note("Buildings take their looks from their places, so those that hold no objects may change.")
  end
  local pressed = kit.buttons({"Resize", "Cancel"}, width > 0 and height > 0)
  ui.end_dialog()
  local is_done = pressed == 1 and view.resize_map(margins.left, margins.top, margins.right, margins.bottom)
  if is_done or pressed == 2 or not stays then margins = nil end
end

function on_ui()
  if margins then ask_for_margins() end
end
