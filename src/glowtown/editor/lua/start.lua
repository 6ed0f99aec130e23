-- The start screen: a new project from a template, a map or a real place, or one that exists.
local kit = require("glowtown.kit")
local recent = self.recent()
local parent, name = self.here, "my-game"
local browsing

local TEMPLATES = {
  {id = "blank", title = "Blank map", help = "Bare ground to paint a town on, and a player who walks in it."},
  {id = "city", title = "Harbour town", help = "A finished town to change, and a player who walks in it."},
  {id = "survival", title = "Survival game", help = "A whole game of three nights against a horde, to make your own."},
  {id = "defence", title = "Tower defence", help = "A whole game of towers, walls and roads against waves of thousands."},
  {id = "platformer", title = "Platformer", help = "A whole game of jumps, lifts and coins, in Python and with no city."},
  {id = "empty", title = "No city", help = "A floor, some crates and a hero who jumps, for any other kind of game."},
}
local SMALLEST_TILE, TITLE_HEIGHT, PADDING = 100, 20, 12
local template = TEMPLATES[1]

local function problem()
  if self.problem ~= "" then ui.label(self.problem, {colour = kit.COLOURS.error}) end
end

local function enter(folder)
  self.problem = ""
  browsing.folder, browsing.entries, browsing.picked = folder, {}, nil
  for _, entry in ipairs(self.entries(folder)) do
    local is_folder = entry.kind == "folder" or entry.kind == "project"
    if is_folder or entry.kind == browsing.kind then table.insert(browsing.entries, entry) end
  end
end

-- `kind` is that of the entries that can be chosen.
local function browse(title, kind, take)
  browsing = {title = title, kind = kind, take = take}
  enter(self.resolved(parent, "."))
end

local function browser()
  local stays = ui.dialog(browsing.title, {width = 560})
  if ui.button("Home") then enter(self.home) end
  ui.same_line()
  if ui.button("Up") then enter(self.resolved(browsing.folder, "..")) end
  browsing.folder = ui.text_field("Folder", browsing.folder)
  if ui.was("submitted") then enter(self.resolved(browsing.folder, ".")) end
  local opened
  local first, last = ui.rows(#browsing.entries, {height = 260})
  for number = first, last do
    local entry = browsing.entries[number]
    local look = {selected = entry == browsing.picked, detail = entry.kind == "project" and "project" or ""}
    look.colour = (entry.kind == "folder" or entry.kind == "project") and kit.COLOURS.warning or kit.COLOURS.info
    if ui.row(entry.name, look) then browsing.picked = entry end
    if ui.was("double_clicked") then opened = entry end
  end
  ui.end_rows()
  problem()
  local picked = browsing.picked and browsing.picked.kind == browsing.kind and browsing.picked.path
  local wants_folder = browsing.kind == "folder" or browsing.kind == "project"
  local path = picked or wants_folder and self.resolved(browsing.folder, ".")
  local pressed = kit.buttons({"Choose", "Cancel"}, path and true or false)
  ui.end_dialog()
  if opened and (opened.kind ~= browsing.kind or opened.kind == "folder") then
    enter(opened.path)
  elseif opened or pressed == 1 then
    browsing.take(opened and opened.path or path)
    browsing = nil
  elseif pressed == 2 or not stays then
    browsing = nil
  end
end

-- All are on show, since nobody would think of scrolling for more.
local function templates(width)
  local tile = math.max(width // #TEMPLATES, SMALLEST_TILE)
  local rows = math.ceil(#TEMPLATES / math.max(width // tile, 1))
  local first, last = ui.rows(#TEMPLATES, {height = rows * (tile + TITLE_HEIGHT), tile = tile})
  for number = first, last do
    local each = TEMPLATES[number]
    if ui.tile(each.title, each.id .. ".webp", {selected = each == template}) then template = each end
  end
  ui.end_rows()
  kit.note(template.help)
end

local function new_project(width)
  ui.heading("New project")
  templates(width - 2 * PADDING)
  name = ui.text_field("Name", name)
  parent = ui.text_field("In folder", parent)
  self.map = ui.text_field("Own map", self.map, {hint = "optional: drop a picture or an OpenStreetMap file"})
  if self.is_real_place then
    self.centre = ui.text_field("Centre", self.centre, {hint = "latitude, longitude; or its built-up middle"})
    self.metres = ui.text_field("Metres", self.metres, {hint = "the side of the map; or up to 768"})
  elseif self.map ~= "" then
    self.legend = ui.text_field("Legend", self.legend, {hint = "optional: drop one, if it has colours of its own"})
  end
  if ui.button("Create", {selected = true, enabled = name ~= ""}) then self.create(parent, name, template.id) end
  ui.same_line()
  if ui.button("Choose a folder...") then browse("Where to keep it", "folder", function(path) parent = path end) end
  ui.same_line()
  if ui.button("Choose a map...") then browse("A map or a real place", "map", function(path) self.map = path end) end
  problem()
end

local function projects()
  ui.spacing(6)
  ui.heading("Glowtown")
  if ui.button("Open a project...") then browse("Open a project", "project", self.open) end
  ui.separator()
  if #recent == 0 then kit.note("The projects that you edit will be listed here.") end
  for _, project in ipairs(recent) do
    if ui.row(project.name, {colour = kit.COLOURS.warning}) then self.open(project.path) end
    ui.tooltip(project.path)
  end
end

local function progress(work)
  local stays = ui.dialog("Making " .. name)
  ui.progress(work.share, work.text)
  if ui.button("Cancel") or not stays then self.cancel() end
  ui.end_dialog()
end

function on_ui()
  ui.hud_rectangle(ui.width, ui.height, "top_left", {x = 0, y = 0, colour = "#2b3547"})
  if ui.dock("Projects", "left") then projects() end
  ui.end_dock()
  local left, _, right = ui.free_area()
  local width = math.min(924, right - left - 24)
  ui.panel("top_left", {x = (left + right - width) / 2, y = math.max((ui.height - 460) / 2, 8), width = width})
  new_project(width)
  ui.end_panel()
  local work = self.work
  if work then progress(work) elseif browsing then browser() end
end
