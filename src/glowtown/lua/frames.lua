-- Where in a script something happened. The engine's own frames are never shown.
local frames = {}
local getinfo, running = debug.getinfo, coroutine.running
local DEEPEST, SHOWN = 200, 16

function frames.is_engine(source)
  return string.find(source, "^=glowtown/") ~= nil
end

-- The file and line of the innermost script on a thread's stack.
function frames.place(thread)
  for level = 0, DEEPEST do
    local info = getinfo(thread, level, "Sl")
    if not info then return end
    if string.find(info.source, "^@") then return string.sub(info.source, 2), info.currentline end
  end
end

function frames.located(message, thread)
  local file, line = frames.place(thread or running())
  return file and string.format("%s:%d: %s", file, line, message) or message
end

-- Moves an error that was raised in the engine to the line of the script that called it.
function frames.relocate(problem, thread)
  local message = type(problem) == "string" and string.match(problem, "^glowtown/%a+:%d+: (.*)")
  return message and frames.located(message, thread) or problem
end

-- `label` names the outermost function, which Lua only knows by the engine's name for it.
function frames.traceback(thread, label)
  local lines = {}
  for level = 0, DEEPEST do
    local info = getinfo(thread, level, "Sln")
    if not info then break end
    if #lines == SHOWN then
      lines[#lines + 1] = "..."
      break
    elseif string.find(info.source, "^@") then
      local caller = getinfo(thread, level + 1, "S")
      local name = info.name == "top_level" and "the top level" or info.name
      if name == "hook" and caller and frames.is_engine(caller.source) then name = label end
      local file = string.sub(info.source, 2)
      lines[#lines + 1] = string.format("%s:%d: in %s", file, info.currentline, name or "a function")
    end
  end
  return table.concat(lines, "\n")
end

return frames
