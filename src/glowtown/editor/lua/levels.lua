-- The project's levels: which is open, which the game starts in, and making more.
local kit, ask_for_name = require("glowtown.kit"), require("glowtown.naming")
local levels = self.levels
local listed = kit.cached(function() return levels.listed() end)
local asking

local MAPS = {"64 x 64 cells", "128 x 128 cells", "256 x 256 cells", "None: objects only"}

local function open_level()
  for _, level in ipairs(listed(self.revision)) do
    if level.is_open then return level end
  end
end

local function new()
  local map = MAPS[1]
  asking = {title = "New level", verb = "Create", name = "", help = "Scripts go to it with game.load_level(name)."}
  function asking.extra() map = ui.dropdown("Map", map, MAPS) end
  function asking.make(name) return levels.add(name, tonumber(map:match("^%d+")) or 0) end
end

local function duplicate(level)
  asking = {title = "Duplicate level", verb = "Duplicate", name = level.name .. "-2"}
  asking.help = ("A copy of %s as it stands, with a map of its own."):format(level.name)
  function asking.make(name) return levels.duplicate(level.path, name) end
end

local function rename(level)
  asking = {title = "Rename level", verb = "Rename", name = level.name}
  asking.help = "Console will list any scripts that still have the old name."
  function asking.make(name) return levels.rename(level.path, name) end
end

local function is_not_first() return not open_level().is_first end

editor.command("New level...", new, {menu = "Project", shortcut = "Ctrl+N"})
editor.command("Duplicate level...", function() duplicate(open_level()) end, {menu = "Project"})
editor.command("Rename level...", function() rename(open_level()) end, {menu = "Project"})
editor.command("Start the game in this level", function() levels.start_in(open_level().path) end,
  {menu = "Project", when = is_not_first})
editor.command("Delete level", function() levels.delete(open_level().path) end, {menu = "Project", when = is_not_first})
editor.command("Show Levels", function() kit.raise("Levels") end, {menu = "Project"})
editor.command("Show Legend", function() kit.raise("Legend") end, {menu = "Project"})
editor.command("Open another project...", function()
  levels.wants_another_project = true
  self.files.quit()
end, {menu = "Project", shortcut = "Ctrl+O"})

local function menu(level)
  if not (kit.is_pointed_at and ui.context_menu()) then return end
  if ui.menu_item("Duplicate...") then duplicate(level) end
  if ui.menu_item("Rename...") then rename(level) end
  if ui.menu_item("Start here", {enabled = not level.is_first}) then levels.start_in(level.path) end
  if ui.menu_item("Delete", {enabled = not level.is_first}) then levels.delete(level.path) end
  ui.end_context_menu()
end

local function contents()
  local current = open_level()
  if ui.button("New") then new() end
  ui.same_line()
  if ui.button("Duplicate") then duplicate(current) end
  if ui.button("Rename") then rename(current) end
  ui.same_line()
  if ui.button("Start here", {enabled = not current.is_first}) then levels.start_in(current.path) end
  kit.tooltip("Have the game start in the open level.")
  ui.separator()
  for _, level in ipairs(listed(self.revision)) do
    if ui.row(level.name, {selected = level.is_open, detail = level.is_first and "starts here" or ""}) then
      levels.open(level.path)
    end
    menu(level)
  end
  ui.separator()
  kit.note("Click a level to open it. Unsaved edits are kept, and Save writes them all.")
end

function on_ui()
  kit.dock("Levels", "left", contents)
  asking = asking and not editor.playing and ask_for_name(asking, self.log) or nil
end
