"""A whole play test: plans its jobs, plays those that have no result yet, and sees that each odd run has its replay."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath

from glowtown.core.errors import GlowtownError
from glowtown.core.files import any_case
from glowtown.drivers.bots.finding import is_file
from glowtown.drivers.replay.playback import read_recording
from glowtown.playtest.bundle import Bundle, digest_of
from glowtown.playtest.folder import Folder, replay_path
from glowtown.playtest.pools import Results
from glowtown.playtest.report import odd_runs, plain_faults
from glowtown.playtest.run import PEOPLE, Job, Result

_SPARE_REPLAY_BYTES = 256 << 20
"""Which runs are odd is known only at the end. Past this much, those that turn out to be are played again."""


class PlayTest:
    def __init__(self, bundle: Bundle, jobs: Sequence[Job], folder: Folder) -> None:
        self._jobs = jobs
        self._folder = folder
        self._results = folder.resume(_keys_of(bundle, jobs))
        self.resumed = len(self._results)

    def finish(self, pool: Callable[[Sequence[Job]], Results], progress: Callable[[int, int], None]) -> list[Result]:
        """`progress` is told how many are done, and of how many."""
        room = _SPARE_REPLAY_BYTES
        total = len(self._jobs)

        def play(jobs: Sequence[Job], keep: Callable[[Result], None]) -> None:
            if jobs:
                progress(total - len(jobs), total)
                with contextlib.closing(pool(jobs)) as finished:
                    for done, result in enumerate(finished, total - len(jobs) + 1):
                        keep(result)
                        result.replay = b""
                        progress(done, total)

        def keep_replay(result: Result) -> None:
            self._folder.draft(replay_path(result.job), result.replay)

        def keep_result(result: Result) -> None:
            nonlocal room
            if any(map(plain_faults, result.runs)) or (room := room - len(result.replay)) >= 0:
                keep_replay(result)
            self._folder.note(result)
            self._results[result.job] = result

        play([job for job in self._jobs if job.name not in self._results], keep_result)
        in_order = [self._results[job.name] for job in self._jobs]
        odd = odd_runs([run for result in in_order for run in result.runs])
        wanted = {result.job for result in in_order if any(run.name in odd for run in result.runs)}
        missing = [job for job in self._jobs if job.name in wanted and not self._folder.has_replay(job.name)]
        total += len(missing)
        play(missing, keep_replay)
        return in_order


# Turns what was asked for into jobs.


def plan(bots: Sequence[str], seeds: range, level: str | None, ticks: int, recordings: Sequence[Path]) -> list[Job]:
    """Seed by seed, so that a test that is cut short has treated its bots alike."""
    groups = {PEOPLE} if recordings else set[str]()
    stems = set[str]()
    names = {}
    for bot in bots:
        group = _unused(PurePosixPath(bot.replace("\\", "/")).stem if is_file(bot) else bot, groups)
        names[bot] = group, _unused(_plain(group), stems)
    jobs = [
        Job(f"{stem}-seed-{seed}", bot, group, seed, level, ticks)
        for seed in seeds
        for bot, (group, stem) in names.items()
    ]
    stems = {job.name for job in jobs}
    for path in recordings:
        recording = read_recording(path)
        name = _unused(_plain(f"{PEOPLE}-{path.stem}"), stems)
        header = recording.header
        jobs.append(Job(name, "", PEOPLE, header.seed, header.level or None, recording=recording.data))
    return jobs


def _keys_of(bundle: Bundle, jobs: Sequence[Job]) -> dict[str, str]:
    """For each, a hash of all that its result depends on."""
    game = bundle.digest()
    bots = {name: (path, digest_of(files)) for name, (path, files) in bundle.bots.items()}
    settings = {job.name: ascii((game, bots.get(job.bot), job.group, job.seed, job.level, job.ticks)) for job in jobs}
    return {job.name: digest_of({settings[job.name]: job.recording}) for job in jobs}


def recording_files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        if not (files := sorted(path.glob(any_case("*.replay"))) if path.is_dir() else [path]):
            raise GlowtownError(
                f"{path}: there is no .replay file here. Make one with: glowtown play GAME --record FILE"
            )
        yield from files


def _plain(name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9_]+", name.lower()))[:60] or "bot"


def _unused(name: str, taken: set[str]) -> str:
    choices = (name + f"-{count}" * (count > 1) for count in range(1, len(taken) + 2))
    taken.add(chosen := next(choice for choice in choices if choice not in taken))
    return chosen
