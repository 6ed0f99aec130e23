"""Plays one job. This is all that a worker runs, on this machine or on another."""

import contextlib
import io
import time
import traceback
from collections.abc import Iterator
from dataclasses import replace

from glowtown.api.game import start_game
from glowtown.core.errors import GlowtownError
from glowtown.drivers.bots.controller import BotController
from glowtown.drivers.replay.playback import Playback, Recording
from glowtown.drivers.replay.recorder import Recorder
from glowtown.playtest.bundle import Bundle
from glowtown.playtest.run import Job, Outcome, Result, Run
from glowtown.playtest.watching import Watcher
from glowtown.runtime.runtime import Runtime
from glowtown.world.actions import IDLE

_LONGEST_ERROR, _MOST_ERRORS = 2000, 20
_SHORTEST_RETRY_SECONDS = 10


def play(bundle: Bundle, job: Job) -> Result:
    began, tape = time.thread_time(), io.BytesIO(job.recording)
    with bundle.loaded(job.seed, job.level, job.bot) as runtime:
        runs = [_by_bot(runtime, bundle, job, tape)] if job.bot else list(_from_recording(runtime, job))
    return Result(job.name, runs, time.thread_time() - began, tape.getvalue())


def _by_bot(runtime: Runtime, bundle: Bundle, job: Job, tape: io.BytesIO) -> Run:
    run, notes = Run(job.name, job.group, job.seed), runtime.notes
    known = len(runtime.source.warnings)  # the command has given these already
    BotController(runtime, bundle.bots[job.bot][0])
    watcher = Watcher(runtime, run)
    with contextlib.closing(Recorder(runtime, replace(bundle.header, seed=job.seed), tape.write)), _catching(run):
        start_game(runtime)
        runtime.raise_failures()
        while runtime.steps < job.ticks and not (notes.outcome or runtime.has_quit):
            runtime.tick_unseen([IDLE])
            watcher.look()
    watcher.look()
    run.warnings = sorted(runtime.source.warnings[known:])[:_MOST_ERRORS]
    if run.errors:
        return watcher.finish("error")
    if notes.outcome:
        return watcher.finish(notes.outcome, notes.reason)
    return watcher.finish("quit" if runtime.has_quit else "timeout", "the game was paused" * runtime.paused)


def _from_recording(runtime: Runtime, job: Job) -> Iterator[Run]:
    """After a win or a loss, the next level to be loaded begins another attempt."""
    playback, notes = Playback(runtime, Recording(job.recording, job.name)), runtime.notes
    attempt, has_walked = 1, False
    while attempt == 1 or not playback.is_over:
        run = Run(job.name + f"-attempt-{attempt}" * (attempt > 1), job.group, job.seed)
        watcher, levels = Watcher(runtime, run), runtime.levels
        with _catching(run) as failed:
            if attempt == 1:
                start_game(runtime)
            while not (playback.is_over or notes.outcome):
                levels = runtime.levels
                playback.tick_unseen()
                watcher.look()
        run.errors = [*run.errors, *(str(failure)[:_LONGEST_ERROR] for failure in runtime.take_failures())]
        del run.errors[_MOST_ERRORS:]
        outcome: Outcome = "error" if failed else notes.outcome or "quit"
        if playback.difference:
            yield watcher.finish("diverged", playback.difference.message.removeprefix(f"{job.name}: "))
        else:
            walked = any("route" in kinds for kinds in watcher.finish(outcome, notes.reason).heat.values())
            stayed_in_menus, has_walked = has_walked and not walked and not run.errors, has_walked or walked
            if attempt == 1 or notes.outcome or (run.seconds >= _SHORTEST_RETRY_SECONDS and not stayed_in_menus):
                yield run
        if failed:
            return
        attempt += 1
        with _catching(run) as failed:
            while not playback.is_over and runtime.levels == levels:
                playback.tick_unseen()
        if failed:
            return
        notes.outcome, notes.reason = None, ""
        notes.marks.clear()


@contextlib.contextmanager
def _catching(run: Run) -> Iterator[list[Exception]]:
    """A fault ends its own run, and no other."""
    failed = list[Exception]()
    try:
        yield failed
    except Exception as error:
        failed.append(error)
        place = traceback.extract_tb(error.__traceback__)[-1]
        own = f"Glowtown itself failed, in {place.name}: {type(error).__name__}: {error}"
        run.errors.append((str(error) if isinstance(error, GlowtownError) else own)[:_LONGEST_ERROR])
