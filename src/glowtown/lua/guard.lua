-- The budget of the call now running. Once it is spent the call is doomed: no further instruction of the script
-- runs, whatever catches the error. The engine's own code is never interrupted, so its tables stay whole.
local frames = need("frames")
local getinfo, gethook, sethook, time = debug.getinfo, debug.gethook, debug.sethook, os.time

local STEP = 1000 -- instructions between checks
local LIMIT_KB = limits.memory / 1024
local ADVICE = " without finishing. Is a loop endless? To spread work over time, call wait()."

local guard = {OUT_OF_MEMORY = ("out of memory: scripts may use %d MiB in all."):format(limits.memory >> 20)}
local script, doom, spent, seconds, second, floor_kb = nil, nil, 0, 0, 0, nil
local was_charged = false

local function check(cost)
  spent = spent + cost
  -- A leap of the clock counts for little: it may be one long call of the engine, or a computer that slept.
  local now = time()
  if now ~= second then
    local most = was_charged and 1 or limits.seconds // 2 + 1
    second, seconds = now, seconds + math.min(math.abs(now - second), most)
  end
  if spent > limits.instructions or seconds > limits.seconds then doom = frames.located("ran too long" .. ADVICE) end
end

-- A call that has taken little itself is spared: the script that hoards is found when the call is over.
local function is_hoarding()
  local used = collectgarbage("count")
  floor_kb = floor_kb or used
  if used <= LIMIT_KB or used - floor_kb < LIMIT_KB / 8 then return false end
  collectgarbage()
  used = collectgarbage("count")
  return used > LIMIT_KB and used - floor_kb >= LIMIT_KB / 8
end

local function watch()
  local step = select(3, gethook())
  if not doom then
    local before = seconds
    check(step)
    was_charged = false
    -- Its instructions are slow, as when each copies a huge string, so look more often.
    if seconds > before + 1 then sethook(watch, "", 10) end
    if is_hoarding() then doom = frames.located(guard.OUT_OF_MEMORY) end
    if not doom then return end
  end
  if step ~= 1 then sethook(watch, "", 1) end
  if not frames.is_engine(getinfo(2, "S").source) then error(doom, 0) end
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

-- For work that the count of instructions misses.
function guard.charge(cost)
  was_charged = true
  if not doom then check(cost) end
  if doom then guard.stop() end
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
    -- On a full stack, the hook itself can't be called.
    check(100)
    if doom then guard.stop() end
  end
  return ok, ...
end

function guard.doom() return doom end
function guard.script() return script end

-- Calls nest, each with its own budget. `finish` takes what `begin` returned.
function guard.begin(next_script)
  local a, b, c, d, e, f = script, doom, spent, seconds, second, floor_kb
  script, doom, spent, seconds, second, floor_kb = next_script, nil, 0, 0, time(), nil
  return a, b, c, d, e, f
end

function guard.finish(a, b, c, d, e, f)
  script, doom, spent, seconds, second, floor_kb = a, b, c, d, e, f
end

function guard.is_crowded()
  if collectgarbage("count") <= LIMIT_KB then return false end
  collectgarbage()
  return collectgarbage("count") > LIMIT_KB
end

-- Memory to give up when there is none left, so that the failure can be reported.
function guard.keep_reserve()
  guard.reserve = guard.reserve or ("-"):rep(1 << 18)
end

guard.keep_reserve()
return guard
