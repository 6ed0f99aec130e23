-- The settings of what is selected: objects, or a building and one of its wall pieces.
local form, kit = require("glowtown.form"), require("glowtown.kit")
local forms, last_subject = self.forms, nil

local about = kit.cached(function()
  local id = table.remove(forms.objects())
  return {
    id = id, count = self.state().selected, missing = forms.missing(), pin = forms.pin(),
    model = id and editor.get(id, "model"), prefab = id and editor.get(id, "prefab"),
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
  form.show(self, name)
end

local function object(now)
  if now.count > 1 then kit.note(("%d objects. A change applies to all of them."):format(now.count)) end
  if now.prefab ~= "" then kit.note(("From the prefab %s."):format(now.prefab)) end
  for _, path in ipairs(now.missing) do ui.label(path .. " is missing.", {colour = kit.COLOURS.error}) end
  form.show(self, "identity")
  section("Transform", "transform", true)
  section("Visual", "visual", true)
  section("Material", "material", false)
  if section("Script", "script", true) and ui.button("New script...") then editor.run("New script...") end
  part("Physics", "body", "Has a body", true)
  part("Light", "light", "Gives light", false)
  part("Sound", "sound", "Makes a sound", false)
  section("Text", "text", false)
  section("Shader", "shader", false)
  section("Parts and bones", "parts", false)
  if #form.fields(self, "import " .. now.model) > 0 then section("Import options", "import " .. now.model, false) end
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
