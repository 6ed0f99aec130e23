"""Stand-alone games. scripts/check-platforms also builds for the other systems, and runs one under Wine."""

import io
import json
import os
import re
import struct
import subprocess
import tomllib
import zipfile
from importlib.resources import files

import pytest
from PIL import Image
from support import ONE_HOUSE, ROOT, box_obj, glowtown_cli, make_project

from glowtown.publish.standalone.executables import with_icon
from glowtown.publish.standalone.launchers import file_name
from glowtown.publish.standalone.systems import read_pins

TRIANGLE = "solid\nfacet normal 0 0 1 outer loop vertex 0 0 0 vertex 1 0 0 vertex 0 1 0 endloop endfacet\nendsolid\n"
SCRIPT = """
import ssl
import six
roof = game.load_model("assets/roof.stl")
def on_tick(dt):
    if game.ticks == 35:
        print(roof.state, six.__name__, len(ssl.create_default_context().get_ca_certs()) > 50)
"""
GAME = 'title = "Zoë\'s: $(game)"\n[python]\npackages = ["six"]\n[modules]\nsound = false\nnet = false'


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("build")
    content = {"game.toml": GAME, "scripts/main.py": SCRIPT, "assets/roof.stl": TRIANGLE}
    make_project(folder / "mygame", content, ONE_HOUSE)
    command = re.search("^glowtown (.*)", (ROOT / "docs" / "stand-alone.md").read_text("utf-8"), re.MULTILINE)[1]
    done = glowtown_cli(*command.split(), cwd=folder)
    assert done.returncode == 0, done.stderr
    with zipfile.ZipFile(folder / "mygame-linux.zip") as archive:
        for entry in archive.infolist():
            os.chmod(archive.extract(entry, folder / "José"), entry.external_attr >> 16)  # noqa: PTH101
    return folder / "José" / "Zoë's $(game)"


def launch(build, home, *arguments, path=""):
    """With no Python, and nothing else of this machine's settings."""
    variables = {"HOME": str(home), "PATH": f"{path}:/usr/bin:/bin", "GLOWTOWN_CACHE_DIR": str(build.parent / "cache")}
    command = [build / "Zoë's $(game).sh", *arguments]
    return subprocess.run(command, env=variables, capture_output=True, text=True, timeout=120)


def test_it_plays_with_its_packages_and_models_and_writes_nothing_into_its_folder(build, tmp_path):
    before = sorted(build.rglob("*"))
    done = launch(build, tmp_path, "--headless", "--ticks", "35", "--json")
    assert done.stderr == "ready six True\n"
    assert json.loads(done.stdout)["ticks"] == 35
    assert sorted(build.rglob("*")) == before
    assert not (build.parent / "cache" / "models").exists()


def test_it_has_only_the_modules_that_it_uses_and_their_notices(build):
    packages = {path.name for path in (build / "runtime/lib/python3.13/site-packages").iterdir()}
    assert not packages & {"rapier3d", "websockets", "soundfile.py", "assimp_py", "imgui_bundle.libs"}
    assert {"numpy.txt", "six.txt", "python", "openssl"} <= {path.name for path in (build / "licences").iterdir()}


def test_a_mod_can_bring_a_model(build, tmp_path):
    (tmp_path / "mod" / "scripts").mkdir(parents=True)
    (tmp_path / "mod" / "crate.obj").write_text(box_obj((0, 0, 0), (1, 1, 1)))
    (tmp_path / "mod" / "scripts" / "main.py").write_text('game.spawn("crate.obj")')
    done = launch(build, tmp_path, "--headless", "--ticks", "1", "--mod", tmp_path / "mod")
    assert (done.returncode, done.stderr) == (0, "")


def test_an_error_is_shown_in_a_dialog_and_left_in_a_log(build, tmp_path):
    (zenity := tmp_path / "zenity").write_text('#!/bin/sh\nprintf "%s\\n" "$@" > "$HOME/shown"')
    zenity.chmod(0o755)
    assert launch(build, tmp_path, path=tmp_path).returncode == 1
    (log,) = tmp_path.rglob("*.log")
    assert "no display" in log.read_text()
    shown = (tmp_path / "shown").read_text()
    assert all(text in shown for text in ("--no-markup", "Zoë's: $(game)", "no display", str(log)))


def test_a_build_must_be_a_zip(tmp_path):
    done = glowtown_cli("publish", make_project(tmp_path / "game", {}), "--for", "windows", "-o", tmp_path / "out")
    assert (done.returncode, "ends in .zip" in done.stderr) == (1, True)


@pytest.mark.parametrize(("title", "name"), [("a/b\\c?", "a b c"), ("con", "Game con"), ("..", "Game"), ("-x.", "x")])
def test_a_title_becomes_a_name_that_every_system_allows(title, name):
    assert file_name(title) == name


def test_a_windows_programs_resources_lead_to_the_icon():
    icon = Image.new("RGBA", (256, 256), "teal")
    program = with_icon(files("pip._vendor.distlib").joinpath("w64.exe").read_bytes(), icon)
    _, address, _, start = struct.unpack_from("<4I", program, program.index(b".icon") + 8)

    def entries(directory):
        at = start + (directory & 0x7FFFFFFF)
        (count,) = struct.unpack_from("<H", program, at + 14)
        return dict(struct.unpack_from("<2I", program, at + 16 + 8 * index) for index in range(count))

    place, size = struct.unpack_from("<2I", program, start + entries(entries(entries(0)[3])[6])[0])
    assert Image.open(io.BytesIO(program[place - address + start :][:size])).tobytes() == icon.tobytes()


def test_a_build_has_the_versions_that_the_tests_run_on():
    tested = dict(re.findall(r"^([\w-]+)==(\S+)$", (ROOT / "scripts" / "pins.txt").read_text(), re.MULTILINE))
    shipped = dict(pin.split("==") for pins in read_pins()["wheels"].values() for pin in pins)
    assert {name: tested[name] for name in shipped if name in tested}.items() <= shipped.items()
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    only_for_makers = {"assimp-py", "dracopy", "meshopt", "opengl-basisu", "osmium", "pathspec"}
    assert {re.match(r"[\w-]+", each)[0] for each in needed} - set(shipped) == only_for_makers
