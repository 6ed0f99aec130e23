-- A small file browser, for importing and for choosing where an export goes.
local kit = require("glowtown.kit")
local files = self.files
local job, folder, name, entries, is_new
local last_folders = {}

local JOBS = {
  {title = "Import", shortcut = "Ctrl+I", help = "Choose a model, a zip, a script, a picture or a sound."},
  {title = "Export glTF", how = "export", suffix = ".glb", help = "The city and its objects, for other programs."},
  {title = "Export with interiors", how = "interiors", suffix = ".glb", help = "With every room, stair and chair too."},
  {title = "Pack", how = "pack", suffix = ".zip", help = "The whole game as one zip, which glowtown can play."},
  {title = "Publish", how = "publish", help = "A folder that any web host can serve. The first time takes a while."},
  {title = "Publish for itch.io", how = "publish", suffix = "-web.zip", help = "The same site, as one zip to upload."},
}
for _, system in ipairs({"Windows", "Linux", "macOS"}) do
  local help = "A zip of the game that needs no Python. The first time takes a while."
  local how = system:lower()
  JOBS[#JOBS + 1] = {title = "Build for " .. system, how = how, suffix = "-" .. how .. ".zip", help = help}
end

local function enter(path)
  folder, last_folders[job.title] = path, path
  entries = files.entries(path, job.how and (job.ending or "/"))
  local above = files.resolved(path, "..")
  if above ~= path then table.insert(entries, 1, {name = "..", path = above, is_folder = true}) end
end

for _, each in ipairs(JOBS) do
  each.ending = each.suffix and each.suffix:match("%.%w+$")
  editor.command(each.title .. "...", function()
    job, is_new = each, true
    name = each.how and files.project:match("[^/\\]*$") .. (each.suffix or "-site") or ""
    enter(last_folders[each.title] or files.resolved(files.project, ".."))
  end, {shortcut = each.shortcut})
end

-- Returns true if a file was double-clicked.
local function listing()
  local opened
  local first, last = ui.rows(#entries, {height = 230})
  for number = first, last do
    local entry = entries[number]
    local look = {selected = entry.name == name, colour = entry.is_folder and kit.COLOURS.warning or kit.COLOURS.info}
    if ui.row(entry.name, look) and not (job.how and entry.is_folder) then name = entry.name end
    if ui.was("double_clicked") then opened = entry end
  end
  ui.end_rows()
  if opened and opened.is_folder then
    enter(opened.path)
    name = job.how and name or ""
  elseif opened then
    name = opened.name
    return not job.how
  end
end

local function places()
  for _, place in ipairs({{"Home", files.home}, {"Project", files.project}}) do
    if ui.button(place[1]) then enter(place[2]) end
    ui.same_line()
  end
  if ui.button("Up") then enter(files.resolved(folder, "..")) end
  ui.label(folder)
end

function on_ui()
  if not job then return end
  local stays = ui.dialog(job.title, {width = 560})
  kit.note(job.help .. " Double-click a folder to open it.")
  places()
  local accepted = listing()
  name, is_new = ui.text_field("Name", name, {hint = "or a whole path", focus = is_new}), false
  local submitted = ui.was("submitted")
  local path = files.resolved(folder, name)
  if submitted and job.title ~= "Publish" and files.kind_at(path) == "folder" then
    enter(path)
    name, is_new, submitted = "", true, false
  end
  if job.ending and path:lower():sub(-#job.ending) ~= job.ending then path = path .. job.ending end
  local there = files.kind_at(path)
  local is_valid = name ~= "" and name ~= ".." and (job.how or there) ~= nil
  local verb = job.how and there and "Replace" or is_valid and there == "folder" and "Import the folder" or job.title
  local pressed = kit.buttons({verb, "Cancel"}, is_valid)
  ui.end_dialog()
  -- Replacing a file takes a press of the button that says so: Enter in the field is not enough.
  if is_valid and (pressed == 1 or accepted or submitted and verb ~= "Replace") then
    if job.how then files.send_out(job.how, path) else files.bring_in(path) end
    job = nil
  elseif pressed == 2 or not stays then
    job = nil
  end
end
