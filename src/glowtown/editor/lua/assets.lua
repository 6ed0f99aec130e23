-- The project's files as tiles, to drag into the view or onto a field.
local form, kit = require("glowtown.form"), require("glowtown.kit")
local assets, kind, search = self.assets, "", ""
local chosen, options_for
local listed = kit.cached(function() return assets.listed(kind, search) end)

local FILTERS = {
  {"All", ""}, {"Models", "model"}, {"Prefabs", "prefab"}, {"Scripts", "script"}, {"Images", "image"},
  {"Sounds", "sound"},
}
local CARRIED = {shape = "model", prefab = "prefab"}
local USES = {script = "Attach to the selection", image = "Use as the map", sound = "Give to the selection"}
local HELP = {
  script = "Drag it onto an object.", image = "Right-click to use it as the map.",
  sound = "Drag it onto an object's Sound section.",
}

local function use(asset)
  if asset.kind == "image" then return assets.use_as_map(asset.path) end
  if not USES[asset.kind] then return editor.place(asset.path) end
  local ids = editor.selection
  if #ids == 0 then return editor.notify("Select an object first.", "warning") end
  if asset.kind == "script" then return editor.set(ids, "script", asset.path) end
  editor.set(ids, "sound", {file = asset.path})
end

local function tile(asset)
  local picture, is_chosen = assets.thumbnail(asset.path, asset.kind), chosen and chosen.path == asset.path
  local look = (is_chosen or not picture) and {selected = is_chosen, detail = asset.kind} or nil
  if ui.tile(asset.name, picture, look) then chosen = asset end
  if not kit.is_pointed_at then return end
  if ui.was("double_clicked") and asset.kind ~= "image" then use(asset) end
  ui.drag(CARRIED[asset.kind] or asset.kind, asset.path, asset.name)
  ui.tooltip(asset.path .. "\n" .. (HELP[asset.kind] or "Drag it into the view, or double-click."))
  if ui.context_menu() then
    chosen = asset
    if ui.menu_item(USES[asset.kind] or "Place") then use(asset) end
    if asset.kind == "model" and ui.menu_item("Import options...") then options_for = asset.path end
    ui.end_context_menu()
  end
end

local function contents()
  if editor.playing then return kit.note("Stop playing to place things.") end
  search = ui.text_field("", search, {hint = "Search"})
  for _, filter in ipairs(FILTERS) do
    ui.same_line()
    if kit.toggle(filter[1], kind == filter[2]) then kind = filter[2] end
  end
  ui.same_line()
  if ui.button("Import...") then editor.run("Import...") end
  ui.same_line()
  if ui.button("Options...", {enabled = chosen ~= nil and chosen.kind == "model"}) then options_for = chosen.path end
  ui.tooltip("The chosen model's scale, up axis and repairs")
  local importing = assets.importing()
  if importing then ui.progress(importing.share, "Importing " .. importing.name) end
  local all = listed(kind, search, assets.version)
  if #all == 0 then return kit.note("Nothing here. Drop files on the window to import them.") end
  local first, last = ui.rows(#all, {tile = 84})
  for number = first, last do tile(all[number]) end
  ui.end_rows()
end

local function import_options()
  local stays = ui.dialog("Import options", {width = 380})
  kit.is_pointed_at = true
  kit.note(options_for)
  form.show(self, "import " .. options_for)
  if kit.buttons({"Done"}) or not stays then options_for = nil end
  ui.end_dialog()
end

function on_ui()
  kit.dock("Assets", "bottom", contents, true)
  for _, carried in ipairs({"model", "prefab", "script"}) do
    local path = ui.dropped_on_view(carried)
    if path then assets.drop(path) end
  end
  if options_for then import_options() end
end
