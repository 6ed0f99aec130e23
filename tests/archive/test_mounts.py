"""The rules that every kind of mount keeps."""

import gzip
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from archive.samples import error_of, mount_zip_bytes, noise, write_files, zip_of

from glowtown.archive import Overlay

FILES = {
    "game.toml": b"version = 1\r\n",
    "empty": b"",
    "maps/big.bin": noise(200_000),
    "maps/caf\u00e9 #1 100%.png": b"odd name",
    "maps/packed.gz": gzip.compress(b"inflated"),
    "maps/plain.gz": b"inflated already",
    "maps/packed.obj": gzip.compress(b"v 0 0 0"),
}
LITTER = {"__MACOSX/maps/._wall.obj": b"x", "maps/._wall.obj": b"x", ".DS_Store": b"x"}
KINDS = ["folder", "zip", "zip bytes", "inner zip", "overlay", "http", "http zip", "http whole zip", "ftp", "ftp zip"]


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param


@pytest.fixture
def mount(kind, request, site, settings, mount_at):
    packed = zip_of(FILES | LITTER)
    write_files(site / "game", FILES | LITTER)
    outer = zip_of({"game.zip": packed, "secret": b"secret"}, zipfile.ZIP_STORED)
    write_files(site, {"game.zip": packed, "outer.zip": outer, "secret": b"secret", "base/game.toml": b"old"})
    if kind == "zip bytes":
        return mount_zip_bytes(packed, "game.zip", settings)
    if kind == "overlay":
        return Overlay([mount_at(site / "base"), mount_at(site / "game.zip")])
    if kind.startswith(("http", "ftp")):
        server = request.getfixturevalue(kind.split()[0])
        server.ranges = "whole" not in kind
        return mount_at(server.url("game.zip" if "zip" in kind else "game/"))
    return mount_at(site / {"folder": "game", "zip": "game.zip", "inner zip": "outer.zip/game.zip"}[kind])


def test_files_come_back_byte_for_byte(mount):
    for path in ("game.toml", "empty", "maps/big.bin", "maps/caf\u00e9 #1 100%.png"):
        assert mount.read(path) == mount.read_optional(path) == FILES[path]


def test_gzip_is_known_by_its_first_bytes_and_not_by_its_name(mount):
    assert mount.read("maps/packed.gz") == b"inflated"
    assert mount.read("maps/plain.gz") == b"inflated already"
    assert mount.read("maps/packed.obj") == b"v 0 0 0"


def test_paths_may_be_untidy(mount):
    for path in ("maps\\plain.gz", "./maps//plain.gz", "other/../maps/plain.gz"):
        assert mount.read(path) == b"inflated already"


def test_what_is_not_a_file_is_none_if_optional_and_otherwise_an_error_that_names_it(mount):
    for path in ("nothing.png", "no/such/folder.png", "game.toml/inside", "maps", "", *LITTER):
        assert mount.read_optional(path) is None
        assert error_of(mount.read, path).startswith(f"{mount.describe(path)}: ")
    assert "nothing.png: no such file" in error_of(mount.read, "nothing.png")


def test_no_path_leaves_the_mount(mount, site):
    secret = site / "secret"
    for path in (
        "../secret", "..\\secret", "maps/../../secret", ".. /secret", "%2e%2e/secret", "..%2fsecret",
        "%252e%252e%255csecret", "/secret", str(secret), secret.as_uri(), "C:\\secret", "C:secret", "./C:/secret",
        "\\\\127.0.0.1\\secret", "game.toml\r\nRETR /secret", "game.toml\0",
    ):  # fmt: skip
        for method in (mount.read, mount.read_optional, mount.local_path):
            assert "could lead outside" in error_of(method, path)


def test_the_listing_is_sorted_and_has_no_mac_metadata(mount, kind):
    assert mount.files() == (None if kind == "http" else sorted(FILES))


def test_a_mount_says_where_its_bytes_are(mount, kind, site):
    local = {"folder": "game/game.toml", "zip": "game.zip", "overlay": "game.zip", "inner zip": "outer.zip"}
    assert mount.is_remote == kind.startswith(("http", "ftp"))
    assert mount.local_path("game.toml") == (site / local[kind] if kind in local else None)
    assert mount.local_path("nothing.png") is None


def test_threads_can_read_at_once(mount):
    paths = ["maps/big.bin", "game.toml", "empty"] * 6
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(mount.read, paths)) == [FILES[path] for path in paths]
