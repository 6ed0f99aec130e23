"""The stubs and the reference."""

import re
from collections import Counter
from pathlib import Path

import pytest
from lua.conformance import MAIN, Api, World
from markdown.extensions.toc import slugify
from reference import reference_text

from glowtown.api.client import Client
from glowtown.api.game import Game
from glowtown.drivers.bots.api import Bot
from glowtown.drivers.described import stubs_text
from glowtown.editor.api import Editor
from glowtown.scripting.bindings import HOOKS, lua_stubs
from glowtown.scripting.bindings.helpers import HELPERS
from glowtown.scripting.bindings.members import member_names, reachable


def headings(page):
    return re.findall(r"^#+ (.+)", page, re.M)


def one_line(doc):
    return " ".join((doc or "").split())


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
    page = reference_text({"game": Api})
    assert "position: [Vec3](#vec3) (set with [Point](#point))</code>" in page
    assert 'spawn(<br>shape: "box" | "sphere" = "box", <br>\\*, <br>position: [Point](#point) = (0, 0, 0),' in page
    assert "things: list\\[[Thing](#thing)\\] (read-only)</code>" in page
    assert "secret(path)</code>\n\nOnly in Python." in page
    assert all(f"\n### {name}\n" in page for name in [*HOOKS, *(helper.name for helper in HELPERS)])


def test_every_public_member_has_a_description():
    classes = reachable([Game, Client, Bot, Editor])
    docs = {name: hook.doc for name, hook in HOOKS.items()} | {helper.name: helper.doc for helper in HELPERS}
    for cls, members in classes.items():
        docs[cls.__name__] = cls.__doc__
        docs |= {f"{cls.__name__}.{one.name}": one.doc for one in members}
        docs |= {name: getattr(cls, name).__doc__ for name in member_names(cls, python_only=True)}
    # The full stop also tells a dataclass's docstring from the signature that it gets by default.
    assert [name for name, doc in docs.items() if not re.fullmatch(r"[A-Z]\S*( +\S+){2,}\.", one_line(doc))] == []


def test_a_field_is_described_in_the_stubs_by_the_string_under_it():
    assert "\n---@field distance number # How far the hit is from the ray's origin, in metres." in stubs_text()


def test_members_are_headed_as_a_script_writes_them():
    names = "game.raycast", "entity.position", "ui.button", "game.physics.gravity", "player.aim", "editor.get"
    assert set(names) <= set(headings(reference_text()))


def test_every_link_in_the_reference_leads_to_exactly_one_heading():
    page = reference_text()
    anchors = Counter(slugify(heading, "-") for heading in headings(page))
    assert [anchor for anchor, count in anchors.items() if count > 1] == []
    assert set(re.findall(r"\]\(#(.*?)\)", page)) <= set(anchors)
    assert "physics: [GamePhysics](#gamephysics-class)" in page


def test_every_type_in_a_signature_is_a_link():
    signatures = " ".join(re.findall(r"<code.*?>(.*)</code>", reference_text()))
    assert set(re.findall(r"\b[A-Z]\w+\b(?!\]\(#)", signatures)) == {"Callable", "False", "None", "True"}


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
