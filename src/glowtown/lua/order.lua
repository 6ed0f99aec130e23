-- A `pairs` and a `next` whose order is the same in every run. Lua's own depends on a random seed and on addresses.
local guard, numbers = need("guard"), need("handles").numbers
local next, type, rawget, sort, kind_of, native_pairs = next, type, rawget, table.sort, debug.getmetatable, pairs
local format, concat = string.format, table.concat

local order = {}
local RANKS = {number = 1, string = 2, boolean = 3}
local MOST_FIELDS, DEEPEST = 32, 2 -- of what tells one table from another
local WEAK_KEYS, WEAK_VALUES = {__mode = "k"}, {__mode = "v"}
local places = setmetatable({}, WEAK_KEYS)

-- What has been seen so far: a number for each key that has no order of its own, and each table's keys for `next`.
local function new_history()
  return {serials = setmetatable({}, WEAK_KEYS), last_serial = 0, listings = setmetatable({}, WEAK_KEYS)}
end

-- What runs on one machine and not on another, as a frame's `on_ui` does, must not change the order that ticks see.
local main_history, side_history = new_history(), new_history()
local history = main_history

-- Returns what to pass afterwards.
function order.use_side_history(is_aside)
  local was_aside = history == side_history
  history = is_aside and side_history or main_history
  return was_aside
end

local function place(proxy)
  places[proxy] = places[proxy] or select(2, host("place", numbers[proxy]))
  return places[proxy]
end

local function rank(key) return RANKS[type(key)] or numbers[key] and 4 or 5 end

local function before(a, b)
  local first, second = rank(a), rank(b)
  if first ~= second then return first < second end
  if first <= 2 then return a < b end
  if first == 3 then return b and not a end
  if first == 5 then return history.serials[a] < history.serials[b] end
  if place(a) ~= place(b) then return place(a) < place(b) end
  return numbers[a] < numbers[b]
end

-- A value's contents as text, which holds no address.
local function describe(value, depth)
  local kind = type(value)
  if kind == "string" then return string.sub(value, 1, 200) end
  if kind == "number" then return format("%24.6f", value) end -- padded, so that 9 comes before 10
  if kind == "boolean" or kind == "nil" then return tostring(value) end
  if numbers[value] then return format("@%12d", place(value)) end
  if history.serials[value] then return format("#%12d", history.serials[value]) end
  if depth > DEEPEST or kind == "thread" then return kind end
  local parts = {}
  if kind == "function" then
    local info = debug.getinfo(value, "Su")
    parts[1] = format("%s:%8d", info.source, info.linedefined)
    for index = 1, info.nups do parts[index + 1] = describe(select(2, debug.getupvalue(value, index)), DEEPEST + 1) end
    return concat(parts, ",")
  end
  local count = 0
  for _ in next, value do count = count + 1 end
  guard.charge(10 + count)
  if count > MOST_FIELDS and depth > 1 then return format("{%d}", count) end
  guard.charge(30 * count)
  for key, item in next, value do parts[#parts + 1] = describe(key, DEEPEST + 1) .. "=" .. describe(item, depth + 1) end
  sort(parts)
  return "{" .. concat(parts, ",") .. "}"
end

-- Tables, functions and coroutines go in the order that they were first seen as keys, and then by their contents.
local function number_new_keys(t, keys)
  local serials, fresh, descriptions = history.serials, {}, {}
  for _, key in ipairs(keys) do
    if rank(key) == 5 and not serials[key] then fresh[#fresh + 1] = key end
  end
  for _, key in ipairs(#fresh > 1 and fresh or {}) do
    descriptions[key] = describe(rawget(t, key), 2) .. ":" .. describe(key, 1)
  end
  sort(fresh, function(a, b) return descriptions[a] < descriptions[b] end)
  for index, key in ipairs(fresh) do serials[key] = history.last_serial + index end
  history.last_serial = history.last_serial + #fresh
end

-- The keys of a table, in order. The second result is the steps that it took to sort them.
function order.keys(t)
  local keys, count, kind, mixed = {}, 0, type((next(t))), false
  for key in next, t do
    count = count + 1
    keys[count] = key
    if type(key) ~= kind then mixed = true end
  end
  if not mixed and (kind == "string" or kind == "number") then
    sort(keys)
    return keys, count * (8 + order.bits(count))
  end
  number_new_keys(t, keys)
  sort(keys, before)
  return keys, count * 16 * order.bits(count)
end

-- How many binary digits a count has.
function order.bits(count)
  local bits = 0
  while count >> bits > 0 do bits = bits + 1 end
  return bits
end

local function is_list(t)
  local expected = 1
  for key in next, t do
    if key ~= expected then return false end
    expected = expected + 1
  end
  return true
end

-- `count` is what `guard.charge` returned beforehand.
local function charged_keys(t, count)
  local keys, steps = order.keys(t)
  guard.rewind(count)
  guard.charge(50 + steps)
  return keys
end

-- Lists a table's keys for `next`. Those of an `earlier` listing keep their order, so a walk can go on from `kept`.
local function list_keys(t, earlier, kept)
  local listing = {keys = setmetatable({}, WEAK_VALUES), indices = setmetatable({}, WEAK_KEYS), first = 1, count = 0}
  local function add(key)
    if key ~= nil and not listing.indices[key] and (rawequal(key, kept) or rawget(t, key) ~= nil) then
      listing.count = listing.count + 1
      listing.keys[listing.count], listing.indices[key] = key, listing.count
    end
  end
  for index = earlier and earlier.first or 1, earlier and earlier.count or 0 do add(earlier.keys[index]) end
  local keys = charged_keys(t, guard.charge(0))
  for index = 1, #keys do add(keys[index]) end
  history.listings[t] = listing
  return listing
end

local function is_listed(t, listing)
  local indices, first, is_whole = listing.indices, listing.first, true
  for key in next, t do
    if (indices[key] or 0) < first then is_whole = false end
  end
  return is_whole
end

local function next_present(t, listing, from)
  local keys = listing.keys
  for index = from, listing.count do
    local key = keys[index]
    if key ~= nil and rawget(t, key) ~= nil then return index, key end
  end
end

-- Asking whether a table is empty, or taking any key from it, costs little however large it is.
local function first_key(t)
  local listing = history.listings[t]
  local index, key
  if listing then index, key = next_present(t, listing, listing.first) end
  if not index then
    listing = list_keys(t)
    index, key = next_present(t, listing, 1)
  end
  listing.first = index or 1
  if listing.reached == index then listing.reached = nil end
  return key
end

local function key_after(t, previous)
  local listing = history.listings[t]
  -- A walk looks for new keys as it sets out, and may add none as it goes.
  local is_under_way = listing and listing.reached and listing.indices[previous] == listing.reached
  if not (is_under_way or listing and is_listed(t, listing)) then listing = list_keys(t, listing, previous) end
  local index, key = next_present(t, listing, (listing.indices[previous] or 0) + 1)
  listing.reached = index
  return key
end

function order.next(t, previous)
  if type(t) ~= "table" then error(format("bad argument #1 to 'next' (table expected, got %s)", type(t))) end
  if next(t) == nil then return nil end
  local key
  if previous == nil then key = first_key(t) else key = key_after(t, previous) end
  if key == nil then return nil end
  return key, rawget(t, key)
end

function order.pairs(t)
  local meta = kind_of(t)
  if meta and rawget(meta, "__pairs") then return native_pairs(t) end
  if type(t) ~= "table" then error(format("bad argument #1 to 'pairs' (table expected, got %s)", type(t))) end
  local count = guard.charge(0)
  if is_list(t) then return next, t, nil end
  local keys, index = charged_keys(t, count), 0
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
