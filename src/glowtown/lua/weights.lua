-- Finds the script that holds the most memory, roughly. Lua itself only knows the total.
local MOST_SEEN = limits.memory // 256 -- the search itself must fit in the memory that is left
local is_engine = need("frames").is_engine

local function weigh(unit, seen)
  local waiting, bytes = {}, 0
  local function add(value)
    local kind = type(value)
    if kind == "string" then
      bytes = bytes + #value
    elseif (kind == "table" or kind == "function" or kind == "thread") and not seen[value] then
      seen.count = seen.count + 1
      seen[value], waiting[#waiting + 1], bytes = true, value, bytes + (kind == "thread" and 1000 or 100)
    end
  end
  for _, part in ipairs({"env", "value", "callbacks", "sleepers"}) do add(unit[part]) end
  while #waiting > 0 and seen.count < MOST_SEEN do
    local value = table.remove(waiting)
    if type(value) == "table" then
      for key, item in next, value do
        bytes = bytes + 16
        add(key)
        add(item)
        if seen.count > MOST_SEEN then break end
      end
    elseif type(value) == "function" then
      local info = debug.getinfo(value, "Su")
      for index = 1, is_engine(info.source) and 0 or info.nups do add((select(2, debug.getupvalue(value, index)))) end
    else
      for level = 0, 20 do
        local info = debug.getinfo(value, level, "S")
        if not info then break end
        local most = string.find(info.source, "^@") and 200 or 0
        for index = 1, most do add((select(2, debug.getlocal(value, level, index)))) end
      end
    end
  end
  return bytes
end

-- What several share counts against the first. So a module is the answer only when no script uses it any more.
return function(scripts, modules)
  local heaviest, most, seen = nil, -1, {count = 0}
  for _, group in ipairs({scripts, modules}) do
    for _, key in ipairs(need("order").keys(group)) do
      local bytes = weigh(group[key], seen)
      if bytes > most then heaviest, most = group[key], bytes end
    end
  end
  return heaviest
end
