"""Turns what was asked for into jobs."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from glowtown.core.errors import GlowtownError
from glowtown.core.files import any_case
from glowtown.drivers.bots.finding import is_file
from glowtown.drivers.replay.playback import read_recording
from glowtown.playtest.bundle import Bundle, digest_of
from glowtown.playtest.run import PEOPLE, Job


def plan(bots: Sequence[str], seeds: range, level: str | None, ticks: int, recordings: Sequence[Path]) -> list[Job]:
    """Seed by seed, so that a test that is cut short has treated its bots alike."""
    groups, stems = {PEOPLE} if recordings else set[str](), set[str]()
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
        name, header = _unused(_plain(f"{PEOPLE}-{path.stem}"), stems), recording.header
        jobs.append(Job(name, "", PEOPLE, header.seed, header.level or None, recording=recording.data))
    return jobs


def keys_of(bundle: Bundle, jobs: Sequence[Job]) -> dict[str, str]:
    """For each, a hash of all that its result depends on."""
    game, bots = bundle.digest(), {name: (path, digest_of(files)) for name, (path, files) in bundle.bots.items()}
    return {
        job.name: digest_of(
            {ascii((game, bots.get(job.bot), job.group, job.seed, job.level, job.ticks)): job.recording}
        )
        for job in jobs
    }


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
