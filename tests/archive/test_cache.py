"""The disk cache: revalidation, offline use, its bound, and what it must never keep."""

import gzip
import os
import subprocess
import sys
import time
import zipfile
from dataclasses import replace

import pytest
from archive.samples import LONG_AGO, error_of, flip, noise, read_file, write_files, zip_of

DATA = noise(100_000)
PACK = zip_of({"a": DATA, "b": noise(100_000, 1), "c": noise(100_000, 2)}, zipfile.ZIP_STORED)


def entries(settings):
    return list((settings.cache_folder / "downloads").glob("*"))


@pytest.fixture(autouse=True)
def files(site):
    write_files(site, {"game/a": DATA, "game.zip": PACK})


@pytest.mark.parametrize("path", ["game/a", "game.zip/a"])
@pytest.mark.parametrize("habits", [{}, {"validator": "date"}, {"ranges": False, "refused": {"REST"}}], ids=str)
def test_a_file_is_downloaded_again_only_when_it_has_changed(site, server, settings, path, habits):
    vars(server).update(habits)
    assert read_file(server.url(path), settings) == DATA
    server.bytes_sent = 0
    assert (read_file(server.url(path), settings), server.bytes_sent) == (DATA, 0)
    write_files(site, {"game/a": b"new", "game.zip": zip_of({"a": b"new"})}, LONG_AGO + 9)
    assert read_file(server.url(path), settings) == b"new"


@pytest.mark.parametrize("validator", ["date", None])
def test_an_edit_that_the_server_cannot_show_is_still_seen(site, server, settings, validator):
    server.validator = validator
    not_yet_past = time.time() + 600
    for data in (DATA, DATA[::-1]):
        write_files(site, {"a": data, "a.zip": zip_of({"a": data}, zipfile.ZIP_STORED)}, not_yet_past)
        assert read_file(server.url("a"), settings) == read_file(server.url("a.zip/a"), settings) == data


@pytest.mark.parametrize("source", ["game", "game.zip"])
@pytest.mark.parametrize("habits", [{}, {"validator": None, "refused": {"MDTM"}}, {"ranges": False}], ids=str)
def test_what_was_read_once_works_offline_with_one_warning(server, mount_at, warnings, source, habits):
    def play():
        mount = mount_at(server.url(source))
        return mount.read("a"), mount.read_optional("level.json"), mount.files()

    vars(server).update(habits)
    online = play()
    server.stop()
    assert play() == online
    assert len(warnings) == 1
    assert "using the cached copy" in warnings[0]


def test_offline_a_file_that_was_never_read_is_an_error_and_spoils_nothing(server, settings):
    assert read_file(server.url("game.zip/a"), settings) == DATA
    server.stop()
    assert "the server cannot be reached" in error_of(read_file, server.url("game.zip/b"), settings)
    assert read_file(server.url("game.zip/a"), settings) == DATA


def test_a_file_deleted_from_the_server_does_not_come_back_from_the_cache(site, server, settings):
    read_file(server.url("game/a"), settings)
    (site / "game/a").unlink()
    assert "no such file" in error_of(read_file, server.url("game/a"), settings)
    server.stop()
    assert "no such file" in error_of(read_file, server.url("game/a"), settings)


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize(
    ("path", "bad", "message"),
    [
        ("x.zip/a", flip(PACK, 5000), "damaged"),
        ("x.zip/a", PACK[:50_000], "cut off"),
        ("x.zip/a", zip_of({"a": DATA * 5}), "limit"),
        ("x.zip/a", zip_of({"a": gzip.compress(DATA + bytes(400_000))}, zipfile.ZIP_STORED), "limit"),
        ("x.zip/in.zip/a", zip_of({"in.zip": flip(PACK, 5000)}, zipfile.ZIP_STORED), "damaged"),
        ("x.gz", gzip.compress(DATA)[:50_000], "cut off"),
    ],
    ids=["corrupt", "cut off", "oversized", "gzip bomb", "corrupt inside", "cut-off gzip"],
)
def test_bad_bytes_are_never_kept(site, http, settings, ranges, path, bad, message):
    http.ranges = ranges
    write_files(site, {path.split("/")[0]: bad})
    assert message in error_of(read_file, http.url(path), replace(settings, file_limit_bytes=400_000))
    assert not any(DATA[1000:1032] in entry.read_bytes() for entry in entries(settings))


def test_the_cache_is_bounded_and_drops_what_was_used_least_recently(site, http, settings):
    settings = replace(settings, cache_limit_bytes=250_000)
    write_files(site, {"first": DATA, "second": DATA, "third": DATA, "huge": DATA * 3})
    for name in ("first", "second", "first", "third", "huge"):
        read_file(http.url(name), settings)
        assert sum(entry.stat().st_size for entry in entries(settings)) <= 250_000
        for entry in entries(settings):
            os.utime(entry, (entry.stat().st_mtime - 10,) * 2)
    http.stop()
    assert read_file(http.url("first"), settings) == read_file(http.url("third"), settings) == DATA
    assert "cannot be downloaded" in error_of(read_file, http.url("second"), settings)


@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: data[:-1], lambda data: flip(data, len(data) // 2)])
def test_a_corrupt_cache_never_breaks_a_read(http, settings, spoil):
    for _ in ("filled", "spoiled"):
        assert read_file(http.url("game/a"), settings) == read_file(http.url("game.zip/a"), settings) == DATA
        for entry in entries(settings):
            entry.write_bytes(spoil(entry.read_bytes()))


def test_an_unwritable_cache_never_breaks_a_read(http, settings):
    settings.cache_folder.write_bytes(b"a file is in the way")
    assert read_file(http.url("game.zip/a"), settings) == DATA


def test_processes_can_share_a_cache_that_they_keep_overfilling(http, settings):
    script = f"""
from glowtown.archive import Settings, locate
for name in "abc" * 5:
    pack = locate("{http.url("game.zip")}", Settings(cache_limit_bytes=200_000)).mount
    assert len(pack.read(name)) == 100_000
    pack.close()
"""
    variables = os.environ | {"GLOWTOWN_CACHE_DIR": str(settings.cache_folder)}
    readers = [subprocess.Popen([sys.executable, "-c", script], env=variables) for _ in range(3)]
    assert [reader.wait(60) for reader in readers] == [0, 0, 0]
    assert entries(settings)
