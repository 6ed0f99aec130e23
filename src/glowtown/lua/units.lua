-- Files: compiling them once, running their top levels, and `require`.
local guard, library, objects = need("guard"), need("library"), need("objects")
local reload, threads, wire = need("reload"), need("threads"), need("wire")
local use_side_history = need("order").use_side_history

local units = {}
local compiled, modules, loading = {}, {}, setmetatable({}, {__mode = "v"})
local owners = setmetatable({}, {__mode = "k"}) -- the unit of each table of globals

local function announce(unit, name)
  if unit.number and type(name) == "string" then host("defined", unit.number, wire.valid(name)) end
end

local Globals = {__metatable = "globals", __index = library.look_up}

function Globals.__newindex(env, name, value)
  rawset(env, name, value)
  if type(value) == "function" and owners[env].env == env then announce(owners[env], name) end
end

function units.new_globals(unit)
  local env = setmetatable({self = unit.owner}, Globals)
  owners[env] = unit
  return env
end

-- A file that doesn't compile leaves its last good code in place.
function units.compile(path, source, is_watched)
  local chunk, problem = load(source, "@" .. path, "t")
  -- As the body of a function, one compiled copy serves every instance.
  if chunk then chunk, problem = load("return function(_ENV, ...) " .. source .. "\nend", "@" .. path, "t", {}) end
  if not chunk then return host("rejected", path, wire.valid(problem)) end
  compiled[path] = {top_level = chunk(), is_watched = is_watched}
end

local function run_top_level(unit, env, earlier)
  local file, script, thread = compiled[unit.path], guard.script(), coroutine.running()
  local top_level = file.top_level
  local run = {env = env, calls = {}, callbacks = {}, replaced = {}}
  run.random_state = earlier and earlier.random_state or script.random_state
  local random_state, task = script.random_state, threads.tasks[thread]
  local outer = objects.record_with(file.is_watched and reload.recorder(run, earlier))
  script.random_state, threads.tasks[thread] = run.random_state, task and "a file's top level"
  local _ <close> = setmetatable({}, {__close = function()
    objects.record_with(outer)
    threads.tasks[thread] = task
    if earlier then script.random_state = random_state end
  end})
  if not earlier then unit.attempt = run end
  run.value = top_level(env, unit.name)
  -- Only files that can be saved are surveyed, and that must leave no trace in the count or in the order of keys.
  local count, was_aside = guard.charge(0), use_side_history(true)
  local users = file.is_watched and reload.survey(run, unit.path)
  use_side_history(was_aside)
  return guard.rewind(count, run, users)
end

local function replace_callbacks(run)
  for _, change in ipairs(run.replaced) do
    if change.script.callbacks[change.number] then change.script.callbacks[change.number] = change.callback end
  end
end

-- Runs the unit's file, for the first time or again.
function units.run(unit)
  if not unit.last then
    -- After a first try that failed half way, the calls that it did make are not repeated.
    unit.env = units.new_globals(unit)
    local run, is_surveyed = run_top_level(unit, unit.env, unit.attempt)
    unit.value, unit.last, unit.attempt = run.value, is_surveyed and run or nil, nil
    return replace_callbacks(run)
  end
  local run, users = run_top_level(unit, units.new_globals(unit), unit.last)
  local renewed
  unit.value, renewed = reload.merge(unit.env, unit.value, unit.last, run, users)
  unit.last = run
  -- A function that the survey didn't reach still has the globals of the trial run.
  for name in next, run.env do rawset(run.env, name, nil) end
  debug.setmetatable(run.env, {__metatable = "globals", __index = unit.env, __newindex = unit.env})
  local callbacks = guard.script().callbacks
  for number, callback in next, callbacks do callbacks[number] = renewed[callback] or callback end
  replace_callbacks(run)
  if unit.number then host("undefined", unit.number) end
  for name, value in next, unit.env do
    if type(value) == "function" then announce(unit, name) end
  end
end

local function load_module(path, name)
  local loader = loading[path]
  if loader and not threads.doomed[loader] and coroutine.status(loader) ~= "dead" then
    error('"' .. name .. '" requires itself, perhaps through other modules. Move what they share into a new one.')
  end
  loading[path] = coroutine.running()
  local _ <close> = setmetatable({}, {__close = function() loading[path] = nil end})
  local unit = {path = path, name = name}
  units.run(unit)
  if type(unit.value) == "table" then reload.foreign[unit.value] = reload.foreign[unit.value] or path end
  modules[path] = unit
end

function library.personal.require(env)
  local from = owners[env].path
  return function(name)
    if type(name) ~= "string" then error('require takes a module\'s name, such as "enemies.boss".') end
    guard.charge(100)
    local path, problem = wire.decode(host("require", wire.valid(name), from))
    if problem then error(problem, 0) end
    if not modules[path] then load_module(path, name) end
    local value = modules[path].value
    return value == nil or value
  end
end

units.modules = modules
return units
