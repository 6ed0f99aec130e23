"""Lines may be added to public_surface.txt. Changing or removing one needs an upgrade step in the changelog."""

import shutil
from pathlib import Path

import pytest
from reference import reference_text
from support import MAPS, VILLAGE, pixels_of
from surface import public_surface

import glowtown

SNAPSHOT = Path(__file__).with_name("public_surface.txt")
REFERENCE = Path(__file__).parent.parent / "docs" / "reference.md"


def test_the_public_surface_is_the_committed_one():
    assert public_surface() == SNAPSHOT.read_text().splitlines()


def test_no_value_of_a_back_end_is_a_tuple_which_could_never_gain_a_field():
    assert not [name for name in glowtown.modules.__all__ if tuple in getattr(glowtown.modules, name).__mro__]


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
    SNAPSHOT.write_text("".join(f"{line}\n" for line in public_surface()))
