-- Copies of the poses that scripts use, so that moving an entity needs no call into Python.
--
-- Changes are handed over together, before any call that could see them and on leaving Lua. Python says which copies
-- are out of date before Lua runs again. Whatever is unusual, or a mistake, takes the ordinary way through the proxy.
-- The sums are those of api/entity.py, to the last bit. scripting/lua_poses.py is the other end.
local numbers, vectors = need("handles").numbers, need("vectors")
local Vec3, Quat, kind_of, setmetatable, type = vectors.Vec3, vectors.Quat, debug.getmetatable, setmetatable, type
local cos, sin, sqrt, rawequal = math.cos, math.sin, math.sqrt, rawequal
local host, next, unpack, wrap = host, next, table.unpack, coroutine.wrap

local MOST_COPIES <const> = 32768 -- they count against the scripts' memory
local MOST_NUMBERS <const> = 4000 -- in one call of Python
local FARTHEST_SQUARED <const> = 1e17 -- safely within what Python allows
local PLAIN <const> = 0 -- as in wire.lua
local RADIANS = math.pi / 180

-- A copy is a list of the position, the rotation, and the entity's row.
local ROW <const> = 8
local NO_COPY = {}
local withheld = setmetatable({}, {__index = function() return NO_COPY end})
local fetched -- copies, by proxy
local copies -- `fetched` or `withheld`
local proxies, count = {}, 0 -- by row
local moved, turned = {}, {} -- sets of copies
local poses = {}

-- What a cache holds may depend on when a frame was drawn, so a miss must not show in the count of work. `fill` runs in
-- a coroutine of its own, which no hook watches, and which Lua starts without an instruction.
local function new_cache(fill, mode)
  local meta = {__mode = mode}
  local function miss(cache, key)
    meta.__index = wrap(miss)
    return fill(cache, key)
  end
  meta.__index = wrap(miss)
  return setmetatable({}, meta)
end

-- Handing over

local values, has_changes = {}, false

local function send(operation, changed, width, before)
  local last = 0
  for copy in next, changed do
    values[last + 1], values[last + 2], values[last + 3] = copy[ROW], copy[before + 1], copy[before + 2]
    values[last + 4], values[last + 5] = copy[before + 3], copy[before + 4]
    last = last + 1 + width
    if last >= MOST_NUMBERS then
      host(operation, unpack(values, 1, last))
      last = 0
    end
  end
  if last > 0 then host(operation, unpack(values, 1, last)) end
end

function poses.hand_over()
  if not has_changes then return end
  send("positions", moved, 3, 0)
  send("rotations", turned, 4, 3)
  moved, turned, has_changes = {}, {}, false
end

-- Fetching

function poses.forget(...)
  for _, row in ipairs({...}) do
    if proxies[row] then fetched[proxies[row]], proxies[row], count = nil, nil, count - 1 end
  end
end

local function fetch(_, proxy)
  if count >= MOST_COPIES then poses.reset() end
  local form, row, x, y, z, i, j, k, w = host("pose", numbers[proxy])
  if form ~= PLAIN then return NO_COPY end
  local copy = w and {x, y, z, i, j, k, w, row} or NO_COPY
  if proxies[row] then fetched[proxies[row]] = nil else count = count + 1 end
  fetched[proxy], proxies[row] = copy, proxy
  return copy
end

-- A file's top level makes real calls, which reload.lua records.
function poses.withhold(is_withheld)
  copies = is_withheld and withheld or fetched
end

-- Changing. Each returns true if it could.

local function set_position(copy, x, y, z)
  if copy[ROW] and x and x * x + y * y + z * z < FARTHEST_SQUARED then
    copy[1], copy[2], copy[3] = x, y, z
    moved[copy], has_changes = true, true
    return true
  end
end

local function set_rotation(copy, x, y, z, w)
  local length = sqrt(x * x + y * y + z * z + w * w)
  if length > 0.5 and length < 2 then
    copy[4], copy[5], copy[6], copy[7] = x / length, y / length, z / length, w / length
    turned[copy], has_changes = true, true
    return true
  end
end

-- Three floats, or nothing.
local function point(value)
  local kind, x, y, z = kind_of(value)
  if kind == Vec3 then
    x, y, z = value.x, value.y, value.z
  elseif not kind and type(value) == "table" and next(value) == 1 and next(value, 1) == 2 and next(value, 2) == 3 then
    if next(value, 3) == nil then x, y, z = value[1], value[2], value[3] end
  end
  if type(x) == "number" and type(y) == "number" and type(z) == "number" then return x * 1.0, y * 1.0, z * 1.0 end
end

local methods = {}

function methods.move(proxy, offset, more)
  local copy, x, y, z = copies[proxy], point(offset)
  if not (copy[ROW] and x and more == nil and x * x + y * y + z * z < FARTHEST_SQUARED) then return end
  return set_position(copy, copy[1] + x, copy[2] + y, copy[3] + z)
end

function methods.turn(proxy, degrees, axis, more)
  local copy, x, y, z = copies[proxy], 0.0, 1.0, 0.0
  if not (copy[ROW] and more == nil and type(degrees) == "number" and degrees < 1e9 and degrees > -1e9) then return end
  if axis ~= nil then
    x, y, z = point(axis)
    local length = x and sqrt(x * x + y * y + z * z)
    if not (length and length > 0 and length < 1e8) then return end
    x, y, z = x / length, y / length, z / length
  end
  local half = degrees * RADIANS / 2
  local sine, w = sin(half), cos(half)
  x, y, z = x * sine, y * sine, z * sine
  local i, j, k, l = copy[4], copy[5], copy[6], copy[7]
  return set_rotation(
    copy,
    w * i + x * l + y * k - z * j,
    w * j - x * k + y * l + z * i,
    w * k + x * j - y * i + z * l,
    w * l - x * i - y * j - z * k
  )
end

local ordinary -- the proxies' own __index
local bound = {} -- by name, and then by proxy

-- A method works after a dot or a colon.
local function binder(name, method)
  return function(cache, proxy)
    cache[proxy] = function(first, ...)
      if rawequal(first, proxy) then
        if not method(proxy, ...) then ordinary(proxy, name)(...) end
      elseif not method(proxy, first, ...) then
        ordinary(proxy, name)(first, ...)
      end
    end
    return cache[proxy]
  end
end

-- Starts afresh. That frees memory, and mends a cache that ran out of it.
function poses.reset()
  poses.hand_over()
  local is_withheld = copies == withheld
  fetched, proxies, count = new_cache(fetch), {}, 0
  poses.withhold(is_withheld)
  for name, method in next, methods do bound[name] = new_cache(binder(name, method), "k") end
end

poses.reset()

-- Puts all this in front of the ordinary members of the class of entities.
function poses.add_to(class)
  local index, new_index = class.__index, class.__newindex
  ordinary = index

  function class.__index(proxy, key)
    if key == "position" then
      local copy = copies[proxy]
      if copy[1] then return setmetatable({x = copy[1], y = copy[2], z = copy[3]}, Vec3) end
    elseif bound[key] then
      return bound[key][proxy]
    elseif key == "rotation" then
      local copy = copies[proxy]
      local x, y, z, w = copy[4], copy[5], copy[6], copy[7]
      local excess = x and x * x + y * y + z * z + w * w - 1 or 1
      if excess < 1e-15 and excess > -1e-15 then return setmetatable({x = x, y = y, z = z, w = w}, Quat) end
    end
    return index(proxy, key)
  end

  function class.__newindex(proxy, key, value)
    if key == "position" then
      if set_position(copies[proxy], point(value)) then return end
    elseif key == "rotation" and kind_of(value) == Quat then
      local copy, x, y, z, w = copies[proxy], value.x, value.y, value.z, value.w
      local is_plain = type(x) == "number" and type(y) == "number" and type(z) == "number" and type(w) == "number"
      if copy[ROW] and is_plain and set_rotation(copy, x * 1.0, y * 1.0, z * 1.0, w * 1.0) then return end
    end
    return new_index(proxy, key, value)
  end
end

return poses
