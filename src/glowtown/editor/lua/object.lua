-- The settings of what is selected: objects, or a building and one of its wall pieces.
local form, kit = require("glowtown.form"), require("glowtown.kit")
local forms, last_subject = self.forms, nil

local about = kit.cached(function()
  local id = table.remove(forms.objects())
  return {
    id = id, count = self.state().selected, missing = forms.missing(), pin = forms.pin(),
    prefab = id and editor.get(id, "prefab"), opened = self.prefabs.opened(),
    overrides = self.prefabs.is_instance() and self.prefabs.overrides(),
    clips = forms.clips(), locked = self.is_marked("locked"), hidden = self.is_marked("hidden"),
    lacking = {body = forms.is_part_mixed("body"), light = forms.is_part_mixed("light"),
      sound = forms.is_part_mixed("sound")},
  }
end)

local function section(title, name, starts_open)
  local is_open = ui.collapse(title, starts_open)
  if is_open then form.show(self, name) end
  return is_open
end

-- A section that an object may lack.
local function part(title, name, tick, starts_open)
  local is_present = #form.fields(self, name) > 0
  if not ui.collapse(title, starts_open or is_present) then return end
  if ui.checkbox(tick, is_present) ~= is_present then forms.set_part(name, not is_present) end
  if about(self.revision).lacking[name] then
    local look = {colour = kit.COLOURS.warning, detail = "give to all"}
    if ui.row("Only some have a " .. name, look) then forms.set_part(name, true) end
  end
  form.show(self, name)
end

local function instance(now)
  ui.label("Prefab: " .. now.prefab, {colour = kit.PREFAB})
  local differs = #now.overrides > 0
  if differs then kit.note(("It has its own %s."):format((table.concat(now.overrides, ", "):gsub("_", " ")))) end
  kit.button("Open prefab", "Open")
  kit.tooltip("Change the prefab, and with it every instance")
  ui.same_line()
  kit.button("Apply to prefab", "Apply", differs)
  kit.tooltip("Give this instance's changes to the prefab")
  ui.same_line()
  kit.button("Revert to prefab", "Revert", differs)
  kit.tooltip("Drop this instance's changes, and the children added to it")
  ui.same_line()
  kit.button("Unpack prefab", "Unpack")
  kit.tooltip("Turn it into ordinary objects, which no longer follow the prefab")
  ui.separator()
end

local function missing(paths)
  for _, path in ipairs(paths) do ui.label(path .. " is missing.", {colour = kit.COLOURS.error}) end
  if self.commands.about("Relink...").available then kit.button("Relink...", "Relink...") end
  ui.separator()
end

local function animations(clips)
  for _, clip in ipairs(clips) do
    local look = {selected = clip.playing, detail = clip.playing and "playing" or ("%.1f s"):format(clip.seconds)}
    if ui.row(clip.name, look) then forms.preview(clip.playing and "" or clip.name) end
    kit.tooltip("Click to preview it, or to stop. Animation, above, is the one that the game plays.")
  end
end

local function object(now)
  if now.count > 1 then kit.note(("%d objects. A change applies to all of them."):format(now.count)) end
  if now.opened and now.opened.root == now.id then
    kit.note("This is the prefab itself. Each instance keeps its own position and rotation.")
  end
  if now.prefab ~= "" and now.overrides then instance(now) end
  if #now.missing > 0 then missing(now.missing) end
  if now.locked then kit.button("Unlock", "Unlock") end
  if now.hidden then kit.button("Unhide", "Unhide") end
  form.show(self, "identity")
  section("Transform", "transform", true)
  section("Visual", "visual", true)
  if #now.clips > 0 and ui.collapse("Animations", true) then animations(now.clips) end
  section("Material", "material", false)
  if section("Script", "script", true) and ui.button("New script...") then editor.run("New script...") end
  part("Physics", "body", "Has a body", true)
  part("Light", "light", "Gives light", false)
  part("Sound", "sound", "Makes a sound", false)
  section("Text", "text", false)
  section("Shader", "shader", false)
  section("Parts and bones", "parts", false)
  if #form.fields(self, "import") > 0 then section("Import options", "import", false) end
end

local function building(now)
  section("Building", "building", true)
  if #form.fields(self, "wall") > 0 then
    section("Wall piece", "wall", true)
  else
    kit.note("Click one of its walls to make a door or a window, or to damage it.")
  end
  if now.pin then
    ui.separator()
    kit.note("It is pinned, so these changes survive repainting.")
    if ui.button("Unpin") then self.unpin(now.pin) end
    ui.tooltip("Go back to what the map generates here")
  end
end

local function contents()
  local now = about(self.revision)
  if now.id then return object(now) end
  if #form.fields(self, "building") > 0 then return building(now) end
  kit.note("Click an object or a building to change it.")
end

function on_ui()
  local subject = forms.subject
  if subject and subject ~= last_subject and self.tools.tool ~= "paint" then kit.raise("Object") end
  last_subject = subject
  kit.dock("Object", "right", contents)
end
