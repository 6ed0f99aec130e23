"""The stubs and the reference."""

from pathlib import Path

import pytest
from lua.conformance import MAIN, Api, World

from glowtown.scripting.bindings import HOOKS, lua_stubs, reference
from glowtown.scripting.bindings.helpers import HELPERS


def test_the_stubs_are_lua_and_give_types():
    stubs = lua_stubs({"game": Api})
    with World({MAIN: stubs}) as world:
        assert all(map(world.start().has, HOOKS))
    for line in (
        "---@field mass number # In kilograms.",
        "---@field things Thing[] # (read-only)",
        "---@field thing Thing|nil # (read-only)",
        '---@param shape? "box"|"sphere" # Default: "box"',
        "---@field position? Point # Default: {0, 0, 0}",
        "function Api.spawn(shape, options) end",
        "function Thing:gap(other) end",
        "---@return integer\n---@return string",
    ):
        assert f"\n{line}\n" in stubs
    assert "secret" not in stubs


def test_the_reference_has_members_hooks_and_helpers():
    page = reference({"game": Api})
    assert "| `position` | `Vec3` | `Point` |" in page
    assert '**`spawn`**`(shape: "box" | "sphere" = "box", *, position: Point = (0, 0, 0),' in page
    assert "`secret(path)`<br>\n  Only in Python." in page
    assert all(f"`{name}(" in page for name in [*HOOKS, *(helper.name for helper in HELPERS)])


def test_the_described_helpers_are_those_that_lua_has():
    source = "for _, t in ipairs({'vec3', 'quat'}) do for name in pairs(_G[t]) do print(t .. '.' .. name) end end"
    with World({MAIN: source + " print(wait and 'wait') print(start and 'start')"}) as world:
        world.start()
    assert set(world.printed) == {helper.name.replace(":", ".") for helper in HELPERS}


def test_an_annotation_that_lua_cannot_serve_is_named():
    class Odd:
        def open(self, path: Path) -> None: ...

    with pytest.raises(TypeError, match=r"Odd\.open.*python_only"):
        lua_stubs({"odd": Odd})
