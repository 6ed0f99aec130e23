-- The asset browser's dialogs: renaming, moving, deleting and relinking files, and making folders.
local kit = require("glowtown.kit")
local organise = {}
local job -- the open dialog: its title, and a function that fills it and returns true when it is done

local ROW_HEIGHT = 21

local function list(entries, most, show)
  local first, last = ui.rows(#entries, {height = math.min(#entries, most) * ROW_HEIGHT + 6})
  for number = first, last do show(entries[number]) end
  ui.end_rows()
end

local function users(entries)
  list(entries, 6, function(user) ui.row(user.what, {detail = user.where}) end)
end

-- Returns the one that is now chosen.
local function choose(entries, chosen, label_of)
  list(entries, 8, function(entry)
    if ui.row(label_of and label_of(entry) or entry, {selected = entry == chosen}) then chosen = entry end
  end)
  return chosen
end

-- The usual two buttons. If `act` is refused, the dialog stays and says why.
local function finish(internal, verb, can_accept, submitted, act)
  if job.problem then ui.label(job.problem, {colour = kit.COLOURS.error}) end
  local pressed = kit.buttons({verb, "Cancel"}, can_accept)
  if pressed == 2 then return true end
  if not (pressed == 1 or submitted and can_accept) then return false end
  if act() then return true end
  job.problem, job.is_new = (internal.log.news or {}).text, true
end

local function ask_for_name(title, help, verb, name, act)
  job = {title = title, is_new = true}
  function job.fill(internal)
    kit.note(help)
    name, job.is_new = ui.text_field("Name", name, {focus = job.is_new}), false
    return finish(internal, verb, name ~= "", ui.was("submitted"), function() return act(name) end)
  end
end

function organise.new_folder(assets, within)
  local prefix = within == "" and "" or within .. "/"
  local help = within == "" and "At the top of the project." or "Within " .. prefix
  ask_for_name("New folder", help, "Create", "", function(name) return assets.make_folder(prefix .. name) end)
end

function organise.rename(assets, asset)
  local name = asset.path:match("[^/]*$")
  local stem = asset.kind == "folder" and name or name:match("(.+)%.") or name
  local help = ("Whatever uses %s follows it."):format(asset.path)
  ask_for_name("Rename", help, "Rename", stem, function(typed) return assets.rename(asset.path, typed) end)
end

function organise.move(assets, asset)
  local folders, chosen = {""}, nil
  for _, path in ipairs(assets.folders()) do
    local is_within = (path .. "/"):sub(1, #asset.path + 1) == asset.path .. "/"
    if not is_within then folders[#folders + 1] = path end
  end
  job = {title = "Move to a folder"}
  function job.fill(internal)
    kit.note(("Whatever uses %s follows it."):format(asset.path))
    chosen = choose(folders, chosen, function(path) return path == "" and "The top of the project" or path .. "/" end)
    return finish(internal, "Move", chosen ~= nil, false, function() return assets.move(asset.path, chosen) end)
  end
end

function organise.delete(assets, asset)
  local deletion = assets.deletion(asset.path)
  if not deletion then return end
  job = {title = "Delete " .. asset.name}
  function job.fill(internal)
    if #deletion.files > 0 then
      kit.note("When you save, this removes:")
      list(deletion.files, 5, ui.row)
    end
    if #deletion.users == 0 then
      kit.note(#deletion.files > 0 and "Nothing names it, unless a script puts its name together." or "It is empty.")
    else
      ui.label("It is in use, and will be missing from:", {colour = kit.COLOURS.warning})
      users(deletion.users)
    end
    return finish(internal, "Delete", true, false, function() return assets.delete(asset.path) end)
  end
end

function organise.relink(assets)
  local all = assets.missing()
  if #all == 0 then
    job = nil
    return editor.notify("No file is missing.")
  end
  local missing, stand_ins, chosen
  job = {title = "Relink a missing file"}
  function job.fill(internal)
    kit.note("Missing:")
    local picked = choose(all, missing or all[1], function(each) return each.path end)
    if picked ~= missing then
      missing, stand_ins = picked, assets.stand_ins(picked.path)
      chosen = stand_ins[1]
    end
    kit.note("It is used as:")
    users(missing.users)
    kit.note(chosen and "Use this in its place:" or "The project has no file of that kind. Import one first.")
    if chosen then chosen = choose(stand_ins, chosen) end
    return finish(internal, "Relink", chosen ~= nil, false, function()
      local is_done = assets.relink(missing.path, chosen)
      if is_done and #all > 1 then job.next = function() organise.relink(assets) end end
      return is_done
    end)
  end
end

-- A question about unsaved work comes before any of these.
function organise.show(internal)
  if not job or internal.files.question then return end
  local shown = job
  local stays = ui.dialog(shown.title, {width = 480})
  local is_done = shown.fill(internal)
  ui.end_dialog()
  if is_done or not stays then job = nil end
  if shown.next then shown.next() end
end

return organise
