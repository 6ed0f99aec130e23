"""A play test's folder: its report, the drafts of the next one, and the journal of finished runs to resume from."""

import contextlib
import json
import re
import shutil
import zlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from glowtown.core.claims import Claim
from glowtown.core.errors import GlowtownError
from glowtown.core.files import atomic_file, is_one_of, replace_file, unwritable
from glowtown.playtest.interrupts import interrupts_deferred
from glowtown.playtest.run import Result, Run
from glowtown.publish.contents import PLAYTEST_MARKER

PAGE_FILE = "index.html"
REPORT_FILE = "report.json"
_OUTPUTS = (PAGE_FILE, REPORT_FILE, "replays")
_DRAFTS = ".glowtown-playtest-drafts"
_JOB = re.compile(r"[a-z0-9_-]+")


def replay_path(job: str) -> str:
    return f"replays/{job}.replay"


@dataclass(frozen=True)
class _Entry:
    line: bytes
    key: str
    result: Result
    replay_checksum: int


class Folder:
    """Everything is written as a draft, and takes the old report's place only in `commit`.

    Each line of the journal has a checksum, so one that was cut off or damaged is just played again.
    """

    def __init__(self, path: Path, inputs: Collection[Path] = ()) -> None:
        """`inputs` are the recordings that the test plays, which are never removed."""
        self.path = path
        self._inputs = inputs
        self._journal = path / PLAYTEST_MARKER
        self._drafts = path / _DRAFTS
        if path.exists() and not path.is_dir():
            raise GlowtownError(f"{path}: this is a file. Give the name of a folder for the report.")
        if not self._journal.exists() and (taken := [name for name in _OUTPUTS if (path / name).exists()]):
            raise GlowtownError(f"{path / taken[0]}: no play test made this, so it is kept. Choose another folder.")
        self._keys: Mapping[str, str] = {}
        self._checksums: dict[str, int] = {}
        """Of each finished job's replay."""
        self.stale = 0
        """How many results `resume` found to be from another game, bot or engine."""

    @contextlib.contextmanager
    def claimed(self) -> Iterator["Folder"]:
        """A second test would take this one's drafts for leftovers."""
        claim = Claim(self._drafts)
        made = [path for path in (self.path, *self.path.parents) if not path.exists()]
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise unwritable(self.path, error, "Free some space, or choose another place.") from None
        if not claim.take():
            raise GlowtownError(f"{self.path}: another play test is writing here. Wait, or choose another folder.")
        try:
            yield self
        finally:
            claim.release()
            with contextlib.suppress(OSError):  # they are empty only if the test never began
                for path in made:
                    path.rmdir()

    def resume(self, keys: Mapping[str, str]) -> dict[str, Result]:
        """`keys` has a hash for each job, of all that it depends on. Drafts that are of no more use are removed."""
        entries = list(self._read())
        fresh = {entry.result.job: entry for entry in entries if keys.get(entry.result.job) == entry.key}
        self._keys = keys
        self._checksums = {job: entry.replay_checksum for job, entry in fresh.items()}
        self.stale = len(({entry.result.job for entry in entries} & keys.keys()) - fresh.keys())
        useful = {self._drafts / replay_path(job) for job in fresh if self._is_replay_in(self._drafts, job)}
        for draft in set(self._drafts.rglob("*")) - useful:
            with contextlib.suppress(OSError):
                draft.unlink()
        self._write_journal(entries)
        self._move_in(PLAYTEST_MARKER)
        return {job: entry.result for job, entry in fresh.items()}

    def note(self, result: Result) -> None:
        self._checksums[result.job] = checksum = zlib.crc32(result.replay)
        values = {"key": self._keys[result.job]} | asdict(replace(result, replay=b"")) | {"replay": checksum}
        text = json.dumps(values, separators=(",", ":")).encode()
        try:
            with self._journal.open("ab") as file:
                file.write(b"%08x %s\n" % (zlib.crc32(text), text))
        except OSError as error:
            raise unwritable(self._journal, error, "Free some space.") from None

    def draft(self, name: str, data: bytes) -> None:
        with atomic_file(self._drafts / name) as file:
            file.write(data)

    def has_replay(self, job: str) -> bool:
        """Whether the one of its latest result is here, as a draft or from an earlier report."""
        return self._is_replay_in(self._drafts, job) or self._is_replay_in(self.path, job)

    def commit(self, replays: Collection[str], old_replays: Collection[str]) -> None:
        """Puts the drafted report in place, with those of the drafted replays that it links to.

        By now everything has been written, so this needs no free space, and it only renames and removes.
        """
        entries = list(self._read())
        self._write_journal([entry for entry in entries if self._keys.get(entry.result.job, entry.key) == entry.key])
        unwanted = {*old_replays, *(replay_path(entry.result.job) for entry in entries)}.difference(replays)
        with interrupts_deferred():
            for name in (*replays, PAGE_FILE, REPORT_FILE):
                if (self._drafts / name).exists() or name in _OUTPUTS:
                    self._move_in(name)
            for path in (self.path / name for name in unwanted):
                if not is_one_of(path, self._inputs):
                    with contextlib.suppress(OSError):
                        path.unlink()
            self._move_in(PLAYTEST_MARKER)
            shutil.rmtree(self._drafts, ignore_errors=True)

    def _write_journal(self, entries: list[_Entry]) -> None:
        self.draft(PLAYTEST_MARKER, b"".join(entry.line + b"\n" for entry in entries))

    def _move_in(self, name: str) -> None:
        try:
            (self.path / name).parent.mkdir(exist_ok=True)
            replace_file(self._drafts / name, self.path / name)
        except OSError as error:
            raise unwritable(self.path / name, error, "Give the same command again.") from None

    def _is_replay_in(self, folder: Path, job: str) -> bool:
        try:
            return zlib.crc32((folder / replay_path(job)).read_bytes()) == self._checksums[job]
        except OSError:
            return False

    def _read(self) -> Iterator[_Entry]:
        try:
            lines = self._journal.read_bytes().splitlines() if self._journal.exists() else []
        except OSError as error:
            raise GlowtownError(f"{self._journal}: cannot be read ({error.strerror}). Check its rights.") from None
        for line in lines:
            check, _, text = line.partition(b" ")
            if check == b"%08x" % zlib.crc32(text):
                with contextlib.suppress(ValueError, TypeError, KeyError):  # another version may have written it
                    values = json.loads(text)
                    result = Result(values["job"], [Run(**run) for run in values["runs"]], values["cpu_seconds"])
                    if _JOB.fullmatch(result.job):
                        yield _Entry(line, values["key"], result, values["replay"])
