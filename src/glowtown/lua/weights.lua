-- Finds the script that holds the most memory, roughly. Lua itself only knows the total.
local ENOUGH = limits.memory // 8
local is_engine = need("frames").is_engine

local function weigh(script)
  local seen, waiting, bytes = {}, {script.env, script.callbacks, script.sleepers}, 0
  local function add(value)
    local kind = type(value)
    if kind == "string" then
      bytes = bytes + #value
    elseif (kind == "table" or kind == "function" or kind == "thread") and not seen[value] then
      seen[value], waiting[#waiting + 1], bytes = true, value, bytes + (kind == "thread" and 1000 or 100)
    end
  end
  while #waiting > 0 and bytes < ENOUGH do
    local value = table.remove(waiting)
    if type(value) == "table" then
      for key, item in next, value do
        bytes = bytes + 16
        add(key)
        add(item)
        if bytes > ENOUGH then break end
      end
    elseif type(value) == "function" then
      local info = debug.getinfo(value, "Su")
      for index = 1, is_engine(info.source) and 0 or info.nups do add((select(2, debug.getupvalue(value, index)))) end
    else
      for level = 0, 20 do
        for index = 1, debug.getinfo(value, level, "l") and debug.getinfo(value, level, "S").source:find("^@") and 200 or 0 do
          add((select(2, debug.getlocal(value, level, index))))
        end
      end
    end
  end
  return bytes
end

return function(scripts)
  local heaviest, most = nil, -1
  for _, number in ipairs(need("order").keys(scripts)) do
    local bytes = weigh(scripts[number])
    if bytes > most then heaviest, most = scripts[number], bytes end
  end
  return heaviest
end
