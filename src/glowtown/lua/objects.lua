-- How proxies behave. Python describes each member when a script first uses it.
local guard, handles, poses, wire = need("guard"), need("handles"), need("poses"), need("wire")
local host, numbers, encode, decode, charge = host, handles.numbers, wire.encode, wire.decode, guard.charge
local rewind, hand_over = guard.rewind, poses.hand_over

local USUAL_STEPS = 100 -- of a call into Python
local costs = {} -- in steps, by operation
local encoders, encode_repeat = {}, need("repeats").encode -- for the operations that have their own
local objects = {}
local recorder -- nil unless a file's top level is running, and then false unless it is recorded: see reload.lua

local function invoke(operation, proxy, ...)
  local count = charge(costs[operation] or USUAL_STEPS)
  hand_over()
  if recorder then return rewind(count, decode(recorder(operation, proxy, ...))) end
  return rewind(count, decode(host(operation, numbers[proxy], (encoders[operation] or encode)(...))))
end

function objects.record_with(next_recorder)
  local earlier = recorder
  recorder = next_recorder
  poses.withhold(recorder ~= nil)
  return earlier
end

-- A method works after a dot or a colon. Given fewer than `own_below` values, the object itself is an argument.
local function bind(proxy, operation, own_below)
  local function without_self(_, ...) return invoke(operation, proxy, ...) end
  return function(...)
    if rawequal(proxy, (...)) and select("#", ...) >= own_below then return without_self(...) end
    return invoke(operation, proxy, ...)
  end
end

-- It is free, since the answer is kept: who asks first may depend on when a frame was drawn.
local function ask(question, proxy, key)
  return decode(host(question, numbers[proxy], key and wire.valid(tostring(key))))
end

local function describe(proxy)
  charge(USUAL_STEPS)
  return ask("describe", proxy)
end

local function next_item(proxy, index)
  local item = invoke("item", proxy, index + 1)
  if item ~= nil then return index + 1, item end
end

function handles.new_class(name, number)
  local getters, setters, methods = {}, {}, {}
  local bound = setmetatable({}, {__mode = "k"})
  local class = {__name = name, __metatable = name, __gc = handles.collect, __tostring = describe}

  function class.__index(proxy, key)
    local getter = getters[key]
    if getter then return (invoke(getter, proxy)) end
    local own = bound[proxy]
    if own and own[key] then return own[key] end
    if type(key) == "number" then return (invoke("item", proxy, key)) end
    if not methods[key] then
      local operation, steps, own_below, is_repeated = ask("reader", proxy, key)
      costs[operation], encoders[operation] = steps, is_repeated and encode_repeat
      if not own_below then
        getters[key] = operation
        return (invoke(operation, proxy))
      end
      methods[key] = {operation, own_below}
    end
    own = own or {}
    bound[proxy], own[key] = own, bind(proxy, methods[key][1], methods[key][2])
    return own[key]
  end

  function class.__newindex(proxy, key, value)
    if not setters[key] then setters[key] = ask("writer", proxy, key) end
    invoke(setters[key], proxy, value)
  end

  function class.__len(proxy) return (invoke("length", proxy)) end
  function class.__pairs(proxy) return next_item, proxy, 0 end
  function class.__concat(a, b) return tostring(a) .. tostring(b) end
  if select(2, host("has_pose", number)) then poses.add_to(class) end
  return class
end

return objects
