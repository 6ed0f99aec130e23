import shutil
import subprocess
import sys

import pytest
from support import (
    MAPS,
    ONE_HOUSE,
    OUTSIDE,
    VILLAGE,
    glowtown_cli,
    glowtown_json,
    needs_outside_data,
    pixels_of,
    save_map,
)


def test_build_reports_the_city(tmp_path):
    report = glowtown_json("build", save_map(tmp_path, ONE_HOUSE))
    rectangle = {"x": 4, "y": 2, "width": 5, "height": 5}
    floors = len(report["buildings"][0]["floors"])
    assert report.pop("building_triangles") > 0
    assert report == {
        "width": 10,
        "height": 10,
        "buildings": [{"type": "house", **rectangle, "floors": [rectangle] * floors}],
        "wall_pieces": 16 * floors,
        "warnings": [],
    }


def test_warnings_go_to_stderr_and_into_the_report():
    done = glowtown_cli("build", MAPS / "village-exported-8x.png", "--json")
    assert "--pixel-size 8" in done.stderr
    assert "--pixel-size 8" in done.stdout
    assert glowtown_json("build", MAPS / "village-exported-8x.png", "--pixel-size", 8) == glowtown_json(
        "build", VILLAGE
    )


def test_a_map_with_no_buildings_gets_its_colours_and_a_legend_that_works(tmp_path):
    path = save_map(tmp_path, "....... .####.. .####.. .####.. .......")
    [warning] = glowtown_json("build", path)["warnings"]
    assert "#ffffff  23 pixels" in warning
    assert "#000000  12 pixels" in warning
    (tmp_path / "legend.toml").write_text(warning[warning.index("[colours]") :])
    assert len(glowtown_json("build", path, "--legend", tmp_path / "legend.toml")["buildings"]) == 1


@needs_outside_data
def test_berlin_builds_with_a_two_line_legend(tmp_path):
    (tmp_path / "legend.toml").write_text('[colours]\n"#000000" = "house"\n"#ffffff" = "road"\n')
    berlin = OUTSIDE / "maps" / "derived" / "Berlin_0_256.png"
    report = glowtown_json("build", berlin, "--legend", tmp_path / "legend.toml", "-o", tmp_path / "berlin.glb")
    built = sum(building["width"] * building["height"] for building in report["buildings"])
    assert built > 0.8 * (pixels_of(berlin)[..., 0] == 0).sum()
    assert report["warnings"] == []


def test_a_picture_never_replaces_the_map_that_it_shows(tmp_path):
    shutil.copy(VILLAGE, tmp_path / "town.png")
    done = glowtown_cli(
        "build", "town.png", "-o", "town.glb", "--shot", "./town.png", "--size", "200x100", cwd=tmp_path
    )
    assert done.returncode == 0
    assert "town-shot.png" in done.stderr
    assert (tmp_path / "town.png").read_bytes() == VILLAGE.read_bytes()
    assert pixels_of(tmp_path / "town-shot.png").shape == (100, 200, 3)


def test_without_opengl_the_export_is_written_and_the_message_says_what_to_install(tmp_path):
    no_drivers = {"__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json")}
    # With no DISPLAY, GLX tries the first screen, which another test may have started.
    no_drivers["LIBGL_DRIVERS_PATH"] = str(tmp_path)
    done = glowtown_cli("build", VILLAGE, "-o", "v.glb", "--shot", "v.png", cwd=tmp_path, **no_drivers)
    assert done.returncode == 1
    assert "apt-get install libegl1" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["v.glb"]


def test_with_no_display_the_demo_writes_a_picture_and_says_where(tmp_path):
    done = glowtown_cli("demo", "--size", "320x180", cwd=tmp_path)
    assert done.returncode == 0
    assert str(tmp_path / "glowtown-demo.png") in done.stdout
    assert pixels_of(tmp_path / "glowtown-demo.png").std() > 25


def test_headless_play_reports_a_state_that_depends_on_the_seed():
    one, same, other = (glowtown_json("play", VILLAGE, "--headless", "--ticks", 9, "--seed", n) for n in (1, 1, 2))
    assert one == same == {"ticks": 9, "state_hash": one["state_hash"], "players": 1, "agents": 0, "walls_destroyed": 0}
    assert other["state_hash"] != one["state_hash"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["build", "nowhere.png"], 1, "nowhere.png: no such file"),
        (["build", VILLAGE, "--legend", "nowhere.toml"], 1, "nowhere.toml: no such file"),
        (["build", VILLAGE, "--legend", VILLAGE], 1, "not a text file"),
        (["build", VILLAGE, "-o", "city.obj"], 1, "ends in .glb"),
        (["build", VILLAGE, "-o", f"{VILLAGE}/city.glb"], 1, "cannot be written"),
        (["build", VILLAGE, "--shot", "city.txt"], 1, "must end in .png"),
        (["build", VILLAGE, "--shot", "city.png", "--size", "99999x10"], 1, "smaller size"),
        (["build", VILLAGE, "--pixel-size", 100], 1, "smaller --pixel-size"),
        (["play", VILLAGE], 1, "--headless"),
        (["build", VILLAGE, "--size", "big"], 2, "1280x720"),
        (["build", VILLAGE, "--camera", "1,2,3"], 2, "the eye and then the target"),
        (["build", VILLAGE, "--camera", "1,2,3,1,2,3"], 2, "two different points"),
        (["build", VILLAGE, "--pixel-size", 0], 2, "--pixel-size"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_no_file(tmp_path, arguments, status, message):
    done = glowtown_cli(*arguments, cwd=tmp_path)
    assert done.returncode == status
    assert message in done.stderr
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import glowtown.cli", {"numpy", "PIL", "moderngl", "glfw", "rich"}),
        (f"import glowtown; glowtown.Game({str(VILLAGE)!r}).step(3)", {"moderngl", "glfw", "typer"}),
    ],
    ids=["help", "game"],
)
def test_heavy_libraries_load_only_when_used(code, absent):
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True)
    assert not absent & set(loaded.split())
