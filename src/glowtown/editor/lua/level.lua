-- The level's own settings, its ponds, and pins whose paint has gone.
local form, kit = require("glowtown.form"), require("glowtown.kit")
local orphans = kit.cached(function() return self.orphans() end)

local function water()
  for number = 1, self.ponds() do
    if ui.tree("Pond " .. number, true) then
      form.show(self, "pond " .. number)
      if ui.button("Remove") then self.remove_pond(number) end
      ui.end_tree()
    end
  end
  if ui.button("Add a pond") then editor.run("Add pond") end
  ui.tooltip("In the middle of the view. For rivers and the sea, paint water on the map.")
end

local function pins(listed)
  kit.note("These buildings were edited, and then painted over. Paint there again to bring one back.")
  for _, pin in ipairs(listed) do
    ui.label(pin.label)
    ui.same_line()
    if ui.button("Forget") then self.unpin(pin.id) end
  end
end

local function contents()
  if ui.collapse("Settings", true) then form.show(self, "level") end
  if ui.collapse("Water", true) then water() end
  local listed = orphans(self.revision)
  if #listed > 0 and ui.collapse("Orphaned pins", true) then pins(listed) end
end

function on_ui()
  kit.dock("Level", "right", contents)
end
