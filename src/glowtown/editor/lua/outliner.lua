-- The level's objects as a tree. Drag one onto another to parent it, or below them all to free it.
local kit = require("glowtown.kit")
local outline, search = self.outline, ""
local rows = kit.cached(function(first, last) return outline.rows(first, last) end)

local opened = kit.cached(function() return self.prefabs.opened() end)

local MENU = {"Frame", "Duplicate", "Copy", "Paste", "Delete", "Unparent", "New script..."}
-- These are listed only when they apply.
local EXTRAS = {
  "Lock", "Unlock", "Hide", "Unhide", "Make a prefab...", "Group into a prefab...", "Open prefab", "Apply to prefab",
  "Revert to prefab", "Unpack prefab",
}

-- Dragging a selected object takes the whole selection along.
local function reparent(dragged, parent)
  local id, ids = tonumber(dragged), editor.selection
  local is_selected = false
  for _, each in ipairs(ids) do is_selected = is_selected or each == id end
  editor.set(is_selected and ids or id, "parent", parent)
  if parent then outline.set_open(parent, true) end
end

local function show(row)
  row.look = row.look or {
    selected = row.selected or nil, depth = row.depth, open = row.open, detail = row.detail ~= "" and row.detail or nil,
    colour = row.missing and kit.COLOURS.error or row.prefab and kit.PREFAB or nil,
  }
  local clicked, open = ui.row(row.label, row.look)
  if row.open ~= nil and open ~= row.open then outline.set_open(row.id, open) end
  if clicked then outline.pick(row.id, ui.was("ctrl_clicked"), ui.was("shift_clicked")) end
  if not kit.is_pointed_at then return end
  if row.part then
    ui.tooltip("A part of the prefab. Double-click to open the prefab and change it.")
    if ui.was("double_clicked") then self.prefabs.open_instance(row.id, row.part) end
    return
  end
  if row.selected and ui.was("double_clicked") then editor.run("Frame") end
  ui.drag("object", tostring(row.id), row.label)
  local dragged, script = ui.dropped("object"), ui.dropped("script")
  if dragged then reparent(dragged, row.id) end
  if script then editor.set(row.id, "script", script) end
  if ui.context_menu() then
    if not row.selected then outline.pick(row.id, false, false) end
    for _, name in ipairs(MENU) do kit.item(self.commands, name) end
    ui.separator()
    for _, name in ipairs(EXTRAS) do
      if self.commands.about(name).available then kit.item(self.commands, name) end
    end
    ui.end_context_menu()
  end
end

local function banner(prefab)
  ui.label(("Editing the prefab %s"):format(prefab.name), {colour = kit.PREFAB})
  kit.note("Every instance follows. What you add goes into it.")
  if ui.button("Back to the level", {selected = true}) then editor.run("Close prefab") end
  ui.separator()
end

local function contents()
  local prefab = opened(self.revision)
  if prefab then banner(prefab) end
  search = ui.text_field("", search, {hint = "Search"})
  outline.count(search)
  local reveal = outline.newly_selected()
  local count = outline.count(search)
  if count == 0 and search ~= "" then return kit.note("Nothing matches.") end
  if count == 0 then return kit.note("No objects yet. Use the Add menu, or drop a model on the view.") end
  local first, last = ui.rows(count, {show = reveal})
  for _, row in ipairs(rows(first, last, self.revision, outline.version)) do show(row) end
  ui.end_rows()
  local dragged = ui.dropped("object")
  if dragged then reparent(dragged, nil) end
end

local was_open

function on_ui()
  local is_open = opened(self.revision) ~= nil
  if is_open and not was_open then kit.raise("Outliner") end
  was_open = is_open
  kit.dock("Outliner", "left", contents)
end
