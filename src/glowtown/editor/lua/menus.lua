-- The menu bar. A project's commands come after these, or in menus of their own.
local kit = require("glowtown.kit")
local commands = self.commands

local ORDER = {"File", "Project", "Edit", "Add", "Prefab", "View", "Help"}
local MENUS = {
  File = {
    "Save", "-", "Import...", "New script...", "Relink...", "-", "Export glTF...", "Export with interiors...",
    "Pack...", "-", "Publish...", "Publish for itch.io...", "Build for Windows...", "Build for Linux...",
    "Build for macOS...", "-", "Quit",
  },
  Project = {},
  Edit = {
    "Undo", "Redo", "-", "Cut", "Copy", "Paste", "Duplicate", "Delete", "-", "Select all", "Select nothing", "-",
    "Group", "Parent to the last selected", "Unparent", "Align to surface", "-",
    "Lock", "Unlock", "Unlock all", "Hide", "Unhide", "Unhide all",
  },
  Prefab = {
    "Make a prefab...", "Group into a prefab...", "-", "Apply to prefab", "Revert to prefab", "Unpack prefab", "-",
    "Open prefab", "Close prefab",
  },
  Add = {"Add box", "Add sphere", "Add cylinder", "Add capsule", "-", "Add light", "Add empty object", "Add pond"},
  View = {
    "Frame", "Command palette...", "-", "Show Outliner", "Show Object", "Show Paint", "Show Level", "Show Assets",
    "Show Console", "-", "Reset layout",
  },
  Help = {"Controls..."},
}

local function label_of(name)
  local step = (name == "Undo" or name == "Redo") and self.state()[name:lower()]
  return step and name .. " " .. step:gsub("^%u", string.lower) or kit.title((name:gsub("^Add ", "")))
end

local function prefabs(title, use)
  if not ui.menu(title) then return end
  local listed = self.assets.listed("prefab", "")
  for _, prefab in ipairs(listed) do
    if ui.menu_item(prefab.name, {enabled = not editor.playing}) then use(prefab.path) end
  end
  if #listed == 0 then ui.menu_item("None yet: see Prefab > Make a prefab", {enabled = false}) end
  ui.end_menu()
end

local function menu(title)
  if not ui.menu(title) then return end
  for _, name in ipairs(MENUS[title] or {}) do
    if name == "-" then ui.separator() else kit.item(commands, name, label_of(name)) end
  end
  if title == "Add" then prefabs("Prefab", editor.place) end
  if title == "Prefab" then prefabs("Open by name", self.prefabs.open) end
  for number, name in ipairs(commands.in_menu(title)) do
    if number == 1 and #(MENUS[title] or {}) > 0 then ui.separator() end
    kit.item(commands, name)
  end
  ui.end_menu()
end

function on_ui()
  ui.menu_bar()
  for _, title in ipairs(ORDER) do menu(title) end
  for _, title in ipairs(commands.menus()) do
    if not MENUS[title] then menu(title) end
  end
  ui.end_menu_bar()
end
