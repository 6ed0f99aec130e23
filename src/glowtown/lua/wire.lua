-- Values to and from Python, as scalars: first a form, then what that form needs. Tables go out as JSON and come
-- back as Lua source, which both sides parse in C. bindings/wire.py is the other end.
local guard, handles, vectors = need("guard"), need("handles"), need("vectors")
local type, next, select, kind_of, math_type, length = type, next, select, debug.getmetatable, math.type, utf8.len
local numbers, Vec3, unpack = handles.numbers, vectors.Vec3, table.unpack

local PLAIN, VECTOR, ROTATION, OBJECT, TEXT, ERROR, INTERRUPTED, TRIPLE = 0, 1, 2, 3, 4, 5, 6, 7
local CHARGED = 8 -- some steps, and then another form
local DEEPEST = 50
local ERROR_STEPS, ITEM_STEPS, BYTES_A_STEP = 1000, 30, 16
local charge = guard.charge
local wire = {ERROR = ERROR, TEXT = TEXT, ITEM_STEPS = ITEM_STEPS}

-- Python takes only valid UTF-8.
local function valid(text)
  if length(text) then return text end
  local pieces, from = {}, 1
  while true do
    local _, bad = length(text, from)
    pieces[#pieces + 1] = string.sub(text, from, bad and bad - 1)
    if not bad then return table.concat(pieces, "\u{FFFD}") end
    from = bad + 1
  end
end
wire.valid = valid

local ESCAPES = {['"'] = '\\"', ["\\"] = "\\\\"}
for code = 0, 31 do ESCAPES[string.char(code)] = string.format("\\u%04x", code) end

-- A HUD passes the same few keys and colours in every frame.
local LONGEST_REMEMBERED, MOST_REMEMBERED = 32, 500
local remembered, remembered_count = {}, 0

local function quoted(text)
  local result = remembered[text]
  if result then return result end
  result = '"' .. string.gsub(valid(text), '[\0-\31"\\]', ESCAPES) .. '"'
  if #text <= LONGEST_REMEMBERED then
    if remembered_count == MOST_REMEMBERED then remembered, remembered_count = {}, 0 end
    remembered[text], remembered_count = result, remembered_count + 1
  end
  return result
end

local function numeral(number)
  if math_type(number) == "integer" then return tostring(number) end
  if number - number == 0 then return string.format("%.16e", number) end
  return number ~= number and "NaN" or number > 0 and "Infinity" or "-Infinity"
end

local json

local function json_table(value, open, depth)
  if open[value] then error("a table that contains itself can't be passed on.") end
  if depth > DEEPEST then error(string.format("tables may be nested at most %d deep.", DEEPEST)) end
  open[value] = true
  local pieces, count, last = {}, 0, 0
  for key in next, value do
    count = count + 1
    if math_type(key) == "integer" and key > 0 then
      if key > last then last = key end
    elseif type(key) == "string" and key ~= "\0" then
      pieces[#pieces + 1] = key
    else
      error("a table's keys must be text, or 1, 2, 3 and so on, but one is a " .. type(key) .. ".")
    end
  end
  charge(ITEM_STEPS * (count + 1))
  if last > 0 and #pieces > 0 then
    error(string.format('a table can\'t be both a list and have named keys, such as "%s".', pieces[1]))
  end
  if last > 2 * count + 64 then error("a list has too many gaps. Use tostring() to make its keys text.") end
  table.sort(pieces)
  for index, key in ipairs(pieces) do
    pieces[index] = quoted(key) .. ":" .. json(rawget(value, key), open, depth + 1)
  end
  for index = 1, last do pieces[index] = json(rawget(value, index), open, depth + 1) end
  open[value] = nil
  return last > 0 and "[" .. table.concat(pieces, ",") .. "]" or "{" .. table.concat(pieces, ",") .. "}"
end

-- A function stays here, under a number, until Python has no more use for it.
local function json_function(callback)
  local script = guard.script()
  script.last_callback = script.last_callback + 1
  script.callbacks[script.last_callback] = callback
  return string.format('{"\\u0000":-%d}', script.last_callback)
end

function json(value, open, depth)
  local kind = type(value)
  if kind == "number" then return numeral(value) end
  if kind == "string" then
    if #value > 256 then charge(#value) end
    return quoted(value)
  end
  if kind == "boolean" then return tostring(value) end
  if kind == "nil" then return "null" end
  if kind == "function" then return json_function(value) end
  if kind ~= "table" then error("a coroutine can't be passed on.") end
  if numbers[value] then return string.format('{"\\u0000":%d}', numbers[value]) end
  return json_table(value, open, depth)
end

local function as_text(...)
  local pieces, open = {...}, {}
  for index = 1, select("#", ...) do pieces[index] = json(pieces[index], open, 1) end
  return TEXT, "[" .. table.concat(pieces, ",") .. "]"
end

-- Whether a string can cross as it is.
local function is_plain(text)
  if #text > 256 then charge(#text // BYTES_A_STEP) end
  return length(text)
end

local SIMPLE = {number = true, boolean = true, ["nil"] = true}

-- Arguments such as a place, a radius and a player. Their form is text, with a letter for each: v for a vec3's three
-- numbers, o for an object's one, and a dash for anything simple. With any other among them, it returns nothing.
local function spelt_out(count, ...)
  local given, letters, scalars, last = {...}, "", {}, 0
  for index = 1, count do
    local value = given[index]
    local kind = type(value)
    if SIMPLE[kind] or kind == "string" and is_plain(value) then
      letters, scalars[last + 1], last = letters .. "-", value, last + 1
    elseif numbers[value] then
      letters, scalars[last + 1], last = letters .. "o", numbers[value], last + 1
    elseif kind_of(value) == Vec3 then
      local x, y, z = rawget(value, "x"), rawget(value, "y"), rawget(value, "z")
      if type(x) ~= "number" or type(y) ~= "number" or type(z) ~= "number" then return end
      letters, scalars[last + 1], scalars[last + 2], scalars[last + 3], last = letters .. "v", x, y, z, last + 3
    else
      return
    end
  end
  return letters, scalars, last
end

function wire.encode(...)
  local count = select("#", ...)
  if count == 0 then return PLAIN end
  if count == 1 then
    local value = ...
    local kind = type(value)
    if SIMPLE[kind] or kind == "string" and is_plain(value) then return PLAIN, value end
    if kind_of(value) == Vec3 then
      local x, y, z = rawget(value, "x"), rawget(value, "y"), rawget(value, "z")
      if type(x) == "number" and type(y) == "number" and type(z) == "number" then return VECTOR, x, y, z end
    elseif kind == "table" and kind_of(value) == nil and #value == 3 and next(value) == 1 and next(value, 3) == nil then
      -- {1, 2, 3} is how most positions are written, and is too common to go by way of JSON.
      local x, y, z = value[1], value[2], value[3]
      local in_order = next(value, 1) == 2 and next(value, 2) == 3
      if in_order and type(x) == "number" and type(y) == "number" and type(z) == "number" then return TRIPLE, x, y, z end
    end
  elseif count > 16 then
    return as_text(...)
  end
  for index = 1, count do
    local value = select(index, ...)
    if not (SIMPLE[type(value)] or type(value) == "string" and is_plain(value)) then
      local letters, scalars, last = spelt_out(count, ...)
      if letters then return letters, unpack(scalars, 1, last) end
      return as_text(...)
    end
  end
  return PLAIN, ...
end

local MAKERS = {v = vectors.vector, q = vectors.rotation, o = handles.proxy}
local LONGEST_COMPILED = 4000
local compiled = setmetatable({}, {__mode = "v"}) -- a HUD reads the same values in frame after frame

local function values(form, ...)
  if form == VECTOR then return MAKERS.v(...) end
  if form == OBJECT then return MAKERS.o(...) end
  if form == CHARGED then return values(select(2, ...)) end
  if form == ROTATION then return MAKERS.q(...) end
  if form == TEXT then
    local make, problem = compiled[...], nil
    if not make then make, problem = load(..., "=glowtown/wire", "t", MAKERS) end
    if not make then error(problem, 0) end
    if #... <= LONGEST_COMPILED then compiled[...] = make end
    return make()
  end
end
wire.values = values

function wire.decode(form, ...)
  if form == PLAIN then return ... end
  if form == TEXT then charge(2 * #...) end
  if form == CHARGED then charge((...)) end
  if form == ERROR then
    charge(ERROR_STEPS)
    error((...))
  end
  if form == INTERRUPTED then guard.stop("interrupted") end
  return values(form, ...)
end

return wire
