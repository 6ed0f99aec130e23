-- The one function that Python calls: the name of a request below, then its arguments.
local frames, guard, handles, library = need("frames"), need("guard"), need("handles"), need("library")
local objects, threads, units, wire = need("objects"), need("threads"), need("units"), need("wire")
local poses = need("poses")
local pass_to = guard.pass_to
local create, resume, watched = coroutine.create, coroutine.resume, guard.watched
local decode, tasks, use_side_history = wire.decode, threads.tasks, need("order").use_side_history
local begin, finish, record_with, heaviest = guard.begin, guard.finish, objects.record_with, need("weights")

local requests, scripts, depth = {compile = units.compile, forget_poses = poses.forget}, {}, 0

-- A task isn't reused, since that would need a yield, which in a browser costs far more than a new coroutine.
local function new_task(job, may_wait)
  local task = watched(create(job))
  tasks[task] = may_wait
  return task
end

local function forget_state(script)
  script.callbacks, script.sleepers, script.last, script.attempt, script.entered = {}, {}, nil, nil, nil
  for name in next, script.env do rawset(script.env, name, nil) end
end

local function describe(problem)
  if type(problem) == "string" or type(problem) == "number" then return tostring(problem) end
  local meta = debug.getmetatable(problem)
  if meta and rawget(meta, "__tostring") then
    local ok, text = resume(guard.watched(coroutine.create(tostring)), problem)
    if ok and text then return text end
  end
  local message = type(problem) == "table" and rawget(problem, "message")
  return type(message) == "string" and message or string.format("an error that is a %s value", type(problem))
end

local function report(script, thread, label, problem)
  if problem == "not enough memory" then guard.reserve, problem = nil, guard.OUT_OF_MEMORY end
  problem = guard.doom() or problem
  if type(problem) == "userdata" then return problem end
  local message = string.sub(describe(frames.relocate(problem, thread)), 1, 4000)
  local traceback = frames.traceback(thread, label)
  local file, line = frames.place(thread)
  if not file and script.entered then
    -- After `return game.something()` nothing of the script is left on the stack.
    local info = debug.getinfo(script.entered, "S")
    if string.find(info.source, "^@") then file, line = string.sub(info.source, 2), info.linedefined end
  end
  local is_full = string.find(message, guard.OUT_OF_MEMORY, 1, true) ~= nil
  if is_full and debug.getinfo(thread, 10000, "l") then
    message, is_full = "stack overflow. Does a function call itself without end?", false
  elseif is_full then
    forget_state(script)
    poses.reset()
  elseif not guard.doom() then
    coroutine.close(thread)
  end
  threads.doomed[thread] = true
  host("failed", script.number, file, line, wire.valid(message), wire.valid(traceback), is_full)
end

-- For a round there is no script at first, and the thread passes from each to the next.
local function run(script, label, thread, ...)
  local outer = begin(script)
  local was_aside = use_side_history(label == "on_ui")
  local recorder = record_with(nil)
  local ok, problem = resume(thread, ...)
  local interruption
  if not ok or guard.doom() then
    interruption = select(2, pcall(report, guard.script(), thread, label, problem))
  end
  record_with(recorder)
  use_side_history(was_aside)
  local was_interrupted = guard.doom() == "interrupted"
  finish(outer)
  if interruption then error(interruption, 0) end
  return was_interrupted
end

local function send_result(must_be_data, result) decode(host("result", must_be_data, wire.encode(result))) end

local function call(hook, needs_result, ...)
  local result = hook(decode(...))
  if result == nil then return end
  if needs_result then send_result(true, result) else guard.passed(pcall(send_result, false, result)) end
end

function requests.global(name, ...)
  library.shared[name] = decode(...)
end

function requests.attach(number, path, random_state, ...)
  local script = {number = number, path = path, random_state = random_state, owner = decode(...)}
  script.callbacks, script.last_callback, script.sleepers, script.last_sleeper = {}, 0, {}, 0
  script.env, scripts[number] = units.new_globals(script), script
end

function requests.detach(number)
  scripts[number] = nil
end

-- Runs the top level of the script, or of a module on its behalf.
function requests.run(number, module_path)
  local unit = scripts[number]
  if module_path then unit = units.modules[module_path] end
  if unit then run(scripts[number], "the top level", new_task(units.run, "a file's top level"), unit) end
end

function requests.hook(number, name, may_wait, needs_result, ...)
  local script = scripts[number]
  local hook = rawget(script.env, name)
  if type(hook) ~= "function" then return host("undefined", number, name) end
  script.entered = hook
  run(script, name, new_task(call, may_wait or name), hook, needs_result, ...)
end

function requests.callback(number, callback, ...)
  local script = scripts[number]
  script.entered = script.callbacks[callback]
  if script.entered then run(script, "a callback", new_task(call, true), script.entered, false, ...) end
end

function requests.forget(number, callback)
  if scripts[number] then scripts[number].callbacks[callback] = nil end
end

function requests.collect() collectgarbage() end

function requests.wake(number, sleeper)
  local script = scripts[number]
  local thread = script.sleepers[sleeper]
  script.sleepers[sleeper] = nil
  if thread and coroutine.status(thread) == "suspended" then run(script, "a hook that waited", thread) end
end

local function stop_hoarder()
  guard.reserve = nil
  local script = heaviest(scripts, units.modules)
  if not script then return end
  if not script.number then
    units.modules[script.path] = nil
    return
  end
  local line = script.entered and debug.getinfo(script.entered, "S").linedefined
  forget_state(script)
  host("failed", script.number, nil, line, guard.OUT_OF_MEMORY, "", true)
end

local function make_room()
  for _ = 1, 10 do
    if not guard.is_crowded() then break end
    stop_hoarder()
  end
  if not guard.reserve then pcall(guard.keep_reserve) end
end

-- A round calls one hook of many scripts. They share a task until one of them waits or fails, and so keeps it.
local round

local function take_turns(own, name, argument)
  local task, numbers, stopped = own.task, own.numbers, own.stopped
  for place = own.reached + 1, #numbers do
    local number = numbers[place]
    local script = not stopped[number] and scripts[number]
    if script then
      if not pass_to(script) then return end
      own.reached, turn = place, number
      local hook = rawget(script.env, name)
      if type(hook) == "function" then
        script.entered = hook
        hook(argument)
        if own.task ~= task then return end
      else
        host("undefined", number, name)
      end
    end
  end
  own.reached = #numbers
end

function requests.round(name, argument, ...)
  local own = {numbers = {...}, stopped = {}, reached = 0}
  local _ <close> = setmetatable({}, {__close = function() round, turn, own.task = nil, false, nil end})
  round = own
  while own.reached < #own.numbers do
    own.task = new_task(take_turns, true)
    if run(nil, name, own.task, own, name, argument) then return end
    make_room()
  end
end

function requests.stopped(number)
  if round then round.stopped[number] = true end
end

return function(request, ...)
  depth = depth + 1
  local ok, problem = pcall(requests[request], ...)
  depth = depth - 1
  if ok then ok, problem = pcall(poses.hand_over) else pcall(poses.hand_over) end
  if depth == 0 then
    make_room()
    handles.release()
  end
  if not ok then error(problem, 0) end
end
