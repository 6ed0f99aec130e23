-- The table library, as scripts see it. No instructions are counted inside Lua's own, so it is charged beforehand.
local charge, bits = need("guard").charge, need("order").bits
local concat, insert, move, remove, sort, unpack =
  table.concat, table.insert, table.move, table.remove, table.sort, table.unpack
local type, kind_of, math_type = type, debug.getmetatable, math.type

local lists = {pack = table.pack}
local LONGEST = limits.memory // 16 -- no real list can be longer
local LONGEST_PLAIN_SORT = 100 -- beyond it, Lua's own sort may choose its pivots by the clock

-- A list whose length can't change while Lua's own library works on it, and that length.
local function bounded(t)
  if type(t) ~= "table" then return t, 0 end
  local length, meta = #t, kind_of(t)
  if math_type(length) ~= "integer" or length > LONGEST or length < 0 then error("this length is impossible.") end
  if not (meta and rawget(meta, "__len")) then return t, length end
  return setmetatable({}, {__index = t, __newindex = t, __len = function() return length end}), length
end

local function charge_range(first, last, items_a_step)
  local count = (tonumber(last) or 0) + 0.0 - (tonumber(first) or 1)
  if count > LONGEST then error("this range is longer than any list.") end
  if count > 16 then charge(count // items_a_step) end
end

function lists.insert(t, ...)
  if select("#", ...) > 1 then
    local list, length = bounded(t)
    charge_range(math.max(tonumber((...)) or 1, 1), length, 4)
    t = list
  end
  insert(t, ...)
end

function lists.remove(t, ...)
  local list, length = bounded(t)
  if ... then charge_range(math.max(tonumber((...)) or 1, 1), length, 4) end
  return (remove(list, ...))
end

function lists.concat(t, separator, first, last)
  local list, length = bounded(t)
  charge_range(first, last or length, 1)
  return (concat(list, separator, first, last))
end

function lists.move(t, first, last, ...)
  charge_range(first, last, 4)
  return (move(t, first, last, ...))
end

function lists.unpack(t, first, last)
  last = last or #t
  charge_range(first, last, 4)
  return unpack(t, first, last)
end

local function less(a, b) return a < b end

-- It is stable, so ties keep the order that they had.
local function merge_sort(t, length, before)
  local from, to, width = move(t, 1, length, 1, {}), {}, 1
  while width < length do
    for start = 1, length, 2 * width do
      local middle, stop = start + width, start + 2 * width
      if stop > length then stop = length + 1 end
      if middle > stop then middle = stop end
      local left, right = start, middle
      local a, b = from[left], from[right]
      for place = start, stop - 1 do
        if left == middle or right < stop and before(b, a) then
          to[place], right = b, right + 1
          b = from[right]
        else
          to[place], left = a, left + 1
          a = from[left]
        end
      end
    end
    from, to, width = to, from, 2 * width
  end
  move(from, 1, length, 1, t)
end

-- Whether items that tie are the same value, so that their order can't show.
local function is_uniform(t, length)
  local kind = math_type(t[1] or false) or "string"
  for index = 1, length do
    local item = t[index]
    if (math_type(item or false) or type(item)) ~= kind or item ~= item then return false end
  end
  return true
end

function lists.sort(t, before)
  local list, length = bounded(t)
  local can_compare = before == nil or type(before) == "function"
  if length > LONGEST_PLAIN_SORT and can_compare and (before or not is_uniform(list, length)) then
    return merge_sort(list, length, before or less)
  end
  if length > 4 then charge(length * bits(length)) end
  sort(list, before)
end

return lists
