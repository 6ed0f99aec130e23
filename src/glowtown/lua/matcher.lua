-- Lua's string patterns, matched in Lua, where every step is counted and can be stopped. patterns.lua decides when.
local charge = need("guard").charge
local byte, char, find, sub = string.byte, string.char, string.find, string.sub

local matcher = {}
local MOST_CAPTURES = 32
local LONGEST_QUICK_CLASS = 64 -- Lua's own matcher reads a class afresh for each byte

-- Whether a class holds a byte. Lua's own matcher is asked, once for each.
local Members = {}
function Members.__index(members, code)
  if not code then return false end -- past the end of the text
  charge(#members.pattern // 16)
  members[code] = find(char(code), members.pattern) ~= nil
  return members[code]
end

local function members_of(class) return setmetatable({pattern = "^" .. class}, Members) end

-- The last place of the class that starts at `at`; or nothing, and what is wrong with it.
local function class_end(pattern, at)
  local first = sub(pattern, at, at)
  if first == "%" then return at < #pattern and at + 1 or nil, "malformed pattern (ends with '%')" end
  if first ~= "[" then return at end
  at = at + (sub(pattern, at + 1, at + 1) == "^" and 2 or 1)
  repeat
    if at > #pattern then return nil, "malformed pattern (missing ']')" end
    at = at + (sub(pattern, at, at) == "%" and 2 or 1)
  until sub(pattern, at, at) == "]"
  return at
end

local function failure(message) return {kind = "error", message = message} end

-- The item that starts at `at`, and the place after it. `captures` holds the state of each one so far.
local function read_item(pattern, at, captures)
  local first, second = sub(pattern, at, at), sub(pattern, at + 1, at + 1)
  if first == "(" then
    if #captures == MOST_CAPTURES then return failure("too many captures") end
    captures[#captures + 1] = second == ")" and "position" or "open"
    return {kind = "open", capture = #captures}, at + (second == ")" and 2 or 1)
  elseif first == ")" then
    for index = #captures, 1, -1 do
      if captures[index] == "open" then
        captures[index] = "closed"
        return {kind = "close", capture = index}, at + 1
      end
    end
    return failure("invalid pattern capture")
  elseif first == "$" and at == #pattern then
    return {kind = "end"}, at + 1
  elseif first == "%" and second == "b" then
    if at + 3 > #pattern then return failure("malformed pattern (missing arguments to '%b')") end
    return {kind = "balance", opener = byte(pattern, at + 2), closer = byte(pattern, at + 3)}, at + 4
  elseif first == "%" and second == "f" then
    if sub(pattern, at + 2, at + 2) ~= "[" then return failure("missing '[' after '%f' in pattern") end
    local last, problem = class_end(pattern, at + 2)
    if not last then return failure(problem) end
    return {kind = "frontier", members = members_of(sub(pattern, at + 2, last))}, last + 1
  elseif first == "%" and find(second, "%d") then
    local index = tonumber(second)
    if (captures[index] or "open") == "open" then return failure("invalid capture index %" .. second) end
    return {kind = "repeat", capture = index, is_position = captures[index] == "position"}, at + 2
  end
  local last, problem = class_end(pattern, at)
  if not last then return failure(problem) end
  local class = (first == "^" or first == "$") and "%" .. first or sub(pattern, at, last)
  local item = {kind = "one", class = class, members = members_of(class)}
  local suffix = sub(pattern, last + 1, last + 1)
  if not find(suffix, "[*+?-]") then return item, last + 1 end
  item.kind = suffix
  item.run = #class <= LONGEST_QUICK_CLASS and "^" .. class .. "*"
  return item, last + 2
end

-- Whether the items from `first` on could match text that starts with a byte. It saves trying most places.
local Followers = {}
function Followers.__index(followers, code)
  if not code then return true end
  local program, could = followers.program, true
  for index = followers.first, #program do
    local item = program[index]
    if item.class then
      if item.members[code] then break end
      could = item.kind ~= "one" and item.kind ~= "+"
    elseif item.kind ~= "open" and item.kind ~= "close" then
      could = item.kind ~= "end"
      break
    end
    if not could then break end
  end
  followers[code] = could
  return could
end

-- A list of items. As in Lua's own matcher, a mistake is raised only by a match that gets as far as it.
function matcher.compile(pattern)
  local program = {captures = {}, is_anchored = sub(pattern, 1, 1) == "^"}
  local at = program.is_anchored and 2 or 1
  while at and at <= #pattern do
    program[#program + 1], at = read_item(pattern, at, program.captures)
  end
  for index, item in ipairs(program) do
    item.followers = item.run ~= nil and setmetatable({program = program, first = index + 1}, Followers)
  end
  for _, item in ipairs(program) do
    if item.kind == "one" or item.kind == "+" then
      program.opening = #item.class <= LONGEST_QUICK_CLASS and item.class
    end
    if item.kind ~= "open" then break end
  end
  return program
end

-- No script runs during a match, so its state can be shared.
local text, items
local starts, ends = {}, {}

local function balance_end(item, at)
  if byte(text, at) ~= item.opener then return nil end
  local depth, opener, closer = 1, item.opener, item.closer
  for place = at + 1, #text do
    local code = byte(text, place)
    if code == closer then
      depth = depth - 1
      if depth == 0 then return place + 1 end
    elseif code == opener then
      depth = depth + 1
    end
  end
end

local function run_end(item, at)
  if item.run then
    local _, last = find(text, item.run, at)
    if last - at > 32 then charge((last - at) * #item.class // 16) end
    return last + 1
  end
  while item.members[byte(text, at)] do at = at + 1 end
  return at
end

-- The place after a match of the items from `index` on that starts at `at`.
local function match(at, index)
  while true do
    local item = items[index]
    if not item then return at end
    local kind, members = item.kind, item.members
    index = index + 1
    if kind == "one" then
      if not members[byte(text, at)] then return nil end
      at = at + 1
    elseif kind == "open" then
      starts[item.capture] = at
    elseif kind == "close" then
      ends[item.capture] = at
    elseif kind == "+" or kind == "*" then
      for place = run_end(item, at), kind == "+" and at + 1 or at, -1 do
        local after = item.followers[byte(text, place)] and match(place, index)
        if after then return after end
      end
      return nil
    elseif kind == "-" then
      local subject, followers = text, item.followers
      while true do
        local code = byte(subject, at)
        if followers[code] then
          local after = match(at, index)
          if after then return after end
        end
        if not members[code] then return nil end
        at = at + 1
      end
    elseif kind == "?" then
      local after = members[byte(text, at)] and match(at + 1, index)
      if after then return after end
    elseif kind == "end" then
      if at <= #text then return nil end
    elseif kind == "balance" then
      at = balance_end(item, at)
      if not at then return nil end
    elseif kind == "frontier" then
      if members[at > 1 and byte(text, at - 1) or 0] or not members[byte(text, at) or 0] then return nil end
    elseif kind == "repeat" then
      if item.is_position then return nil end
      local earlier = sub(text, starts[item.capture], ends[item.capture] - 1)
      charge(#earlier // 64)
      if sub(text, at, at + #earlier - 1) ~= earlier then return nil end
      at = at + #earlier
    else
      error(item.message)
    end
  end
end

-- The first match from `at` on: where it starts, and the place after it. One that ends at `taken` doesn't count.
function matcher.search(program, subject, at, taken)
  text, items = subject, program
  local opening = not program.is_anchored and program.opening
  local last_start = program.is_anchored and at or #subject + 1
  local after
  while at <= last_start do
    if opening then
      local start = find(subject, opening, at)
      local skipped = (start or last_start) - at
      if skipped > 32 then charge(skipped * #opening // 16) end
      if not start then break end
      at = start
    end
    after = match(at, 1)
    if after and after ~= taken then break end
    after, at = nil, at + 1
  end
  text, items = nil, nil
  return after and at, after
end

-- Of the match that `search` has just found.
function matcher.capture(program, subject, index)
  local state = program.captures[index]
  if state == "open" then error("unfinished capture") end
  return state == "position" and starts[index] or sub(subject, starts[index], ends[index] - 1)
end

return matcher
