-- Reloading in place. A unit is one run of a file's top level: a script instance, or a module.
--
-- The new top level runs apart, and each variable and table field is then merged three ways: what the file now starts
-- it with wins only if the file used to start it with something else. Calls to the engine that the old top level also
-- made are not made again, but answered as before, so nothing is spawned twice.
local guard, handles, order, wire = need("guard"), need("handles"), need("order"), need("wire")
local getinfo, getupvalue, upvalueid, kind_of = debug.getinfo, debug.getupvalue, debug.upvalueid, debug.getmetatable

local MOST_FIELDS, DEEPEST = 20000, 50 -- larger tables than this are kept as they are
local reload = {}
local foreign = setmetatable({}, {__mode = "k"}) -- what modules returned
reload.foreign = foreign

local function is_plain_table(value) return type(value) == "table" and not handles.numbers[value] end

-- Notes what the top level left: a copy of each table, and each of its locals that a function uses.
function reload.survey(run, path)
  local fields, cells, users, seen, room = {}, {}, {}, {}, MOST_FIELDS
  local visit

  local function visit_function(closure, depth)
    for index = 1, 255 do
      local name, value = getupvalue(closure, index)
      if not name then return end
      local id = upvalueid(closure, index)
      local cell = seen[id]
      if not cell then
        while cells[name] do name = name .. "'" end
        cell = {closure, index, value, name}
        seen[id], cells[name] = cell, cell
        visit(value, depth)
      end
      users[#users + 1] = {closure, index, cell[4]}
    end
  end

  local function visit_table(t, depth)
    local copy, left = {}, room
    for key, value in next, t do
      copy[key], left = value, left - 1
      if left < 0 then return end
    end
    fields[t], room = copy, left
    for _, key in ipairs(order.keys(copy)) do visit(copy[key], depth) end
    if type(getmetatable(t)) == "table" then visit(kind_of(t), depth) end
  end

  function visit(value, depth)
    local kind = type(value)
    if kind ~= "table" and kind ~= "function" or seen[value] or depth > DEEPEST then return end
    seen[value] = true
    if kind == "function" then
      if getinfo(value, "S").source == "@" .. path then visit_function(value, depth + 1) end
    elseif is_plain_table(value) and (not foreign[value] or foreign[value] == path) then
      visit_table(value, depth + 1)
    end
  end

  visit(run.env, 0)
  visit(run.value, 0)
  for _, callback in ipairs(run.callbacks) do visit(callback, 0) end
  run.fields, run.cells = fields, cells
  return users
end

-- Makes calls for the top level `run`, or answers them from `earlier`.
function reload.recorder(run, earlier)
  local used = {}
  return function(operation, proxy, ...)
    local script = guard.script()
    local first = script.last_callback + 1
    local request = table.pack(operation, handles.numbers[proxy], wire.encode(...))
    local words = {}
    for index = 1, request.n do
      words[index] = string.gsub(string.format("%q", request[index]), 'u0000\\":%-%d+', "")
    end
    local key = table.concat(words, " ")
    used[key] = (used[key] or 0) + 1
    key = key .. used[key]
    local call = earlier and earlier.calls[key]
    for number = first, script.last_callback do
      local callback = script.callbacks[number]
      run.callbacks[#run.callbacks + 1] = callback
      if call then
        script.callbacks[number] = nil
        table.insert(run.replaced, {script = call.script, number = call.first + number - first, callback = callback})
      end
    end
    if not call then
      call = {script = script, first = first, proxy = proxy}
      call.reply = table.pack(host(table.unpack(request, 1, request.n)))
      if call.reply[1] == wire.ERROR then return table.unpack(call.reply, 1, call.reply.n) end
      call.kept = {wire.values(table.unpack(call.reply, 1, call.reply.n))} -- so that its objects stay known
    end
    run.calls[key] = call
    return table.unpack(call.reply, 1, call.reply.n)
  end
end

-- Folds the `new` run into the live state, whose last run was `old`. Returns the module's value.
function reload.merge(env, value, old, new, users)
  local live_of, renewed, slots = {}, {}, {}
  local merge

  local function merge_table(live, was, now)
    live_of[now] = live
    local before, after = old.fields[was], new.fields[now]
    for key in next, before do
      if after[key] == nil and type(key) ~= "table" then rawset(live, key, nil) end
    end
    for key, fresh in next, after do
      if not is_plain_table(key) then
        rawset(live, key, merge(rawget(live, key), before[key], fresh))
        slots[#slots + 1] = {live, key}
      end
    end
    if new.fields[kind_of(now)] then debug.setmetatable(live, merge(kind_of(live), kind_of(was), kind_of(now))) end
  end

  function merge(live, was, now)
    if rawequal(was, now) or was ~= was and now ~= now then return live end
    if type(was) == "function" and type(now) == "function" then
      renewed[was] = now
      return rawequal(live, was) and now or live
    end
    if not (is_plain_table(was) and is_plain_table(now)) then return now end
    if not (is_plain_table(live) and old.fields[was] and new.fields[now]) then return live end
    if foreign[live] and not rawequal(live, value) then return live end
    if not live_of[now] then merge_table(live, was, now) end
    return live
  end

  merge_table(env, old.env, new.env)
  value = merge(value, old.value, new.value)
  local values = {}
  for name, cell in next, new.cells do
    local before = old.cells[name]
    values[name] = {cell[3]}
    if before then values[name][1] = merge(select(2, getupvalue(before[1], before[2])), before[3], cell[3]) end
  end
  -- Old and new functions share their variables from now on, so timers and waiting code stay in step.
  for _, user in ipairs(users) do
    local before = old.cells[user[3]]
    if before then debug.upvaluejoin(user[1], user[2], before[1], before[2]) end
  end

  local function current(item) return live_of[item] or renewed[item] or item end
  for name, cell in next, new.cells do debug.setupvalue(cell[1], cell[2], current(values[name][1])) end
  for _, slot in ipairs(slots) do rawset(slot[1], slot[2], current(rawget(slot[1], slot[2]))) end
  for t in next, new.fields do
    if not live_of[t] then
      for key, item in next, t do rawset(t, key, current(item)) end
      if live_of[kind_of(t)] then debug.setmetatable(t, live_of[kind_of(t)]) end
    end
  end
  -- A local that no function uses for the moment keeps its value for when one does again.
  for name, cell in next, old.cells do new.cells[name] = new.cells[name] or cell end
  return value, renewed
end

return reload
