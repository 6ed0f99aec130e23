"""The functions that stand in for Lua's own, compared with those on seeded random input."""

from pathlib import Path

import pytest
from lua.conformance import MAIN, World
from lupa import lua54

import glowtown.lua
from glowtown.lua import Limits
from glowtown.scripting.bindings.costs import STEPS

_LOAD = """
local read, seed = ...
local loaded = {guard = {charge = function() return 0 end, rewind = function() end}}
limits = {memory = 64 << 20}
function need(name)
  loaded[name] = loaded[name] or assert(load(read(name), "=glowtown/" .. name))()
  return loaded[name]
end
math.randomseed(seed)
function pick(list) return list[math.random(#list)] end
function text_of(pieces, most)
  local text = ""
  for _ = 1, math.random(0, most) do text = text .. pick(pieces) end
  return text
end
"""
_PATTERNS = r"""
local LETTERS = {"a", "a", "b", "b", "c", " ", "1", "(", ")", "]", "^", "$", "-", "%", "\0", "\200"}
local PIECES = {
  "a", "a", "b", "c", " ", ".", ".", "%a", "%d", "%s", "%W", "%(", "%%", "[ab]", "[^a]", "[a-c]", "[]]", "[^]]",
  "[%]a]", "[%a-]", "*", "*", "+", "+", "-", "-", "?", "(", ")", "(.-)", "(a*)", "(%a+)", "()", "^", "$", "%1", "%2",
  "%0", "%b()", "%baa", "%b", "%f[%a]", "%f[^a]", "%f[%z]", "%f", "%", "[", "]", "\0",
}
local REPLACEMENTS = {
  "", "x", "%0%0", "<%1>", "%2%1", "%%", "%", "%x", 7, {a = "A", b = false, c = {}, [1] = 2.5}, true,
  function(a, b) return b or #tostring(a) > 1 and "long" end,
}
local function gathered(gmatch)
  return function(...)
    local found = {}
    for a, b in gmatch(...) do found[#found + 1] = a .. "," .. tostring(b) end
    return table.concat(found, ";")
  end
end
local function shown(ok, ...)
  local values = table.pack(...)
  if not ok then
    return "error: " .. values[1]:gsub("^.-:%d+: ", ""):gsub("'string%.", "'"):gsub(" in %a+ ?%a*$", "")
  end
  for index = 1, values.n do values[index] = ("%q"):format(values[index]) end
  return table.concat(values, " ")
end
local ours, matched = need("patterns"), 0
for _ = 1, 6000 do
  local text, pattern = text_of(LETTERS, pick({3, 12, 12, 30})), text_of(PIECES, 5)
  if math.random(100) == 1 then text = ("c"):rep(260) .. text end
  local init, replace = pick({1, 1, 1, 2, 0, -3, -99, 13, 99, "2", 1.5}), pick(REPLACEMENTS)
  for name, rest in pairs({find = {init, pick({false, false, true})}, match = {init}, gmatch = {init},
                           gsub = {replace, pick({99, 99, 99, 2, 0})}}) do
    local wrap = name == "gmatch" and gathered or function(f) return f end
    local expected = shown(pcall(wrap(string[name]), text, pattern, table.unpack(rest)))
    local found = shown(pcall(wrap(ours[name]), text, pattern, table.unpack(rest)))
    assert(found == expected, ("%s %q %q %s: %q, not %q"):format(name, text, pattern, rest[1], found, expected))
    if name == "match" and expected:find('^"') then matched = matched + 1 end
  end
end
return matched
"""
_NEXT = """
local ours, t, walks = need("order").next, {}, 0
local KEYS = {1, 2, 3, 4.5, "a", "b", "c", "d", true, false, {}, {1}, print}
local function walk(depth)
  local unseen = {}
  for key in next, t do unseen[key] = true end
  for key, value in ours, t do
    assert(unseen[key] and t[key] == value, "a key came twice")
    unseen[key] = nil
    if math.random(4) == 1 then t[pick({key, pick(KEYS)})] = nil end
    if math.random(4) == 1 then assert((ours(t) == nil) == (next(t) == nil)) end
    if depth < 2 and math.random(8) == 1 then walk(depth + 1) end
    if math.random(20) == 1 then return end
  end
  for key in next, unseen do assert(t[key] == nil, "a key was missed") end
  walks = walks + 1
end
for step = 1, 60000 do
  local choice = math.random(10)
  if choice <= 6 then t[pick(KEYS)] = step
  elseif choice == 7 then t[pick(KEYS)] = nil
  elseif choice == 8 then assert(next(t) == nil or t[ours(t)])
  else walk(1) end
end
return walks
"""
_SORT = """
for length = 95, 400, 7 do
  local list = {}
  for index = 1, length do list[index] = {math.random(20), index} end
  need("lists").sort(list, function(a, b) return a[1] < b[1] end)
  assert(#list == length)
  for index = 2, length do
    local a, b = list[index - 1], list[index]
    assert(a[1] < b[1] or a[1] == b[1] and (length <= 100 or a[2] < b[2]))
  end
end
return true
"""


def run(program, seed=1, change=lambda source: source):
    lua = lua54.LuaRuntime(encoding="latin-1")
    folder = Path(glowtown.lua.__file__).parent
    lua.execute(_LOAD, lambda name: change((folder / f"{name}.lua").read_text("utf-8")), seed)
    return lua.execute(program)


@pytest.mark.parametrize("always_ours", [False, True])
def test_patterns_match_as_they_do_in_lua_itself(always_ours):
    def change(source):
        return source.replace("  return plan\n", "  plan.longest = -9999 return plan\n") if always_ours else source

    assert run(_PATTERNS, 1 + always_ours, change) > 500


def test_next_gives_each_key_once_however_the_table_changes_between_walks():
    assert run(_NEXT) > 5000


def test_a_long_sort_keeps_ties_in_their_order():
    assert run(_SORT)


def test_what_frames_look_at_never_changes_the_order_in_ticks():
    source = """
    local t = {}
    function on_ui() next(t) end
    function on_start() t.z = 1 wait() t.a = 1 print((next(t))) end"""
    for frames in (0, 1):
        with World({MAIN: source}) as world:
            script = world.start()
            for _ in range(frames):
                script.call("on_ui")
            world.step()
            assert world.printed == ["a"]


def test_the_budget_allows_honest_work_on_text_and_tables():
    source = """
    local text, count, set, list = ("name = value, other = 12\\n"):rep(8000), 0, {}, {}
    for line in text:gmatch("(.-)\\n") do count = count + #line:match("^%s*(.-)%s*$") end
    for key in text:gmatch("(%w+)%s*=%s*(%w+)") do count = count + #key end
    local at = 1
    while at do at = text:match("^%S+%s+()", at) end
    for i = 1, 20000 do set["k" .. i], list[i] = i, {i * 7919 % 1000} end
    while next(set) do set[next(set)] = nil end
    table.sort(list, function(a, b) return a[1] < b[1] end)
    print(count)"""
    with World({MAIN: source}, limits=Limits(steps=Limits.steps // 4)) as world:
        world.start()
        assert (world.failed, world.printed) == ([], ["264000"])


def test_every_call_with_a_cost_of_its_own_exists():
    surface = (Path(__file__).parent.parent / "public_surface.txt").read_text("utf-8")
    assert [name for name in STEPS if f".{name}()" not in surface] == []
