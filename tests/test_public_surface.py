"""Everything in public_surface.txt must keep working for ever: lines may be added to it, but not changed."""

import inspect
import re
import shutil
from pathlib import Path
from typing import Protocol

import pytest
import typer.main
from support import MAPS, VILLAGE, pixels_of

import glowtown
from glowtown.cli import app
from glowtown.core.buttons import BUTTONS
from glowtown.editor.api import Editor
from glowtown.game.bindings import HOOKS
from glowtown.game.bindings.members import reachable
from glowtown.game.bots.api import Bot
from glowtown.game.client import Client
from glowtown.game.described import reference_text, stubs_text

SNAPSHOT = Path(__file__).with_name("public_surface.txt")
REFERENCE = Path(__file__).parent.parent / "docs" / "reference.md"


def describe_call(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    yield f"{name}()"
    for position, parameter in enumerate(parameters):
        place = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else position
        default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
        yield f"{name}() [{place}] {parameter.name}{default}"


def describe_members(kind):
    for name in dir(kind):
        if not name.startswith("_"):
            member, full = getattr(kind, name), f"{kind.__name__}.{name}"
            yield from describe_call(full, member) if callable(member) else [full]


def describe_value(name, value):
    if isinstance(value, type) and issubclass(value, Exception):
        yield f"{name}: {value.__base__.__name__}"
    elif Protocol in getattr(value, "__bases__", ()):
        yield from describe_members(value)
    else:
        yield from describe_call(name, value)
        yield from describe_members(value) if isinstance(value, type) else []


def public_surface():
    for name in set(glowtown.__all__) - {"modules"}:
        yield from describe_value(name, getattr(glowtown, name))
    for name in glowtown.modules.__all__:
        yield from describe_value(f"modules.{name}", getattr(glowtown.modules, name))
    for kind in reachable([glowtown.Game, Client, Bot, Editor]):
        yield from (f"{kind.__name__}.{field}" for field in getattr(kind, "__dataclass_fields__", ()))
        yield from describe_members(kind)
    for name, hook in HOOKS.items():
        yield from (f"hook {name}()", *(f"hook {name}() [{at}] {one}" for at, one in enumerate(hook.parameters)))
    yield from (f"lua {name}" for name in re.findall(r"^function ((?:vec3|quat)\S+|[a-z0-9]+)\(", stubs_text(), re.M))
    yield from (f"button {name}" for name in BUTTONS)
    for name, command in typer.main.get_command(app).commands.items():
        for parameter in command.params:
            spellings = parameter.opts if parameter.param_type_name == "option" else [parameter.metavar]
            yield from (f"glowtown {name} {spelling}" for spelling in spellings)


def test_the_public_surface_is_the_committed_one():
    assert sorted(set(public_surface())) == SNAPSHOT.read_text().splitlines()


def test_a_first_program_works_and_keeps_its_map(tmp_path):
    path = shutil.copy(VILLAGE, tmp_path / "town.png")
    game = glowtown.Game(path, seed=0)
    wall = game.city.buildings[0].floors[0].walls[0]
    game.city.blast(wall.position, radius=4, damage=1000)
    game.step(ticks=30)
    assert (wall.health, game.ticks, game.player.position) == (0, 30, (106.5, 0, 55.5))
    with pytest.warns(glowtown.GlowtownWarning, match="town-shot.png"):
        written = glowtown.screenshot(game, path, size=(160, 90))
    assert pixels_of(written).std() > 15
    assert path.read_bytes() == VILLAGE.read_bytes()


def test_handles_behave_as_lists_of_values():
    buildings = glowtown.Game(VILLAGE).city.buildings
    assert buildings[-1] == list(buildings)[-1] == buildings[::-1][0] != buildings[0]
    assert len({*buildings, *buildings}) == len(buildings)
    with pytest.raises(IndexError):
        buildings[len(buildings)]


def test_what_was_worked_around_is_a_python_warning():
    with pytest.warns(glowtown.GlowtownWarning, match="enlarged"):
        glowtown.Game(MAPS / "village-exported-8x.png")


def test_the_reference_is_the_one_that_the_api_describes():
    assert REFERENCE.read_text("utf-8") == reference_text()


if __name__ == "__main__":
    REFERENCE.write_text(reference_text(), "utf-8")
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(set(public_surface()))))
