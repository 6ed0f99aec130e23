-- find, match, gmatch and gsub, as scripts see them. Nothing can stop Lua's own matcher, so it gets a search only if
-- even the worst case is quick. Any other goes to matcher.lua, which gives the same results.
local charge, matcher = need("guard").charge, need("matcher")
local find, match, gmatch, gsub, sub = string.find, string.match, string.gmatch, string.gsub, string.sub
local type, tointeger, search, capture = type, math.tointeger, matcher.search, matcher.capture

local patterns = {}
local MOST_TRIES = 1 << 16 -- of a pattern that backtracks: a fraction of a millisecond
local LONGEST_BACKTRACKED = 256 -- it is charged for all its text, which would overcharge a walk through a long one
local MOST_STRAIGHT_TRIES = 1 << 27 -- of one that doesn't, which is charged in full: a second or so
local TRIES_A_STEP = 4
local MOST_PLANS, LONGEST_REMEMBERED = 200, 200
local PREFIX_BYTES = 32
local SPECIALS = "[%^$*+?.(%[%%-]" -- without any, `find` takes a pattern as plain text
local BACKTRACKS = {["*"] = true, ["+"] = true, ["-"] = true, balance = true, ["repeat"] = true}

-- A pattern's program, with `longest`: the most text that Lua's own matcher may be given with it.
local function make_plan(pattern)
  local plan = matcher.compile(pattern)
  plan.is_special = find(pattern, SPECIALS) ~= nil
  local choices, weight = 0, 1 + #pattern / 8
  local can_fail = false -- a greedy run that nothing after it can undo is never tried twice
  for index = #plan, 1, -1 do
    local kind = plan[index].kind
    if BACKTRACKS[kind] and (can_fail or kind ~= "*" and kind ~= "+") then choices = choices + 1 end
    if kind == "?" and can_fail then weight = weight * 2 end
    can_fail = can_fail or not (kind == "open" or kind == "close" or kind == "*" or kind == "?")
  end
  plan.is_straight, plan.weight = choices == 0 and weight <= 256, weight
  if plan.is_straight then
    plan.longest = MOST_STRAIGHT_TRIES // weight
    return plan
  end
  -- With n bytes, there are (n + choices)! / n! / choices! ways to make the choices, the start being one of them.
  if not plan.is_anchored then choices = choices + 1 end
  local low, high = -1, LONGEST_BACKTRACKED + 1
  while high - low > 1 do
    local middle, tries = (low + high) // 2, weight
    for choice = 1, choices do tries = tries * (middle + choice) / choice end
    if tries <= MOST_TRIES then low = middle else high = middle end
  end
  plan.longest = low
  return plan
end

local plans, plan_count = {}, 0

local function plan_for(pattern)
  local plan = make_plan(pattern)
  if #pattern <= LONGEST_REMEMBERED then
    if plan_count == MOST_PLANS then plans, plan_count = {}, 0 end
    plans[pattern], plan_count = plan, plan_count + 1
  end
  return plan
end

-- For a search by Lua's own matcher that passed over so many bytes.
local function charge_for(plan, bytes)
  local tries = bytes * plan.weight
  if not plan.is_straight then tries = tries + MOST_TRIES / 8 * (bytes / (plan.longest + 1)) ^ 3 end
  if tries > 128 then charge(tries // TRIES_A_STEP) end
end

local function as_text(value)
  return type(value) == "number" and tostring(value) or type(value) == "string" and value
end

-- The text, the pattern and where to start; or nothing if an argument is wrong, which Lua's own function will say.
local function arguments(text, pattern, init)
  if type(text) ~= "string" or type(pattern) ~= "string" then
    text, pattern = as_text(text), as_text(pattern)
    if not (text and pattern) then return end
  end
  if init == nil then return text, pattern, 1 end
  init = tointeger(tonumber(init) or 0.5)
  if not init then return end
  return text, pattern, init > 0 and init or (init == 0 or init < -#text) and 1 or #text + init + 1
end

local function captures(plan, text, index)
  if index <= #plan.captures then return capture(plan, text, index), captures(plan, text, index + 1) end
end

local function captures_or_whole(plan, text, first, after)
  if #plan.captures == 0 then return sub(text, first, after - 1) end
  return captures(plan, text, 1)
end

local function passed(...) return ... end

-- Each try of a long needle is a long comparison, so its start is looked for first.
local function find_plain(text, needle, at)
  local prefix = #needle > PREFIX_BYTES and sub(needle, 1, PREFIX_BYTES) or needle
  while true do
    local first = find(text, prefix, at, true)
    local bytes = (first or #text) - at
    if bytes > 256 then charge(bytes // 64) end
    if not first then return nil end
    if prefix ~= needle then charge(#needle // 64) end
    if prefix == needle or sub(text, first, first + #needle - 1) == needle then return first, first + #needle - 1 end
    at = first + 1
  end
end

local function charged_find(plan, text, at, first, last, ...)
  charge_for(plan, (last or plan.is_anchored and plan.is_straight and at or #text) - at)
  if first then return first, last, ... end
  return nil
end

local function as_match(text, first, last, ...)
  if not first then return nil end
  if ... then return ... end
  return sub(text, first, last)
end

function patterns.find(...)
  local text, pattern, at = arguments(...)
  if not text or at > #text + 1 then return passed(find(...)) end
  local plan = plans[pattern]
  local _, _, _, is_plain = ...
  if is_plain or not (plan and plan.is_special or find(pattern, SPECIALS)) then
    if #pattern > 256 then charge(#pattern // 4) end
    return find_plain(text, pattern, at)
  end
  plan = plan or plan_for(pattern)
  if #text - at < plan.longest then return charged_find(plan, text, at, find(text, pattern, at)) end
  local first, after = search(plan, text, at)
  if not first then return nil end
  return first, after - 1, captures(plan, text, 1)
end

function patterns.match(...)
  local text, pattern, at = arguments(...)
  if not text or at > #text + 1 then return passed(match(...)) end
  local plan = plans[pattern] or plan_for(pattern)
  local bytes = #text - at
  if bytes < plan.longest then
    if bytes > 256 and plan.is_straight and plan.is_special then
      return as_match(text, charged_find(plan, text, at, find(text, pattern, at))) -- which tells how far it went
    end
    charge_for(plan, bytes)
    return passed(match(text, pattern, at))
  end
  local first, after = search(plan, text, at)
  if not first then return nil end
  return captures_or_whole(plan, text, first, after)
end

function patterns.gmatch(...)
  local text, pattern, at = arguments(...)
  if not text then return (gmatch(...)) end
  if sub(pattern, 1, 1) == "^" then pattern = "%" .. pattern end -- here it is no anchor
  local plan = plans[pattern] or plan_for(pattern)
  local taken
  if #text - at < plan.longest then
    charge_for(plan, #text - at)
    return gmatch(text, pattern, at)
  end
  return function()
    local first, after = search(plan, text, at, taken)
    if not first then return end
    at, taken = after, after
    return captures_or_whole(plan, text, first, after)
  end
end

local function expanded(template, plan, text, first, after)
  charge(#template // 8)
  return (gsub(template, "%%(.?)", function(letter)
    local index = find(letter, "%d") and tonumber(letter)
    if letter == "%" then return letter end
    if not index then error("invalid use of '%' in replacement string") end
    if index == 0 or index == 1 and #plan.captures == 0 then return sub(text, first, after - 1) end
    if index > #plan.captures then error("invalid capture index %" .. letter) end
    return capture(plan, text, index)
  end))
end

local function replacement_for(replace, plan, text, first, after)
  local value
  if type(replace) == "string" then
    return expanded(replace, plan, text, first, after)
  elseif type(replace) == "function" then
    value = replace(captures_or_whole(plan, text, first, after))
  else
    value = replace[plan.captures[1] and capture(plan, text, 1) or sub(text, first, after - 1)]
  end
  if not value then return sub(text, first, after - 1) end
  return as_text(value) or error("invalid replacement value (a " .. type(value) .. ")")
end

function patterns.gsub(...)
  local text, pattern = arguments((...), (select(2, ...)))
  local _, _, replace, most = ...
  replace = as_text(replace) or (type(replace) == "table" or type(replace) == "function") and replace
  most = most == nil and math.maxinteger or tointeger(tonumber(most) or 0.5)
  if not (text and replace and most) then return passed(gsub(...)) end
  local plan = plans[pattern] or plan_for(pattern)
  if #text <= plan.longest and (type(replace) ~= "string" or #replace <= 256) then
    charge_for(plan, #text)
    local result, count = gsub(...)
    if count > 8 then charge(count * (type(replace) == "string" and 1 + #replace // 8 or 2)) end
    return result, count
  end
  local pieces, count, at, taken = {}, 0, 1, nil
  while count < most do
    local first, after = search(plan, text, at, taken)
    if not first then break end
    pieces[#pieces + 1] = sub(text, at, first - 1) .. replacement_for(replace, plan, text, first, after)
    count = count + 1
    at, taken = after, after
    if plan.is_anchored then break end
  end
  return table.concat(pieces) .. sub(text, at), count
end

return patterns
