-- A `pairs` whose order is the same in every run. Lua's own depends on a random seed and on addresses.
local numbers = need("handles").numbers
local next, type, rawget, sort, kind_of, native_pairs = next, type, rawget, table.sort, debug.getmetatable, pairs

local order = {}
local RANKS = {number = 1, string = 2, boolean = 3}
local places = setmetatable({}, {__mode = "k"})

local function place(proxy)
  places[proxy] = places[proxy] or select(2, host("place", numbers[proxy]))
  return places[proxy]
end

-- Tables and functions have nothing to sort by, so they tie.
local function before(a, b)
  local first, second = RANKS[type(a)] or numbers[a] and 4 or 5, RANKS[type(b)] or numbers[b] and 4 or 5
  if first ~= second then return first < second end
  if first <= 2 then return a < b end
  if first == 3 then return b and not a end
  if first == 5 then return false end
  if place(a) ~= place(b) then return place(a) < place(b) end
  return numbers[a] < numbers[b]
end

function order.keys(t)
  local keys, count, kind, mixed = {}, 0, type((next(t))), false
  for key in next, t do
    count = count + 1
    keys[count] = key
    if type(key) ~= kind then mixed = true end
  end
  if not mixed and (kind == "string" or kind == "number") then sort(keys) else sort(keys, before) end
  return keys
end

local function is_list(t)
  local expected = 1
  for key in next, t do
    if key ~= expected then return false end
    expected = expected + 1
  end
  return true
end

function order.pairs(t)
  local meta = kind_of(t)
  if meta and rawget(meta, "__pairs") then return native_pairs(t) end
  if type(t) ~= "table" then error(("bad argument #1 to 'pairs' (table expected, got %s)"):format(type(t))) end
  if is_list(t) then return next, t, nil end
  local keys, index = order.keys(t), 0
  return function()
    while true do
      index = index + 1
      local key = keys[index]
      if key == nil then return nil end
      local value = rawget(t, key)
      if value ~= nil then return key, value end
    end
  end, t, nil
end

return order
