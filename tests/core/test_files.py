import errno
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from subprocess import PIPE

import pytest

from glowtown import GlowtownError
from glowtown.core.files import atomic_file, write_together

WRITE_AND_WAIT = """
import pathlib, sys
from glowtown.core.files import atomic_file
with atomic_file(pathlib.Path(sys.argv[1])) as file:
    file.write(b"slow")
    print(flush=True)
    input()
"""


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "city.glb"
    path.write_bytes(b"old")
    with pytest.raises(GlowtownError, match=r"city\.glb.*No space"), atomic_file(path) as file:
        file.write(b"half of the new")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [(each.name, each.read_bytes()) for each in tmp_path.iterdir()] == [("city.glb", b"old")]


def test_missing_folders_are_made(tmp_path):
    with atomic_file(tmp_path / "a" / "b.txt") as file:
        file.write(b"new")
    assert (tmp_path / "a" / "b.txt").read_bytes() == b"new"


def test_any_write_clears_what_a_killed_process_left_in_its_folder(tmp_path):
    with subprocess.Popen([sys.executable, "-c", WRITE_AND_WAIT, tmp_path / "a"], stdin=PIPE, stdout=PIPE) as writer:
        writer.stdout.readline()
        writer.kill()
    assert any(tmp_path.iterdir())
    write_together({tmp_path / "b": b"new"})
    assert [path.name for path in tmp_path.iterdir()] == ["b"]


def test_the_draft_of_a_live_process_is_no_leftover(tmp_path):
    with subprocess.Popen([sys.executable, "-c", WRITE_AND_WAIT, tmp_path / "a"], stdin=PIPE, stdout=PIPE) as writer:
        writer.stdout.readline()
        write_together({tmp_path / "a": b"first"})
        writer.communicate(b"\n")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("a", b"slow")]


def test_many_writers_in_one_folder_all_succeed(tmp_path):
    def write(number):
        with atomic_file(tmp_path / str(number)) as file:
            file.write(b"%d" % number)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(2000)))
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {str(n): str(n) for n in range(2000)}
