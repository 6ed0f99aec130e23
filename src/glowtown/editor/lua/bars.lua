-- The toolbar and the status line.
local kit = require("glowtown.kit")
local tools, view = self.tools, self.view
local state = kit.cached(function() return self.state() end)

local TOOLS = {
  {"select", "Click or drag a box to select (Q)"},
  {"move", "Drag an arrow, or the object itself (W)"},
  {"rotate", "Drag a ring (E)"},
  {"scale", "Drag a handle (R)"},
  {"paint", "Paint roads, water and buildings on the map (B)"},
}
local STEPS = {rotate = {"snap_degrees", "degrees", 0.5}, scale = {"snap_scale", "times", 0.01}}

local function toggle(label, setting, help)
  local is_on = tools[setting]
  if kit.toggle(label, is_on) then tools[setting] = not is_on end
  kit.tooltip(help)
end

local function editing_tools()
  local current = tools.tool
  for _, tool in ipairs(TOOLS) do
    local name = kit.title(tool[1])
    if kit.toggle(name, current == tool[1]) then editor.run(name .. " tool") end
    kit.tooltip(tool[2])
  end
  ui.separator()
  toggle("Snap", "snap", "Keep to whole steps (X). Holding Ctrl in a drag does the opposite.")
  local setting, unit, speed = table.unpack(STEPS[current] or {"snap_metres", "metres", 0.01})
  tools[setting] = math.max(ui.vector_field("Step", {tools[setting]}, {speed = speed})[1], 0.01)
  kit.tooltip("The size of a step, in " .. unit)
  ui.separator()
  toggle("Local axes", "local_axes", "Move and rotate along the object's own axes (L)")
  toggle("Follow slopes", "align_to_surface", "Turn objects to stand on the surface that they are put on")
end

local function button(label, is_on, command, help)
  if kit.toggle(label, is_on) then editor.run(command) end
  kit.tooltip(help)
end

local function views()
  local storey = tools.storey
  ui.separator()
  button("Top", view.top, "Top view", "Look straight down, with the grid of cells (T)")
  button("Slice", storey ~= nil, "Floor slice", "Cut buildings open, to furnish any storey (C)")
  if not storey then return end
  button("Down", false, "Floor down", "The storey below (Page Down)")
  button("Up", false, "Floor up", "The storey above (Page Up)")
  ui.label(storey == 0 and "Ground floor" or "Floor " .. storey)
end

local function toolbar()
  local playing = editor.playing
  local name = playing and "Stop" or "Play"
  ui.toolbar("top")
  kit.is_pointed_at = ui.is_pointed_at()
  if kit.toggle(name, playing) then editor.run(name) end
  kit.tooltip(playing and "Back to editing (F5)" or "Play the level as it stands, saved or not (F5)")
  ui.separator()
  if playing then
    kit.note("Nothing that happens in play changes the level.")
  else
    editing_tools()
    views()
  end
  ui.end_toolbar()
end

local function status_line()
  local now, news = state(self.revision), self.log.news
  local importing, task = self.assets.importing(), self.files.task()
  ui.toolbar("bottom")
  ui.label(now.dirty and "Unsaved" or "Saved", {colour = now.dirty and kit.COLOURS.warning or kit.QUIET})
  ui.separator()
  local objects = now.objects .. (now.objects == 1 and " object" or " objects")
  kit.note(now.selected > 0 and now.selected .. " of " .. objects or objects)
  ui.separator()
  if importing or task then
    if ui.button("Cancel") then (importing and self.assets.cancel_imports or self.files.cancel_tasks)() end
    ui.label(importing and ("Importing %s: %.0f%%"):format(importing.name, 100 * importing.share) or task)
    ui.separator()
  end
  if news then
    ui.label(news.text, {colour = news.level ~= "info" and kit.COLOURS[news.level] or nil})
  else
    kit.note(self.hint)
  end
  ui.end_toolbar()
end

function on_ui()
  toolbar()
  status_line()
end
