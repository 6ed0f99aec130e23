"""A whole play test: plays whichever jobs have no result yet, and sees that each odd run has its replay."""

import contextlib
from collections.abc import Callable, Sequence

from glowtown.playtest.bundle import Bundle
from glowtown.playtest.folder import Folder, replay_path
from glowtown.playtest.oddness import odd_runs, plain_faults
from glowtown.playtest.planning import keys_of
from glowtown.playtest.pools import Results
from glowtown.playtest.run import Job, Result

_SPARE_REPLAY_BYTES = 256 << 20
"""Which runs are odd is known only at the end. Past this much, those that turn out to be are played again."""


class PlayTest:
    def __init__(self, bundle: Bundle, jobs: Sequence[Job], folder: Folder) -> None:
        self._jobs = jobs
        self._folder = folder
        self._results = folder.resume(keys_of(bundle, jobs))
        self.resumed = len(self._results)

    def finish(self, pool: Callable[[Sequence[Job]], Results], progress: Callable[[int, int], None]) -> list[Result]:
        """`progress` is told how many are done, and of how many."""
        folder, results, room = self._folder, self._results, _SPARE_REPLAY_BYTES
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
            folder.draft(replay_path(result.job), result.replay)

        def keep_result(result: Result) -> None:
            nonlocal room
            if any(map(plain_faults, result.runs)) or (room := room - len(result.replay)) >= 0:
                keep_replay(result)
            folder.note(result)
            results[result.job] = result

        play([job for job in self._jobs if job.name not in results], keep_result)
        in_order = [results[job.name] for job in self._jobs]
        odd = odd_runs([run for result in in_order for run in result.runs])
        wanted = {result.job for result in in_order if any(run.name in odd for run in result.runs)}
        missing = [job for job in self._jobs if job.name in wanted and not folder.has_replay(job.name)]
        total += len(missing)
        play(missing, keep_replay)
        return in_order
