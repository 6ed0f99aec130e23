"""What holds for HTTP and FTP alike: ranges, retries, changing files and secrets."""

import logging
import traceback
import zipfile
from dataclasses import replace

import pytest
from archive.samples import LONG_AGO, error_of, noise, read_file, write_files, zip_of
from archive.servers import Fault, FtpServer
from support import TOWN

from glowtown.archive import display_name, locate
from glowtown.core.errors import GlowtownError

DATA = noise(300_000)


@pytest.fixture(scope="module")
def pack():
    models = {f"models/{number}.bin": noise(100_000, number) for number in range(400)}
    return zip_of({"maps/town.png": TOWN.read_bytes()} | models, zipfile.ZIP_STORED)


@pytest.mark.parametrize("path", ["pack.zip", "outer.zip/pack.zip"])
def test_a_small_map_costs_under_a_twentieth_of_a_40_mb_pack(site, server, settings, pack, path):
    write_files(site, {path.split("/")[0]: zip_of({"pack.zip": pack}, zipfile.ZIP_STORED) if "/" in path else pack})
    assert read_file(server.url(f"{path}/maps/town.png"), settings) == TOWN.read_bytes()
    print(f"{server.bytes_sent:,} of {len(pack):,} bytes, {server.bytes_sent / len(pack):.2%}")
    assert server.bytes_sent < 0.05 * len(pack)


def test_a_server_without_ranges_gets_one_whole_download(site, server, mount_at):
    server.ranges, server.refused = False, {"REST"}
    write_files(site, {"a.zip": (packed := zip_of({"a": DATA, "b": DATA[::-1]}))})
    mount = mount_at(server.url("a.zip"))
    assert (mount.read("a"), mount.read("b"), server.bytes_sent) == (DATA, DATA[::-1], len(packed))


def test_a_url_names_a_file_or_a_folder_with_or_without_its_slash(site, server, settings):
    write_files(site, {"my game/\u753a.png": b"town", "x.zip/\u753a.png": b"town"})
    for path, file in {
        "my game/": None, "my%20game": None, "x.zip": None, "x.zip/\u753a.png": "\u753a.png",
        "my game/\u753a.png": "\u753a.png", "my%20game/%E7%94%BA.png#top": "\u753a.png",
    }.items():  # fmt: skip
        location = locate(server.url(path), settings)
        assert (location.file, location.mount.read("\u753a.png")) == (file, b"town")
        location.mount.close()
    assert "this is a folder" in error_of(read_file, server.url("my game"), settings)
    assert "gone.zip/a.png: no such file (" in error_of(read_file, server.url("gone.zip/a.png"), settings)


@pytest.mark.parametrize("kind", ["drop", "stall"])
def test_a_broken_download_resumes_and_reports_its_progress(site, server, settings, kind):
    write_files(site, {"a.bin": DATA})
    server.faults += [Fault(kind, after=20_000), Fault("drop", after=20_000)]
    steps = []
    settings = replace(settings, timeout_seconds=0.5, progress=lambda *step: steps.append(step))
    assert read_file(server.url("a.bin"), settings) == DATA
    assert (server.faults, server.bytes_sent) == ([], len(DATA))
    assert steps == sorted(steps)
    assert steps[0] < steps[-1] == (server.url("a.bin"), len(DATA), len(DATA))


def test_a_range_resumes_too(site, server, mount_at):
    write_files(site, {"a.zip": zip_of({"a": DATA, "b": DATA})})
    mount = mount_at(server.url("a.zip"))
    server.faults += [Fault("drop", after=20_000)] * 2
    assert (mount.read("a"), server.faults) == (DATA, [])


@pytest.mark.parametrize(("kind", "cause"), [("drop", "cut off"), ("stall", "timed out")])
def test_retries_are_bounded_and_leave_nothing_in_the_cache(site, server, settings, kind, cause):
    write_files(site, {"a.bin": DATA})
    server.faults += [Fault(kind, after=10)] * 9
    settings = replace(settings, timeout_seconds=0.4, retries=1)
    assert cause in error_of(read_file, server.url("a.bin"), settings)
    assert len(server.faults) == 7
    assert not list(settings.cache_folder.rglob("*"))


def test_a_download_that_makes_headway_outlives_many_drops(site, server, settings):
    write_files(site, {"a.bin": DATA})
    server.faults += [Fault("drop", after=70_000)] * 4
    assert read_file(server.url("a.bin"), replace(settings, retries=0)) == DATA


def test_a_file_that_changes_before_a_resume_is_never_spliced(site, server, settings):
    write_files(site, {"a.bin": DATA})
    write_files(site, {"next": DATA[::-1]}, LONG_AGO + 9)
    server.faults.append(Fault("drop", after=20_000))

    def change_once(*_):
        if (site / "next").exists():
            (site / "next").replace(site / "a.bin")

    assert read_file(server.url("a.bin"), replace(settings, progress=change_once)) == DATA[::-1]


@pytest.mark.parametrize("change", ["same size", "shorter", "deleted"])
def test_a_zip_that_changes_between_two_ranges_is_noticed(site, server, mount_at, change):
    write_files(site, {"a.zip": zip_of({"a": DATA, "b": DATA, "c": DATA}, zipfile.ZIP_STORED)})
    mount = mount_at(server.url("a.zip"))
    other = DATA[::-1] if change == "same size" else b""
    write_files(site, {"a.zip": zip_of({"a": other, "b": other, "c": other}, zipfile.ZIP_STORED)}, LONG_AGO + 9)
    if change == "deleted":
        (site / "a.zip").unlink()
    assert "a.zip: it changed on the server" in error_of(mount.read, "b")


def test_an_oversized_file_is_refused_whether_or_not_its_size_is_given(site, server, settings):
    write_files(site, {"a.bin": DATA})
    settings = replace(settings, file_limit_bytes=1000)
    assert "limit of 1,000 bytes" in error_of(read_file, server.url("a.bin"), settings)
    server.refused, server.replies = {"SIZE"}, {"/a.bin": (200, {"Content-Length": None}, DATA)}
    assert "limit of 1,000 bytes" in error_of(read_file, server.url("a.bin"), settings)


def test_passwords_and_queries_reach_no_message_log_or_cache(site, http, settings, warnings, caplog):
    caplog.set_level(logging.DEBUG, "urllib3")
    write_files(site, {"a.zip": zip_of({"a": b"a"}), "bad.zip": b"PK", "b": b"b"})
    said = []
    settings = replace(settings, progress=lambda name, *_: said.append(name))

    def try_everything(server):
        for path in ("a.zip/A", "a.zip/nothing", "bad.zip", "b", "nothing", ""):
            for login in ("me:hunter2", "me:hunter2-wrong", "me:hunter2/x", "me:x@hunter2#"):
                try:
                    location = locate(server.url(f"{path}?key=sesame", login), settings)
                    said.extend([location.mount.name, location.mount.describe("x"), repr(location)])
                    location.mount.close()
                except GlowtownError as error:
                    said.extend(traceback.format_exception(error, limit=0))

    with FtpServer(site, login=("me", "hunter2")) as ftp:
        for server in (http, ftp):
            try_everything(server)
            server.stop()
            try_everything(server)
    assert warnings
    stored = [file.read_bytes().decode("latin-1") + file.name for file in settings.cache_folder.glob("*/*")]
    assert [text for text in said + warnings + stored if "hunter2" in text or "sesame" in text] == []
    assert "hunter2" not in "".join(record.getMessage() for record in caplog.records if "urllib3" in record.name)


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("HTTPS://me:p@ss@host:81/my%20map@2x.png?key=a@b#c", "https://host:81/my map@2x.png"),
        ("ftp://me:pa/ss?@host/a.png", "ftp://host/a.png"),
        ("https://me:p@ss#word@host/a.png", "https://host/a.png"),
        ("http://token@[::1]/a%0Ab", "http://[::1]/a\\nb"),
        ("C:\\maps\\what?.png", "C:\\maps\\what?.png"),
    ],
)
def test_a_source_can_be_shown_without_its_secrets(source, shown):
    assert display_name(source) == shown


@pytest.mark.parametrize("url", ["http://", "http://[::1/a", "ftp://127.0.0.1:99999/a", "http://127.0.0.1 /a"])
def test_a_malformed_url_is_refused(settings, url):
    assert "not a valid URL" in error_of(read_file, url, settings)
