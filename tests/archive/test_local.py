"""Folders, paths typed by a user, and mods."""

import gzip
import subprocess
import sys
from dataclasses import replace
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from archive.samples import error_of, mount_zip_bytes, noise, read_file, write_files, zip_of
from hypothesis import given
from hypothesis import strategies as st

from glowtown.archive import Overlay, Settings, cache_folder, locate
from glowtown.archive.paths import clean_path
from glowtown.core.errors import GlowtownWarning

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="making links needs a privilege on Windows")


@pytest.fixture(autouse=True)
def in_site(site, monkeypatch):
    monkeypatch.chdir(site)


def test_a_file_is_located_in_its_folder(site, settings):
    write_files(site, {"maps/town.png": b"town", "maps/legend.toml": b"legend"})
    location = locate("maps/town.png", settings)
    assert (location.file, location.mount.read("legend.toml")) == ("town.png", b"legend")
    assert locate("maps", settings).file is None
    assert read_file("maps\\town.png", settings) == b"town"


def test_a_folder_named_like_a_zip_is_a_folder(site, settings):
    write_files(site, {"x.zip/town.png": b"town"})
    assert read_file("x.zip/town.png", settings) == b"town"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("nowhere.png", "nowhere.png: no such file. Check the name and the folder."),
        ("twn.png", 'twn.png: no such file. Did you mean "town.png"?'),
        ("town.png/more", 'no such file. "town.png" is not a folder or a zip.'),
        ("Q://maps/town.png", "town.png: no such file."),
        ("a\0b", "a\\x00b: no such file."),
        ("x" * 5000, "no such file."),
        ("", "Give a path or a URL."),
        (".", ".: this is a folder"),
        ("file:///town.png", "this kind of URL cannot be read"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_a_bad_source_gets_its_cause_and_a_fix(site, settings, source, message):
    write_files(site, {"town.png": b""})
    assert message in error_of(read_file, source, settings)


@pytest.mark.parametrize("source", ["game", "game.zip"])
def test_wrong_letter_case_works_with_one_warning(site, mount_at, warnings, source):
    files = {"Maps/Town.png": b"town", "cafe\u0301.png": b"from a Mac"}
    write_files(write_files(site, {"game.zip": zip_of(files)}) / "game", files)
    mount = mount_at(source)
    assert (mount.read("Maps/Town.png"), mount.read("caf\u00e9.png"), warnings) == (b"town", b"from a Mac", [])
    assert mount.read("maps/TOWN.png") == mount.read("maps/TOWN.png") == b"town"
    assert len(warnings) == 1
    assert '"Maps/Town.png"' in warnings[0]


def test_an_exact_name_wins_and_an_ambiguous_one_is_refused(settings):
    mount = mount_zip_bytes(zip_of({"wall.png": b"lower", "WALL.png": b"upper"}), "a.zip", settings)
    assert (mount.read("wall.png"), mount.read("WALL.png")) == (b"lower", b"upper")
    assert 'could mean "WALL.png" or "wall.png"' in error_of(mount.read, "Wall.png")


def test_warnings_go_to_python_unless_the_caller_takes_them():
    with pytest.warns(GlowtownWarning, match="letter case"):
        mount_zip_bytes(zip_of({"a": b""}), "a.zip").read("A")


@needs_links
def test_links_work_inside_a_folder_but_cannot_leave_it(site, mount_at):
    write_files(site, {"secret": b"secret", "game/maps/town.png": b"town"})
    for link, target in {"inside": "maps/town.png", "leak": "../secret", "up": "..", "maps/loop": ".."}.items():
        (site / "game" / link).symlink_to(target)
    mount = mount_at("game")
    assert mount.read("inside") == b"town"
    assert mount.files() == ["inside", "maps/town.png"]
    for path in ("leak", "LEAK", "up/secret"):
        assert "leads outside" in error_of(mount.read, path)


@needs_links
def test_a_file_that_the_user_names_may_be_a_link_or_have_any_name(site, settings):
    write_files(site, {"real.png": b"town", "game/c:._odd": b"odd"})
    (site / "game/link.png").symlink_to("../real.png")
    (site / "broken.png").symlink_to("gone.png")
    assert (read_file("game/link.png", settings), read_file("game/c:._odd", settings)) == (b"town", b"odd")
    assert "is broken" in error_of(read_file, "broken.png", settings)


@given(st.lists(st.sampled_from(["..", ".", "/", "\\", "a", "C:", " ", "%2e", "%2f", "%25", "2e"])).map("".join))
def test_a_tidy_path_stays_below_the_root_on_every_system(path):
    if (clean := clean_path(path)) is not None:
        assert clean_path(clean) == clean
        for root in (PurePosixPath("/root"), PureWindowsPath("D:/root")):
            assert (root / clean).is_relative_to(root)
            assert ".." not in (root / clean).parts


def test_large_files_and_gzip_bombs_are_refused_by_the_limit(site, settings):
    write_files(site, {"large": bytes(1001), "bomb.gz": gzip.compress(bytes(1001)), "fits": bytes(1000)})
    settings = replace(settings, file_limit_bytes=1000)
    assert len(read_file("fits", settings)) == 1000
    for name in ("large", "bomb.gz"):
        assert f"{name}: this is larger than the limit of 1,000 bytes" in error_of(read_file, name, settings)


def test_cut_off_gzip_is_an_error_but_data_that_only_starts_like_gzip_is_not(site, settings):
    lookalike = b"\x1f\x8b\x08" + noise(100)
    write_files(site, {"cut.gz": gzip.compress(noise(100))[:50], "vertices.bin": lookalike})
    assert "damaged or cut off" in error_of(read_file, "cut.gz", settings)
    assert read_file("vertices.bin", settings) == lookalike


def test_later_mounts_override_earlier_ones(site, http, mount_at):
    write_files(site, {"base/a": b"base", "base/b": b"base", "base/c": b"base", "web/c": b"web"})
    write_files(site, {"mod.zip": zip_of({"b": b"mod", "c": b"mod", "d": b"mod"})})
    local = [mount_at("base"), mount_at("mod.zip")]
    overlay = Overlay([*local, mount_at(http.url("web/"))])
    assert [overlay.describe(name) for name in "abc"] == ["base/a", "mod.zip/b", http.url("web/c")]
    assert [overlay.read(name) for name in "abcd"] == [b"base", b"mod", b"web", b"mod"]
    assert [overlay.local_path(name) for name in "abc"] == [site / "base/a", site / "mod.zip", None]
    assert (overlay.is_remote, overlay.files()) == (True, None)
    assert (Overlay(local).is_remote, Overlay(local).files()) == (False, ["a", "b", "c", "d"])


def test_the_environment_gives_the_defaults(site, monkeypatch):
    monkeypatch.setenv("GLOWTOWN_CACHE_DIR", str(site))
    monkeypatch.setenv("GLOWTOWN_ZIP_ENCODING", "cp932")
    assert (cache_folder(), Settings().name_encoding) == (site, "cp932")
    monkeypatch.delenv("GLOWTOWN_CACHE_DIR")
    assert "glowtown" in cache_folder().parts


def test_local_reading_needs_nothing_that_a_browser_lacks(site):
    write_files(site, {"a.zip": zip_of({"a": b"zipped"})})
    script = """
import sys
sys.modules.update(dict.fromkeys(["urllib3", "platformdirs", "ssl", "socket", "ftplib", "numpy", "lzma", "bz2"]))
sys.modules.pop("zipfile", None)
from glowtown.archive import Overlay, locate
assert "zipfile" not in sys.modules
print(Overlay([locate(".").mount, locate("a.zip").mount]).read("a"))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert done.stdout.strip() == "b'zipped'", done.stderr
