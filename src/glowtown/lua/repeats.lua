-- A HUD makes nearly the same calls in every frame, and finding their JSON again is far quicker than writing it.
-- Each is kept in a tree, at the end of a path with a step for each of its keys and values.
local guard, handles, wire = need("guard"), need("handles"), need("wire")
local type, next, select, numbers = type, next, select, handles.numbers

local MOST_NODES, LONGEST_TEXT, DEEPEST = 10000, 256, 4
local OPEN, CLOSE, NIL, FOUND = {}, {}, {}, {}
local repeats = {}

-- Where a path ends up if it can't be kept. Every step from here leads back here.
local NOWHERE = {}
setmetatable(NOWHERE, {__index = function() return NOWHERE end})

local Node, node_count = {}, 0

function Node.__index(node, step)
  local kind = type(step)
  local is_unfit = step ~= step or kind == "function" or kind == "string" and #step > LONGEST_TEXT
  if is_unfit or node_count == MOST_NODES then return NOWHERE end
  local child = setmetatable({}, Node)
  node[step], node_count = child, node_count + 1
  return child
end

local root = setmetatable({}, Node)
local items -- as wire.lua counts them

local function through_table(node, value, depth)
  if depth > DEEPEST or numbers[value] or node == NOWHERE then return NOWHERE end
  local count = 1
  node = node[OPEN]
  for key, item in next, value do
    node = type(item) == "table" and through_table(node[key], item, depth + 1) or node[key][item]
    count = count + 1
  end
  items = items + count
  return node[CLOSE]
end

local function noted(node, form, ...)
  if form == wire.TEXT and node ~= NOWHERE then node[FOUND] = ... end
  return form, ...
end

--- As `wire.encode`, and at the same charge. It takes 1 and 1.0 for the same value, as whatever draws does.
function repeats.encode(...)
  if node_count == MOST_NODES then root, node_count = setmetatable({}, Node), 0 end
  local node, given = root, {...}
  items = 0
  for index = 1, select("#", ...) do
    local value = given[index]
    node = type(value) == "table" and through_table(node, value, 1) or node[value == nil and NIL or value]
  end
  local text = rawget(node, FOUND)
  if not text then return noted(node, wire.encode(...)) end
  guard.charge(wire.ITEM_STEPS * items)
  return wire.TEXT, text
end

return repeats
