-- Messages, a Lua prompt, and the errors of any panel that is broken.
local kit = require("glowtown.kit")
local log, typed, history, recalled, refocus = self.log, "", {}, 1, false
local seen, last_failures, covered
local lines = kit.cached(function(first, last) return log.lines(first, last) end)

local LETTER_WIDTH = 7.2

local function prompt()
  typed, refocus = ui.text_field("", typed, {hint = "Lua, such as editor.selection", focus = refocus}), false
  local step = ui.was("arrow_up") and -1 or ui.was("arrow_down") and 1
  if step then
    recalled = math.min(math.max(recalled + step, 1), #history + 1)
    typed, refocus = history[recalled] or "", true
  elseif ui.was("submitted") and typed ~= "" then
    if history[#history] ~= typed then history[#history + 1] = typed end
    kit.typed_line = typed -- prompt.lua runs it, so that no mistake in it can stop this panel
    typed, recalled, refocus = "", #history + 1, true
  end
  ui.same_line()
  if ui.button("Clear") then log.clear() end
end

local function contents()
  local left, _, right = ui.free_area()
  local count, version = log.count((right - left - 60) // LETTER_WIDTH // 10 * 10), log.version
  local first, last = ui.rows(count, {height = -30, show = version ~= seen and count or nil})
  for _, line in ipairs(lines(first, last, version)) do
    ui.row(line.text, line.starts and {colour = kit.COLOURS[line.level]} or {depth = 0})
  end
  ui.end_rows()
  seen = version
  prompt()
end

-- It comes forward during play, for what scripts print, and then gives the place back.
local function follow_play()
  if editor.playing and covered == nil then
    covered = kit.in_front.Assets == true
    kit.raise("Console")
  elseif not editor.playing and covered ~= nil then
    if covered then kit.raise("Assets") end
    covered = nil
  end
end

function on_ui()
  follow_play()
  kit.dock("Console", "bottom", contents, true)
  local failures = table.concat(self.failures(), "\n")
  if failures ~= "" then
    if failures ~= last_failures then kit.raise("Broken panels") end
    kit.dock("Broken panels", "bottom", function()
      ui.label(failures, {colour = kit.COLOURS.error})
      kit.note("Fix the file and save it, and it starts again.")
    end)
  end
  last_failures = failures
end
