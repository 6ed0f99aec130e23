"""A game's packages, from a folder of wheels that pip takes for its index, and the check of its imports."""

import socket
import zipfile

import pytest
from packaging.tags import sys_tags
from support import make_project

import glowtown
from glowtown import GlowtownError
from glowtown.level.project import read_game_settings, write_game_settings
from glowtown.publish.imports import ImportCheck
from glowtown.publish.wheels import fetch_wheels


def save_wheel(folder, name, version, *requires, tag="py3-none-any"):
    about = f"{name}-{version}.dist-info"
    fields = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", "Provides-Extra: more"]
    with zipfile.ZipFile(folder / f"{name}-{version}-{tag}.whl", "w") as wheel:
        wheel.writestr(f"{name}-{version}.data/purelib/{name}.py", "")
        wheel.writestr(f"{name}.pyi", "")
        wheel.writestr(f"{about}/METADATA", "\n".join([*fields, *(f"Requires-Dist: {each}" for each in requires)]))
        wheel.writestr(f"{about}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}")
        wheel.writestr(f"{about}/licenses/LICENSE", f"Be kind to {name}.")


@pytest.fixture
def index(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOWTOWN_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    return tmp_path


def test_dependencies_are_those_of_the_page_at_versions_that_all_accept_and_are_fetched_once(index):
    in_page = "low<2; sys_platform == 'emscripten' and extra == 'more'"
    save_wheel(index, "top", "1", in_page, "numpy>=2", "desk; sys_platform != 'emscripten'")
    save_wheel(index, "top", "2")
    save_wheel(index, "low", "1", tag="cp314-cp314-pyemscripten_2026_0_wasm32")
    save_wheel(index, "low", "2")
    wheels = fetch_wheels(listed := ["Low", "top[more]==1"], print)
    assert {name: wheel.version for name, wheel in wheels.items()} == {"low": "1", "top": "1"}
    assert sorted(wheels["low"].files) == ["low-1.dist-info/METADATA", "low-1.dist-info/WHEEL", "low.py"]
    assert b"Be kind to low." in wheels["low"].notice
    for path in index.glob("*.whl"):
        path.unlink()
    assert fetch_wheels(listed, pytest.fail) == wheels


@pytest.mark.parametrize(
    ("package", "message"),
    [
        ("native", r"game\.toml asks for native, but it has no wheel that runs in a page"),
        ("absent", "no such package"),
        ("pure==2", "pure==2, but no such version .* are 1"),
        ("numpy<2", "a page has NumPy 2"),
    ],
)
def test_a_package_that_cannot_come_is_explained(index, package, message):
    save_wheel(index, "native", "1", tag=str(next(iter(sys_tags()))))
    save_wheel(index, "pure", "1")
    with pytest.raises(GlowtownError, match=message):
        fetch_wheels([package], print)


def test_with_no_connection_the_message_says_so(index, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PIP_FIND_LINKS", f"http://127.0.0.1:{closed.getsockname()[1]}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        with pytest.raises(GlowtownError, match=r"pure, which could not be fetched\. Check your connection"):
            fetch_wheels(["pure"], print)


@pytest.mark.parametrize("entry", ["--pre", "-r a.txt", "../a", "a.whl", "a @ file:///a", "http://a/b", "a===/b", ""])
def test_only_a_name_with_versions_is_a_package(entry):
    with pytest.raises(GlowtownError, match=r"game\.toml, line 2: .* is not a package"):
        read_game_settings(f"[python]\npackages = [{entry!r}]".encode(), "game.toml")


def test_the_packages_survive_a_rewrite_of_the_settings():
    settings = read_game_settings(b"[python]\npackages = ['a[b]>=1; os_name == \"nt\"']\nlater = 1", "")[0]
    assert read_game_settings(write_game_settings(settings), "")[0].python == settings.python


def test_a_desktop_that_lacks_a_package_is_told_how_to_install_it(tmp_path):
    settings = "[python]\npackages = ['absent', 'pytest<1', 'numpy', \"web; sys_platform == 'emscripten'\"]"
    make_project(tmp_path, {"game.toml": settings, "scripts/main.py": "import absent"})
    advice = "-m pip install absent 'pytest<1'$"
    with pytest.warns(glowtown.GlowtownWarning, match=advice):
        game = glowtown.Game(tmp_path)
    with pytest.raises(GlowtownError, match=f"(?m)main.py:1: .*{advice}"):
        game.step()


MAIN = """import json, scipy.spatial, six
from . import helper
from numpy.testing import assert_equal
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    import for_types
try:
    import optional, fast
except ImportError:
    import slow
with contextlib.suppress(ImportError):
    import optional
if sys.platform == "win32":
    import winsound
def debug():
    import matplotlib
if __name__ == "__main__":
    import pytest
"""


@pytest.mark.parametrize("program", [None, "scripts/main.py"])
def test_each_import_that_the_page_lacks_is_named_and_only_a_certain_one_is_an_error(program):
    texts = {"scripts/main.py": MAIN, "scripts/helper.py": "\nimport tkinter", "fast.py": "import numba"}
    check = ImportCheck(texts, ["json/__init__.py", "typing.py", "six.py", "numpy/__init__.py"], program, "")
    warnings = []
    with pytest.raises(GlowtownError) as raised:
        check.run(["scripts/main.py"], warnings.append)

    def named(lines):
        return [line.removeprefix("scripts/").split(". ")[0].replace(": the page won't have", "") for line in lines]

    in_guard = ["main.py:18 pytest"] if program else []
    errors = ["main.py:1 scipy", "main.py:3 numpy.testing", *in_guard, "helper.py:2 tkinter"]
    assert named(str(raised.value).splitlines()) == errors
    assert named(warnings) == ["main.py:10 slow", "main.py:16 matplotlib", "fast.py:1 numba"]
