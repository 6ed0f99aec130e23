-- The budget of the call now running. Once it is spent the call is doomed: no further instruction of the script
-- runs, whatever catches the error. Engine code that keeps state is never interrupted, so its tables stay whole.
--
-- Work is counted, and never timed. An instruction is one step. Whatever runs outside Lua's instructions is charged
-- by its size, at about one step for each 40 ns that it takes on a desktop.
local frames = need("frames")
local getinfo, sethook, min = debug.getinfo, debug.sethook, math.min

local STEP = 997 -- instructions between checks: a prime, so that no loop keeps time with it
local POLL_STEPS = 50000 -- between chances for Python to notice Ctrl+C
local NESTED_SHARE = 4 -- so a call outlives an endless hook that it set off, but can't set off hooks endlessly
local LIMIT_KB = limits.memory / 1024
local GARBAGE_KB = limits.steps * 160 / 1024
local INTERRUPTIBLE = {["=glowtown/matcher"] = true, ["=glowtown/patterns"] = true, ["=glowtown/lists"] = true}
local TOO_LONG = "ran too long without finishing. Is a loop endless? To spread work over time, call wait()."

local guard = {OUT_OF_MEMORY = string.format("out of memory: scripts may use %d MiB in all.", limits.memory >> 20)}
local script, doom, floor_kb
local counted, charged, nested = 0, 0, 0 -- steps: of instructions, of other work, and of calls within this one
local next_check, next_poll = 0, 0
local garbage_kb, collections = 0, 0

-- `..` is one instruction however much it copies, so it shows only in how often the collector runs.
local Tally = {}
function Tally.__gc(tally)
  collections = collections + 1
  setmetatable(tally, Tally)
end
setmetatable({}, Tally)

-- A call that has taken little itself is spared: the script that hoards is found when the call is over.
local function is_hoarding(used)
  floor_kb = floor_kb or used
  if used <= LIMIT_KB or used - floor_kb < LIMIT_KB / 8 then return false end
  collectgarbage()
  used = collectgarbage("count")
  return used > LIMIT_KB and used - floor_kb >= LIMIT_KB / 8
end

local function check()
  local spent, allowed = counted + charged, limits.steps - nested // NESTED_SHARE
  local used_kb, has_collected = collectgarbage("count"), collections > 0
  garbage_kb = garbage_kb + collections * used_kb
  collections = 0
  next_check = min(spent + STEP, allowed + 1)
  if is_hoarding(used_kb) then
    doom = frames.located(guard.OUT_OF_MEMORY)
  elseif spent > allowed or garbage_kb > GARBAGE_KB then
    doom = frames.located(TOO_LONG)
  elseif spent >= next_poll or has_collected then
    next_poll = spent + POLL_STEPS
    local ok, answer = pcall(host, "poll")
    if ok and answer then doom = "interrupted" elseif type(answer) == "userdata" then doom = answer end
  end
end

local function watch()
  if not doom then
    counted = counted + STEP
    check()
    if not doom then return sethook(watch, "", STEP) end -- afresh, so that the check itself isn't counted
  end
  sethook(watch, "", 1)
  local source = getinfo(2, "S").source
  if INTERRUPTIBLE[source] or not frames.is_engine(source) then error(doom, 0) end
end

function guard.watched(thread)
  sethook(thread, watch, "", STEP)
  return thread
end

function guard.stop(message)
  doom = doom or message
  -- Leaving the coroutine for good is quicker than unwinding through every pcall in it.
  if coroutine.isyieldable() then coroutine.yield() end
  sethook(watch, "", 1)
  error(doom, 0)
end

-- For work that the count of instructions misses. Returns that count, for `rewind`.
function guard.charge(steps)
  charged = charged + steps
  if counted + charged >= next_check and not doom then check() end
  if doom then guard.stop() end
  return counted
end

-- Forgets the engine's instructions since a charge, whose number varies with caches, hashing and the host.
function guard.rewind(count, ...)
  counted = count
  if not doom then sethook(watch, "", STEP) end
  return ...
end

-- Passes on what a protected call returned, unless its error is one that scripts may not catch.
function guard.passed(ok, ...)
  if doom then guard.stop() end
  if not ok then
    if ... == "not enough memory" then
      guard.reserve = nil
      guard.stop(frames.located(guard.OUT_OF_MEMORY))
    elseif type(...) == "userdata" then
      guard.stop(...) -- Python was interrupted
    end
    guard.charge(100) -- on a full stack, the hook itself can't be called
  end
  return ok, ...
end

function guard.doom() return doom end
function guard.script() return script end

-- Calls nest, each with its own budget. `finish` takes what `begin` returned.
function guard.begin(next_script)
  local outer = {script, doom, floor_kb, counted, charged, nested, garbage_kb}
  script, doom, floor_kb = next_script, nil, nil
  counted, charged, nested, garbage_kb, collections = 0, 0, 0, 0, 0
  next_check, next_poll = STEP, POLL_STEPS
  return outer
end

-- Gives the budget, afresh, to the next script of a round. It refuses if the last one's call needs seeing to.
function guard.pass_to(next_script)
  if doom or collectgarbage("count") > LIMIT_KB and script then return false end
  script, floor_kb = next_script, nil
  counted, charged, nested, garbage_kb, collections = 0, 0, 0, 0, 0
  next_check, next_poll = STEP, POLL_STEPS
  sethook(watch, "", STEP)
  return true
end

function guard.finish(outer)
  local inner_steps, inner_kb = STEP + counted + charged + nested, garbage_kb
  script, doom, floor_kb, counted, charged, nested, garbage_kb = table.unpack(outer, 1, 7)
  if script then
    nested = nested + inner_steps
    garbage_kb = garbage_kb + inner_kb / NESTED_SHARE
  end
  next_check, next_poll = 0, counted + charged + POLL_STEPS
end

function guard.is_crowded()
  if collectgarbage("count") <= LIMIT_KB then return false end
  collectgarbage()
  return collectgarbage("count") > LIMIT_KB
end

-- Memory to give up when there is none left, so that the failure can be reported.
function guard.keep_reserve()
  guard.reserve = guard.reserve or string.rep("-", 1 << 18)
end

guard.keep_reserve()
return guard
