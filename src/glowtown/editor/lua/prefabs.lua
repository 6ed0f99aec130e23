-- Commands for prefabs and their instances.
local prefabs = self.prefabs

local function is_instance() return prefabs.is_instance() end
local function differs() return prefabs.is_instance() and #prefabs.overrides() > 0 end

editor.command("Open prefab", function() prefabs.open_instance(table.remove(editor.selection)) end,
  {shortcut = "P", when = is_instance})
editor.command("Close prefab", function() prefabs.close() end,
  {shortcut = "Shift+P", when = function() return prefabs.opened() end})
editor.command("Apply to prefab", function() prefabs.apply() end, {when = differs})
editor.command("Revert to prefab", function() prefabs.revert() end, {when = differs})
editor.command("Unpack prefab", function() prefabs.unpack() end, {when = is_instance})

editor.command("Group into a prefab...", function() return self.group("") and editor.run("Make a prefab...") end,
  {when = function() return self.state().selected > 1 end})
