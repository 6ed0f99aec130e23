-- Runs what is typed in the console. It is started again if a line never finishes.
local kit = require("glowtown.kit")
local globals = setmetatable({}, {__index = function(_, name) return name ~= "self" and _ENV[name] or nil end})

local function shown(value, depth)
  if type(value) == "string" and depth > 0 then return ("%q"):format(value) end
  if type(value) ~= "table" or getmetatable(value) then return tostring(value) end
  if depth > 2 then return "{...}" end
  local parts = {}
  for key, item in pairs(value) do
    if #parts == 40 then
      parts[41] = "..."
      break
    end
    parts[#parts + 1] = (key == #parts + 1 and "" or tostring(key) .. " = ") .. shown(item, depth + 1)
  end
  return "{" .. table.concat(parts, ", ") .. "}"
end

local function report(worked, ...)
  if not worked then return editor.notify((tostring(...):gsub("^%S+:%d+: ", "")), "error") end
  local results = table.pack(...)
  for index = 1, results.n do results[index] = shown(results[index], 0) end
  if results.n > 0 then print(table.concat(results, ", ")) end
end

function on_ui()
  local line = kit.typed_line
  if not line then return end
  kit.typed_line = nil
  print("> " .. line)
  local chunk, problem = load("return " .. line, nil, nil, globals)
  if not chunk then chunk, problem = load(line, nil, nil, globals) end
  if chunk then report(pcall(chunk)) else report(false, problem) end
end
