-- The commands that need no dialog. Menus, the toolbar, the palette and shortcuts all run them by name.
local kit = require("glowtown.kit")
local command, tools = editor.command, self.tools

local function selected() return self.state().selected > 0 end

local function on_selection(name, run, shortcut) command(name, run, {shortcut = shortcut, when = selected}) end

command("Save", function() self.files.save() end, {shortcut = "Ctrl+S", in_play = true})
command("Quit", function() self.files.quit() end, {shortcut = "Ctrl+Q", in_play = true})
command("Play", function() self.play() end, {shortcut = "F5"})
command("Stop", function() self.stop() end,
  {shortcut = "F5", in_play = true, when = function() return editor.playing end})

command("Undo", function() self.undo() end, {shortcut = "Ctrl+Z", when = function() return self.state().undo end})
command("Redo", function() self.redo() end,
  {shortcut = {"Ctrl+Y", "Ctrl+Shift+Z"}, when = function() return self.state().redo end})
command("Paste", function() self.paste() end,
  {shortcut = "Ctrl+V", when = function() return self.state().can_paste end})
on_selection("Copy", function() self.copy() end, "Ctrl+C")
on_selection("Duplicate", function() self.duplicate() end, "Ctrl+D")
command("Delete", function() self.delete() end,
  {shortcut = {"Delete", "Backspace"}, when = function() return self.can_delete() end})
on_selection("Cut", function() return editor.run("Copy") and editor.run("Delete") end, "Ctrl+X")
on_selection("Align to surface", function() self.align() end, "End")
on_selection("Unparent", function() editor.set(editor.selection, "parent", nil) end, "Ctrl+Shift+G")

on_selection("Group", function() self.group("group") end)

for mark, about in pairs({locked = {"Lock", "Unlock", "K"}, hidden = {"Hide", "Unhide", "H"}}) do
  local on, off, key = table.unpack(about)
  for name, is_on in pairs({[on] = true, [off] = false}) do
    command(name, function() self.mark(mark, editor.selection, is_on) end,
      {shortcut = key, when = function() return selected() and self.is_marked(mark) ~= is_on end})
  end
  command(off .. " all", function() self.unmark_all(mark) end,
    {shortcut = "Alt+" .. key, when = function() return self.has_any(mark) end})
end

command("Parent to the last selected", function()
  local children = editor.selection
  local parent = table.remove(children)
  editor.set(children, "parent", parent)
  self.outline.set_open(parent, true)
end, {shortcut = "Ctrl+G", when = function() return self.state().selected > 1 end})

command("Select all", function() self.select_all() end, {shortcut = "Ctrl+A"})
command("Select nothing", function() editor.selection = {} end, {shortcut = {"Ctrl+Shift+A", "Escape"}})
command("Frame", function() self.frame() end, {shortcut = "F"})

local function add(path)
  kit.raise("Object")
  if tools.tool == "paint" then tools.tool = "move" end
  return editor.place(path)
end

for _, shape in ipairs({"box", "sphere", "cylinder", "capsule"}) do
  command("Add " .. shape, function() add(shape) end)
end
command("Add empty object", function() add("") end)
command("Add light", function()
  local id = add("")
  if not id then return end
  local x, y, z = table.unpack(editor.get(id, "position"))
  for field, value in pairs({name = "light", light = {}, position = {x, y + 3, z}}) do editor.set(id, field, value) end
end)
command("Add pond", function()
  self.add_pond()
  kit.raise("Level")
end)

for tool, key in pairs({select = "Q", move = "W", rotate = "E", scale = "R", paint = "B"}) do
  command(kit.title(tool) .. " tool", function() tools.tool = tool end, {shortcut = key})
end
command("Snap", function() tools.snap = not tools.snap end, {shortcut = "X"})
command("Local axes", function() tools.local_axes = not tools.local_axes end, {shortcut = "L"})
command("Smaller brush", function() tools.brush_size = math.max(tools.brush_size - 1, 1) end, {shortcut = "["})
command("Larger brush", function() tools.brush_size = math.min(tools.brush_size + 1, 32) end, {shortcut = "]"})

for _, title in ipairs({"Outliner", "Object", "Paint", "Level", "Assets", "Console"}) do
  command("Show " .. title, function() kit.raise(title) end)
end
command("Reset layout", function() ui.load_layout("") end)
