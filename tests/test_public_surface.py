"""Everything in public_surface.txt must keep working for ever: lines may be added to it, but not changed."""

import inspect
import shutil
from pathlib import Path

import pytest
import typer.main
from support import MAPS, VILLAGE, pixels_of

import glowtown
from glowtown.cli import app

SNAPSHOT = Path(__file__).with_name("public_surface.txt")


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


def public_surface():
    for name in glowtown.__all__:
        value = getattr(glowtown, name)
        if isinstance(value, type) and issubclass(value, Exception):
            yield f"{name}: {value.__base__.__name__}"
        else:
            yield from describe_call(name, value)
            yield from describe_members(value) if isinstance(value, type) else []
    game = glowtown.Game(VILLAGE)
    building = game.city.buildings[0]
    model = game.load_model("any.obj")
    for handle in (
        model,
        game.spawn(model),
        game.player,
        game.city,
        building,
        building.floors[0],
        building.floors[0].walls[0],
    ):
        yield from describe_members(type(handle))
    for name, command in typer.main.get_command(app).commands.items():
        for parameter in command.params:
            spellings = parameter.opts if parameter.param_type_name == "option" else [parameter.metavar]
            yield from (f"glowtown {name} {spelling}" for spelling in spellings)


def test_the_public_surface_is_the_committed_one():
    assert sorted(public_surface()) == SNAPSHOT.read_text().splitlines()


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


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(public_surface())))
