-- Coroutines as scripts see them, and `wait`. A hook runs in a task: a coroutine that looks like the main thread.
local frames, guard, handles, wire = need("frames"), need("guard"), need("handles"), need("wire")
local create, resume, yield, close = coroutine.create, coroutine.resume, coroutine.yield, coroutine.close
local running, status, isyieldable = coroutine.running, coroutine.status, coroutine.isyieldable

local threads = {}
local tasks = setmetatable({}, {__mode = "k"}) -- true if it may wait, or else the name of what it runs
local doomed = setmetatable({}, {__mode = "k"})
local library = {status = status}
threads.tasks, threads.library = tasks, library

local function resumed(thread, ok, ...)
  -- Lua leaves hooks off in a coroutine that a hook ended, so nothing in it may ever run again.
  if guard.doom() then doomed[thread] = true end
  if ok then return guard.passed(ok, ...) end
  return guard.passed(ok, frames.relocate(..., thread))
end

function library.create(body)
  if type(body) ~= "function" then error(string.format("a coroutine needs a function, not %s.", type(body))) end
  return guard.watched(create(body))
end

function library.resume(thread, ...)
  if tasks[thread] then return false, "cannot resume non-suspended coroutine" end
  if doomed[thread] then return false, "cannot resume dead coroutine" end
  guard.charge(50)
  return resumed(thread, resume(thread, ...))
end

function library.close(thread)
  if tasks[thread] then error("cannot close a running coroutine") end
  if doomed[thread] then return true end
  guard.charge(50)
  return guard.passed(close(thread))
end

local function unwrapped(thread, ok, ...)
  if ok then return ... end
  if status(thread) == "dead" then library.close(thread) end
  error(..., 0)
end

function library.wrap(body)
  local thread = library.create(body)
  return function(...) return unwrapped(thread, library.resume(thread, ...)) end
end

function library.yield(...)
  if tasks[running()] then error("attempt to yield from outside a coroutine. To pause a hook, call wait().") end
  return yield(...)
end

function library.running() return running(), tasks[running()] ~= nil end

function library.isyieldable(thread)
  thread = thread or running()
  return not tasks[thread] and isyieldable(thread)
end

function threads.start(body, ...)
  library.wrap(body)(...)
end

function threads.wait(seconds)
  seconds = seconds or 0
  local awaited = handles.numbers[seconds]
  if not awaited and (type(seconds) ~= "number" or not (seconds >= 0 and seconds < 1e9)) then
    error(string.format("wait takes a number of seconds, zero or more, or a tween, not %s.", tostring(seconds)))
  end
  local thread, script = running(), guard.script()
  if type(tasks[thread]) == "string" then
    error(string.format("%s can't wait. Put the waiting in start(function() ... end).", tasks[thread]))
  end
  if not isyieldable() then error("wait can't be used here, in a function that Lua's own library calls.") end
  script.last_sleeper = script.last_sleeper + 1
  local number = script.last_sleeper
  if awaited then
    wire.decode(host("sleep_until", awaited, number))
  else
    host("sleep", script.number, number, seconds)
  end
  script.sleepers[number] = thread
  -- A script may resume its own coroutine early.
  repeat yield() until not script.sleepers[number]
end

threads.doomed = doomed
return threads
