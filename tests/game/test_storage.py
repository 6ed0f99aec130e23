"""Whose saves are whose, what they are called, and what they cost."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import hypothesis
import hypothesis.strategies as st
import pytest
from support import ROOT, files_in, glowtown_cli, make_project

import glowtown
from glowtown.runtime.storage import Storage
from glowtown.runtime.storage_backends import MemoryStorage

FROZEN = ROOT / "tests" / "data" / "formats"


def test_new_projects_of_one_name_keep_apart_and_keep_theirs_when_moved_and_retitled(tmp_path):
    for parent in "ab":
        assert glowtown_cli("new", tmp_path / parent / "mygame", "--template", "empty").returncode == 0
    glowtown.Game(tmp_path / "a" / "mygame").store("best", 900)
    assert glowtown.Game(tmp_path / "b" / "mygame").stored("best") is None
    settings = (tmp_path / "a" / "mygame").rename(tmp_path / "moved") / "game.toml"
    settings.write_text(settings.read_text().replace('title = "mygame"', 'title = "Better"'))
    assert glowtown.Game(tmp_path / "moved").stored("best") == 900


def test_projects_with_no_id_keep_apart_and_keep_theirs_when_moved_or_packed(tmp_path):
    first, second = (make_project(tmp_path / name, {"scripts/main.lua": f"-- {name}"}) for name in "ab")
    glowtown.Game(first).store("best", 1)
    glowtown.Game(second).store("best", 2)
    moved = first.rename(tmp_path / "moved")
    make_project(first, {"scripts/main.lua": "-- another game"})
    first.rename(newcomer := tmp_path / "c")
    assert [glowtown.Game(each).stored("best") for each in (newcomer, moved, second)] == [None, 1, 2]
    assert glowtown_cli("pack", moved, "-o", tmp_path / "v2.zip").returncode == 0
    assert glowtown.Game(tmp_path / "v2.zip").stored("best") == 1


def test_what_version_0_1_kept_shows_through_for_its_own_game_and_is_never_changed(tmp_path):
    data = shutil.copytree(FROZEN / "data-1", os.environ["GLOWTOWN_DATA_DIR"])
    game, twin = (glowtown.Game(shutil.copytree(FROZEN / "project-1-full", tmp_path / name)) for name in "ab")
    game.store("Best", 13)
    assert (game.stored("Best"), game.stored("best"), twin.stored("Best")["score"]) == (13, None, 12)
    game.store("Best")
    assert game.stored("Best") is None
    game.save("Night 1")
    assert (game.saves(), twin.saves()) == (["Night 1"], ["night 1"])
    twin.delete_save("night 1")
    assert (twin.saves(), twin.load("night 1")) == ([], False)
    assert files_in(FROZEN / "data-1").items() <= files_in(Path(data)).items()
    namesake = make_project(tmp_path / "new", {"game.toml": 'title = "Frozen Yard"\nid = "another"'})
    assert (glowtown.Game(namesake).stored("Best"), glowtown.Game(namesake).saves()) == (None, [])


def test_names_are_exact_in_any_script_and_can_be_a_sentence(tmp_path):
    game = glowtown.Game(make_project(tmp_path, {}))
    names = ["Ada", "ADA", "ada", "caf\u00e9", "cafe\u0301", "con", "a.", "a ", "..", "a/b", "東" * 500, "\ud800"]
    for number, name in enumerate(names):
        game.store(name, number)
        game.save(name)
    again = glowtown.Game(tmp_path)
    assert ([again.stored(name) for name in names], again.saves()) == ([*range(len(names))], sorted(names))
    with pytest.raises(ValueError, match="from 1 to 500 letters"):
        game.store("x" * 501, 1)


@hypothesis.given(st.lists(st.tuples(st.text("aAé/", min_size=1, max_size=2), st.none() | st.integers(0, 9))))
def test_a_store_behaves_as_a_dictionary_in_which_nothing_deletes(steps):
    storage, expected = Storage(backend := MemoryStorage()), {}
    for key, value in steps:
        storage.store(key, value)
        expected[key] = value
    assert {key: storage.stored(key, None) for key in expected} == expected
    assert len(backend.sizes()) == sum(value is not None for value in expected.values())


def test_a_full_store_can_be_freed_and_filling_it_lists_its_folder_once(tmp_path, monkeypatch):
    game, listings, scandir = glowtown.Game(make_project(tmp_path, {})), [], os.scandir
    game.store("k0", 0)
    monkeypatch.setattr(os, "fsync", lambda _: None)
    monkeypatch.setattr(os, "scandir", lambda path: listings.append(path) or scandir(path))
    for number in range(1000):
        game.store(f"k{number}", number)
    assert len([path for path in listings if ".part" not in str(path) and not isinstance(path, int)]) <= 1
    with pytest.raises(glowtown.GlowtownError, match="1,000 saves and values"):
        game.save()
    glowtown.Game(tmp_path).store("k7")
    assert game.save()


def test_two_copies_of_a_game_save_and_delete_at_once(tmp_path):
    program = """import glowtown, sys
game = glowtown.Game(sys.argv[1])
print(flush=True)
sys.stdin.readline()
for _ in range(60):
    assert game.save() and game.save("A temporary one") and "quick" in game.saves() and game.load()
    game.delete_save("A temporary one")"""
    command = [sys.executable, "-c", program, make_project(tmp_path, {})]
    copies = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(2)]
    for copy in copies:
        copy.stdout.readline()
    for copy in copies:
        copy.stdin.close()
    assert [copy.wait() for copy in copies] == [0, 0]
    assert glowtown.Game(tmp_path).saves() == ["quick"]
