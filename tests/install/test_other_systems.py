"""Conditions that Windows brings, imitated. None of this has run on Windows itself."""

import errno
import mimetypes
import threading
import urllib.request
from pathlib import Path

import pytest
from support import glowtown_cli, make_project

from glowtown import GlowtownError
from glowtown.core.files import atomic_file, write_together
from glowtown.editor.document import Document
from glowtown.publish.preview import open_preview


def write_one(path):
    with atomic_file(path) as file:
        file.write(b"new")


@pytest.mark.parametrize("write", [write_one, lambda path: write_together({path: b"new"})])
def test_a_file_that_is_open_elsewhere_is_waited_for_and_then_named(tmp_path, monkeypatch, write):
    def replace(draft, target):
        if next(refusals, False):
            error = PermissionError(errno.EACCES, "Access is denied")
            error.winerror = 5
            raise error
        return real(draft, target)

    real, path = Path.replace, tmp_path / "level.json"
    monkeypatch.setattr(Path, "replace", replace)
    path.write_bytes(b"old")
    refusals = iter([True] * 100)
    with pytest.raises(GlowtownError, match=r"level\.json.*Close any program"):
        write(path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
    refusals = iter([True] * 2)
    write(path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"new"]


def test_the_editor_gives_no_file_the_name_of_a_device(tmp_path):
    folder = make_project(tmp_path, {"level.json": {"objects": [{"model": "box"}]}})
    for name in ("con", "Aux", "NUL.old", "com1"):
        with pytest.raises(GlowtownError, match="Windows keeps it"):
            Document(folder, name, create=True)
    document = Document(folder)
    with pytest.raises(GlowtownError, match="Windows keeps it"):
        document.make_prefab(document.ids()[0], "prn")
    assert document.make_prefab(document.ids()[0], "console") == "prefabs/console.json"
    document.close(discard=True)


def test_the_preview_ignores_a_registry_that_calls_everything_text(tmp_path, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_, **__: ("text/plain", None))
    monkeypatch.setattr(mimetypes, "guess_file_type", mimetypes.guess_type, raising=False)
    types = {"index.html": "text/html", "player.js": "text/javascript"}
    with open_preview(tmp_path, 0) as server:
        for name, kind in types.items():
            (tmp_path / name).write_bytes(b"")
            threading.Thread(target=server.handle_request).start()
            with urllib.request.urlopen(f"http://127.0.0.1:{server.server_port}/{name}") as answer:
                assert answer.headers["Content-Type"] == kind


def test_no_file_is_read_in_the_systems_encoding_and_a_narrow_console_loses_nothing(tmp_path):
    narrow = {"PYTHONIOENCODING": "cp437", "PYTHONWARNDEFAULTENCODING": "1"}
    narrow["PYTHONWARNINGS"] = "default::EncodingWarning"
    made = glowtown_cli("new", folder := tmp_path / "町", "--template", "empty", **narrow)
    (folder / "scripts" / "main.lua").write_text('print("町")', "utf-8")
    played = glowtown_cli("play", folder, "--headless", "--ticks", 1, "--bot", **narrow)
    for done in (made, played):
        assert (done.returncode, done.stderr, "\\u753a" in done.stdout) == (0, "", True)
