-- All that a script can reach. Each file's globals get their own copy of a library table, when they first use it.
local frames, guard, handles = need("frames"), need("guard"), need("handles")
local lists, order, strings = need("lists"), need("order"), need("strings")
local threads, vectors, wire = need("threads"), need("vectors"), need("wire")
local kind_of, passed, relocate = debug.getmetatable, guard.passed, frames.relocate

local function copy(source, changes)
  local result = {}
  for key, value in next, source do result[key] = value end
  for key, value in next, changes or {} do result[key] = value or nil end
  return setmetatable(result, kind_of(source))
end

local shared = {next = order.next, pairs = order.pairs, wait = threads.wait, start = threads.start}
local HARMLESS = "assert error getmetatable ipairs rawequal rawget rawlen select tostring type _VERSION"
for name in string.gmatch(HARMLESS, "%S+") do shared[name] = _G[name] end

function shared.tonumber(value, base) return (tonumber(strings.charged(value), base)) end

function shared.pcall(body, ...) return passed(xpcall(body, relocate, ...)) end

function shared.xpcall(body, handler, ...)
  if type(handler) ~= "function" then error("bad argument #2 to 'xpcall' (function expected)") end
  -- The handler of an error from a hook would run with hooks off.
  local function handle(problem)
    if guard.doom() or type(problem) == "userdata" then return problem end
    return handler(relocate(problem))
  end
  return passed(xpcall(body, handle, ...))
end

function shared.setmetatable(t, meta)
  -- A finaliser runs with hooks off, in the middle of some other script.
  if type(meta) == "table" and rawget(meta, "__gc") ~= nil then error("__gc is not available to scripts.") end
  return setmetatable(t, meta)
end

function shared.rawset(t, key, value)
  if handles.numbers[t] then error("rawset can't change the engine's objects.") end
  return rawset(t, key, value)
end

function shared.collectgarbage(option)
  if option == "count" then return collectgarbage("count") end
  if option ~= nil and option ~= "collect" then error('collectgarbage takes only "collect" or "count".') end
  guard.charge(10000)
  return collectgarbage()
end

function shared.print(...)
  local words = table.pack(...)
  for index = 1, words.n do words[index] = tostring(words[index]) end
  local line = table.concat(words, "\t", 1, words.n)
  guard.charge(10000 + #line)
  wire.decode(host("print", wire.valid(line)))
end

-- SplitMix64. Each script has its own stream, so that no script disturbs another's numbers.
local function random(low, high)
  local script = guard.script()
  local bits = script.random_state + 0x9E3779B97F4A7C15
  script.random_state = bits
  bits = (bits ~ (bits >> 30)) * 0xBF58476D1CE4E5B9
  bits = (bits ~ (bits >> 27)) * 0x94D049BB133111EB
  bits = bits ~ (bits >> 31)
  if low == nil then return (bits >> 11) * 0x1p-53 end
  if low == 0 and high == nil then return bits end
  if high == nil then low, high = 1, low end
  low, high = math.tointeger(low), math.tointeger(high)
  if not (low and high) then error("bad argument to 'random' (number has no integer representation)") end
  if low > high then error("bad argument to 'random' (interval is empty)") end
  local span = high - low + 1
  if span > 0 then return low + (bits >> 1) % span end
  return bits >= low and bits <= high and bits or random(low, high)
end

local function randomseed(seed)
  if seed == nil then return end
  if type(seed) ~= "number" then error("bad argument #1 to 'randomseed' (number expected)") end
  guard.script().random_state = math.tointeger(seed) or string.unpack("i8", string.pack("d", seed))
end

local copied = {
  coroutine = threads.library, string = strings.string, table = lists, utf8 = strings.utf8,
  vec3 = vectors.vec3, quat = vectors.quat, math = copy(math, {random = random, randomseed = randomseed}),
}

-- These methods charge the running script, so the engine's own code calls `string.find` and the rest by name.
-- `text:method()` also finds what the running script has added to its own `string`.
local function added_method(_, name)
  local script = guard.script()
  local own = script and rawget(script.env, "string")
  return type(own) == "table" and rawget(own, name) or nil
end
kind_of("").__index, kind_of("").__metatable = setmetatable(copy(strings.string), {__index = added_method}), "string"

local personal = {}

function personal._G(env) return env end

function personal.load(env)
  return function(text, _, _, other_env)
    if type(text) ~= "string" then error("load takes Lua source as text.") end
    guard.charge(100 + #text)
    return load(text, "=(load)", "t", other_env or env)
  end
end

local library = {shared = shared, personal = personal}

function library.look_up(env, name)
  local value = shared[name] or copied[name] and copy(copied[name]) or personal[name] and personal[name](env)
  if value then rawset(env, name, value) end
  return value
end

return library
