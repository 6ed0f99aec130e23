"""Zips as real tools make them, and as accidents leave them."""

import contextlib
import struct
import tracemalloc
import zipfile
from dataclasses import replace

import hypothesis
import pytest
from archive.samples import error_of, flip, mount_zip_bytes, noise, read_file, write_files, zip_of
from hypothesis import strategies as st

from glowtown.archive import Settings, locate
from glowtown.core.errors import GlowtownError

METHODS = [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]
DIRECTORY_FIELDS = {"flags": (8, "<H"), "method": (10, "<H"), "size": (24, "<I")}


def with_field(packed, field, value):
    """A zip whose directory lies about its last member."""
    offset, layout = DIRECTORY_FIELDS[field]
    changed = bytearray(packed)
    struct.pack_into(layout, changed, packed.rindex(b"PK\1\2") + offset, value)
    return bytes(changed)


@pytest.fixture
def mount_of(settings):
    return lambda files, chosen=settings: mount_zip_bytes(zip_of(files), "a.zip", chosen)


@pytest.mark.parametrize("method", METHODS)
def test_every_common_compression_is_read(settings, method):
    files = {"empty": b"", "text": b"town " * 5000, "long" * 200: noise(3000)}
    mount = mount_zip_bytes(b"self-extractor" + zip_of(files, method), "a.zip", settings)
    assert {name: mount.read(name) for name in mount.files()} == files


def test_backslashes_in_names_are_slashes(mount_of):
    mount = mount_of({"maps\\": b"", "maps\\town.png": b"town", "game.toml": b""})
    assert (mount.files(), mount.read("maps/town.png")) == (["game.toml", "maps/town.png"], b"town")


def test_a_lone_folder_is_looked_into_and_may_still_be_spelled_out(site, settings, mount_at, warnings):
    files = {"My Game/": b"", "My Game/maps/town.png": b"town", "__MACOSX/My Game/._maps": b"", ".DS_Store": b""}
    pack = write_files(site, {"a.zip": zip_of(files)}) / "a.zip"
    assert mount_at(pack).files() == mount_at(pack / "My Game").files() == ["maps/town.png"]
    for path in ("maps/town.png", "My Game/maps/town.png"):
        assert mount_at(pack).read(path) == read_file(f"{pack}/{path}", settings) == b"town"
        assert 'Did you mean "town.png"?' in error_of(mount_at(pack).read, path.replace("town", "twn"))
    assert warnings == []


def test_a_mod_with_only_assets_keeps_its_folder(mount_of):
    mount = mount_of({"assets/map.png": b""})
    assert (mount.files(), mount.read_optional("map.png")) == (["assets/map.png"], None)


def test_a_path_into_a_zip_is_rooted_at_its_own_folder(site, settings):
    write_files(site, {"a.zip": zip_of({"maps/town.png": b"town", "maps/legend.toml": b"", "top": b""})})
    for path, file in (("maps/town.png", "town.png"), ("maps", None), ("maps/", None)):
        location = locate(f"{site}/a.zip/{path}", settings)
        with contextlib.closing(location.mount) as mount:
            assert (location.file, mount.files()) == (file, ["legend.toml", "town.png"])
            assert mount.describe("town.png").endswith("a.zip/maps/town.png")
            assert "could lead outside" in error_of(mount.read, "../top")


def test_names_are_utf8_if_they_can_be_and_otherwise_cp437(mount_of):
    mount = mount_of({"\u753a.png": b"", "\u00e9t\u00e9.png".encode(): b"", "m\u00fcll.png".encode("cp437"): b""})
    assert mount.files() == ["m\u00fcll.png", "\u00e9t\u00e9.png", "\u753a.png"]


def test_an_encoding_can_be_chosen_and_is_applied_before_backslashes_are_fixed(mount_of, settings):
    name = "\u8868.png"
    assert b"\\" in name.encode("cp932")
    files = {name.encode("cp932"): b"table", "fl\u00e4gged": b""}
    mount = mount_of(files, replace(settings, name_encoding="cp932"))
    assert (mount.files(), mount.read(name)) == (["fl\u00e4gged", name], b"table")
    assert "not a known encoding" in error_of(mount_of, files, replace(settings, name_encoding="klingon"))


def test_entries_that_lead_outside_are_ignored_with_a_warning(mount_of, warnings):
    assert mount_of({"../evil": b"", "C:\\evil": b"", "/rooted": b"", "good": b""}).files() == ["good", "rooted"]
    assert len(warnings) == 2


@pytest.mark.parametrize("method", METHODS[:2])
def test_zips_nest_four_deep_and_no_deeper(site, settings, method):
    packed = zip_of({"town.png": b"town"})
    for depth in range(2, 6):
        packed = zip_of({"in.zip": packed}, method)
        write_files(site, {f"{depth}.zip": packed})
    assert read_file(f"{site}/4.zip/in.zip/in.zip/in.zip/town.png", settings) == b"town"
    assert "only 4 deep" in error_of(read_file, f"{site}/5.zip/in.zip/in.zip/in.zip/in.zip/town.png", settings)


SOUND = zip_of({"town.png": noise(1000)})


@pytest.mark.parametrize(
    ("packed", "message"),
    [
        (b"", "a.zip: this is not a zip file"),
        (b"\n<!doctype html>", "a.zip: this is a web page"),
        (SOUND[:600], "a.zip: this zip is damaged or cut off"),
        (flip(SOUND, 500), "a.zip/town.png: this file is damaged"),
        (with_field(SOUND, "size", 1001), "a.zip/town.png: this file is damaged"),
        (with_field(SOUND, "size", 2**31 + 1), "a.zip/town.png: this is larger than the limit of 2 GiB"),
        (with_field(SOUND, "flags", 1), "a.zip/town.png: this is encrypted"),
        (with_field(SOUND, "method", 9), "a.zip/town.png: it is compressed by Deflate64"),
    ],
    ids=["empty", "page", "cut", "corrupt", "short", "oversized", "encrypted", "deflate64"],
)
def test_a_bad_zip_is_refused_with_its_real_cause(site, settings, packed, message):
    write_files(site, {"a.zip": packed})
    assert message in error_of(read_file, f"{site}/a.zip/town.png", settings)


@pytest.mark.parametrize("method", METHODS[1:])
@pytest.mark.parametrize("claimed", [0, 10])
def test_a_member_that_understates_its_size_is_not_inflated(settings, method, claimed):
    bomb = with_field(zip_of({"bomb": bytes(16_000_000)}, method), "size", claimed)
    mount = mount_zip_bytes(bomb, "a.zip", settings)
    tracemalloc.start()
    try:
        assert "damaged" in error_of(mount.read, "bomb")
        # LZMA's dictionary alone takes 8 MiB.
        assert tracemalloc.get_traced_memory()[1] < 12_000_000
    finally:
        tracemalloc.stop()


@hypothesis.settings(max_examples=400)
@hypothesis.given(st.sampled_from(METHODS), st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), max_size=4))
def test_damage_gives_the_right_bytes_or_a_clear_error(method, changes):
    packed = bytearray(zip_of({"maps/\u753a.png": b"town" * 9, "b": b"town" * 9}, method))
    for position, value in changes:
        packed[position % len(packed)] = value
    with contextlib.suppress(GlowtownError):
        mount = mount_zip_bytes(bytes(packed), "a.zip", Settings(warn=lambda _: None))
        assert all(mount.read(name) == b"town" * 9 for name in mount.files())
