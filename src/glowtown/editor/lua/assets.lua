-- The project's files as tiles, to drag into the view, onto a field or into a folder.
local form, kit, organise = require("glowtown.form"), require("glowtown.kit"), require("glowtown.organise")
local assets, kind, search = self.assets, "", ""
local chosen, options_for
local folder -- the one that is open, while the files are shown by folder
local listed = kit.cached(function()
  return folder and search == "" and assets.in_folder(folder) or assets.listed(kind, search)
end)
local folders = kit.cached(function()
  local is_there = {[""] = true}
  for _, path in ipairs(assets.folders()) do is_there[path] = true end
  return is_there
end)
local lacking = kit.cached(function() return {} end)

local FILTERS = {
  {"All", ""}, {"Models", "model"}, {"Prefabs", "prefab"}, {"Scripts", "script"}, {"Images", "image"},
  {"Sounds", "sound"},
}
local CARRIED = {shape = "model", prefab = "prefab"}
local USES = {script = "Attach to the selection", image = "Use as the map", sound = "Give to the selection"}
local PLACED = {shape = true, model = true, prefab = true}
local TEXT = {script = true, shader = true, legend = true}
local DRAGGED = {"folder", "model", "prefab", "script", "image", "sound", "shader", "font", "legend", "other"}
local HELP = {
  script = "Drag it onto an object, or double-click to edit it.", image = "Right-click to use it as the map.",
  sound = "Drag it onto an object's Sound section.", folder = "Double-click to open it. Drag files onto it.",
  shader = "Double-click to edit it.", legend = "Double-click to edit it.",
}

local function use(asset)
  if asset.kind == "image" then return assets.use_as_map(asset.path) end
  if PLACED[asset.kind] then return editor.place(asset.path) end
  local ids = editor.selection
  if #ids == 0 then return editor.notify("Select an object first.", "warning") end
  if asset.kind == "script" then return editor.set(ids, "script", asset.path) end
  editor.set(ids, "sound", {file = asset.path})
end

local function open(asset)
  if asset.kind == "folder" then
    folder, chosen = asset.path, nil
  elseif TEXT[asset.kind] then
    assets.edit_text(asset.path)
  elseif PLACED[asset.kind] or asset.kind == "sound" then
    use(asset)
  end
end

-- Whatever is dropped on the last widget moves into that folder.
local function take_files(into)
  for _, carried in ipairs(DRAGGED) do
    local path = ui.dropped(carried)
    if path and path ~= into then assets.move(path, into) end
  end
end

-- The missing files that a prefab names, as text.
local function lack_of(asset)
  if asset.kind ~= "prefab" then return "" end
  local known = lacking(self.revision)
  known[asset.path] = known[asset.path] or table.concat(assets.lacking(asset.path), ", ")
  return known[asset.path]
end

local function menu(asset)
  if TEXT[asset.kind] and ui.menu_item("Edit") then open(asset) end
  if asset.kind == "folder" and ui.menu_item("Open") then open(asset) end
  if (PLACED[asset.kind] or USES[asset.kind]) and ui.menu_item(USES[asset.kind] or "Place") then use(asset) end
  if asset.kind == "model" and ui.menu_item("Import options...") then options_for = asset.path end
  if lack_of(asset) ~= "" and ui.menu_item("Relink...") then editor.run("Relink...") end
  if asset.kind == "shape" then return end
  if ui.menu_item("Rename...") then organise.rename(assets, asset) end
  if ui.menu_item("Move to...") then organise.move(assets, asset) end
  if ui.menu_item("Delete...") then organise.delete(assets, asset) end
end

local function tile(asset)
  local lack = lack_of(asset)
  local picture = lack == "" and assets.thumbnail(asset.path, asset.kind) or nil
  local is_chosen = chosen and chosen.path == asset.path
  local look = (is_chosen or not picture) and {selected = is_chosen, detail = lack ~= "" and "missing" or asset.kind}
  if ui.tile(asset.name, picture, look or nil) then chosen = asset end
  if not kit.is_pointed_at then return end
  if ui.was("double_clicked") then open(asset) end
  ui.drag(CARRIED[asset.kind] or asset.kind, asset.path, asset.name)
  if asset.kind == "folder" then take_files(asset.path) end
  local help = PLACED[asset.kind] and "Drag it into the view, or double-click." or HELP[asset.kind]
  if lack ~= "" then help = "Missing: " .. lack end
  ui.tooltip(asset.path .. "\n" .. (help or "Right-click to rename, move or delete it."))
  if ui.context_menu() then
    chosen = asset
    menu(asset)
    ui.end_context_menu()
  end
end

-- Buttons for the project, the folder above and the open one. They take the filters' place, to leave room for tiles.
local function trail()
  local is_there = folders(assets.version)
  while not is_there[folder] do folder = folder:match("(.*)/") or "" end
  local opened = folder
  local paths = {"", opened:match("(.*)/")}
  if opened ~= "" then paths[#paths + 1] = opened end
  for _, path in ipairs(paths) do
    ui.same_line()
    if kit.toggle(path == "" and "Project" or path:match("[^/]*$") .. "/", path == opened) then folder = path end
    if kit.is_pointed_at then take_files(path) end
  end
  ui.same_line()
  if ui.button("New folder...") then organise.new_folder(assets, folder) end
end

local function filters()
  for _, filter in ipairs(FILTERS) do
    ui.same_line()
    if kit.toggle(filter[1], kind == filter[2]) then kind = filter[2] end
  end
end

local function contents()
  if editor.playing then return kit.note("Stop playing to place things.") end
  search = ui.text_field("", search, {hint = "Search"})
  ui.same_line()
  if ui.button(folder and "By kind" or "Folders") then folder, kind = not folder and "" or nil, "" end
  if folder then trail() else filters() end
  ui.same_line()
  if ui.button("Import...") then editor.run("Import...") end
  ui.same_line()
  if ui.button("Options...", {enabled = chosen ~= nil and chosen.kind == "model"}) then options_for = chosen.path end
  ui.tooltip("The chosen model's scale, up axis and repairs")
  local importing = assets.importing()
  if importing then ui.progress(importing.share, "Importing " .. importing.name) end
  local all = listed(kind, search, folder or "/", assets.version)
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

editor.command("Relink...", function() organise.relink(assets) end)

function on_ui()
  kit.dock("Assets", "bottom", contents, true)
  for _, carried in ipairs({"model", "prefab", "script"}) do
    local path = ui.dropped_on_view(carried)
    if path then assets.drop(path) end
  end
  if options_for then import_options() else organise.show(self) end
end
