import errno

import pytest

from glowtown import GlowtownError
from glowtown.core.files import atomic_file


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
