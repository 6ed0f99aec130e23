"""A play test's folder: its replays, and the journal of finished runs from which it resumes."""

import contextlib
import json
import zlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path

from glowtown.core.errors import GlowtownError
from glowtown.core.files import atomic_file, unwritable
from glowtown.playtest.bundle import OUTPUTS
from glowtown.playtest.run import Result, Run
from glowtown.publish.contents import PLAYTEST_MARKER


def replay_path(job: str) -> str:
    return f"replays/{job}.replay"


class Folder:
    """Each line of the journal has a checksum, so one that was cut off or damaged is just played again."""

    def __init__(self, path: Path) -> None:
        self.path, self._journal = path, path / PLAYTEST_MARKER
        if path.exists() and not path.is_dir():
            raise GlowtownError(f"{path}: this is a file. Give the name of a folder for the report.")
        if not self._journal.exists() and (taken := [name for name in OUTPUTS if (path / name).exists()]):
            raise GlowtownError(f"{path / taken[0]}: no play test made this, so it is kept. Choose another folder.")
        self.stale = 0
        """How many results `resume` found to be from another game, bot or engine."""

    def resume(self, keys: Mapping[str, str]) -> dict[str, Result]:
        """`keys` has a hash for each job, of all that it depends on. Results that weren't asked for are left there."""
        results, kept = dict[str, Result](), list[bytes]()
        for line, key, result in self._read():
            if keys.get(result.job, key) != key:
                self.stale += 1
                self.remove_replays([result.job])
                continue
            kept.append(line + b"\n")
            if result.job in keys:
                results[result.job] = result
        self.write(PLAYTEST_MARKER, b"".join(kept))
        self.remove_replays(keys.keys() - results.keys())
        return results

    def note(self, key: str, result: Result) -> None:
        text = json.dumps({"key": key} | asdict(replace(result, replay=b"")) | {"replay": None}, separators=(",", ":"))
        try:
            with self._journal.open("ab") as file:
                file.write(b"%08x %s\n" % (zlib.crc32(text.encode()), text.encode()))
        except OSError as error:
            raise unwritable(self._journal, error, "Free some space.") from None

    def write(self, name: str, data: bytes) -> None:
        with atomic_file(self.path / name) as file:
            file.write(data)

    def has_replay(self, job: str) -> bool:
        return (self.path / replay_path(job)).is_file()

    def remove_replays(self, jobs: Collection[str]) -> None:
        for job in jobs:
            with contextlib.suppress(OSError):
                (self.path / replay_path(job)).unlink()

    def _read(self) -> Iterator[tuple[bytes, str, Result]]:
        try:
            lines = self._journal.read_bytes().splitlines() if self._journal.exists() else []
        except OSError as error:
            raise GlowtownError(f"{self._journal}: cannot be read ({error.strerror}). Check its rights.") from None
        for line in lines:
            check, _, text = line.partition(b" ")
            if check == b"%08x" % zlib.crc32(text):
                with contextlib.suppress(ValueError, TypeError, KeyError):  # another version may have written it
                    values = json.loads(text)
                    runs = [Run(**run) for run in values["runs"]]
                    yield line, values["key"], Result(values["job"], runs, values["cpu_seconds"])
