"""Plays one job, and notes what happens where. This is all that a worker runs, on this machine or on another."""

import contextlib
import io
import math
import time
import traceback
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from glowtown.ai.interface import Place
from glowtown.core.errors import GlowtownError
from glowtown.drivers.bots.controller import BotController
from glowtown.drivers.replay.playback import Playback, Recording
from glowtown.drivers.replay.recorder import Recorder
from glowtown.hosts.game import start_game
from glowtown.playtest.bundle import Bundle
from glowtown.playtest.level_checks import LevelWatcher
from glowtown.playtest.run import Job, Outcome, Result, Run
from glowtown.runtime.runtime import Runtime
from glowtown.world.actions import IDLE
from glowtown.world.crowd import DYING
from glowtown.world.world import TICK_SECONDS, TICKS_PER_SECOND

_LONGEST_ERROR = 2000
_MOST_ERRORS = 20
_SHORTEST_RETRY_SECONDS = 10
_STEP_TICKS = 3
_STUCK_SECONDS = 3.0
_STUCK_METRES = 2.5
_TELEPORT_METRES = 20.0
_PRESSURE_METRES = 20.0
_MOST_KINDS = 12
_SAME_DEATH_METRES = 3.0


def play(bundle: Bundle, job: Job) -> Result:
    began = time.thread_time()
    recording = io.BytesIO(job.recording)
    with bundle.loaded(job.seed, job.level, job.bot) as runtime:
        runs = [_by_bot(runtime, bundle, job, recording)] if job.bot else list(_from_recording(runtime, job))
    return Result(job.name, runs, time.thread_time() - began, recording.getvalue())


def _by_bot(runtime: Runtime, bundle: Bundle, job: Job, recording: io.BytesIO) -> Run:
    run = Run(job.name, job.group, job.seed)
    notes = runtime.notes
    known = len(runtime.source.warnings)  # the command has given these already
    BotController(runtime, bundle.bots[job.bot][0])
    watcher = Watcher(runtime, run)
    with contextlib.closing(Recorder(runtime, replace(bundle.header, seed=job.seed), recording.write)), _catching(run):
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
    playback = Playback(runtime, Recording(job.recording, job.name))
    notes = runtime.notes
    attempt = 1
    has_walked = False
    while attempt == 1 or not playback.is_over:
        run = Run(job.name + f"-attempt-{attempt}" * (attempt > 1), job.group, job.seed)
        watcher = Watcher(runtime, run)
        levels = runtime.levels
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
            stayed_in_menus = has_walked and not walked and not run.errors
            has_walked = has_walked or walked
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
        notes.outcome = None
        notes.reason = ""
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


class Watcher:
    """Looks on at one run, and changes nothing in the game. Call `look` after each tick."""

    def __init__(self, runtime: Runtime, run: Run) -> None:
        self._runtime = runtime
        self._run = run
        self._first_step = runtime.steps
        self._tick = runtime.simulation.world.tick
        self._ticks = 0
        self._heat = defaultdict[str, defaultdict[str, Counter[tuple[int, int]]]](lambda: defaultdict(Counter))
        self._crowding: list[float | None] = []
        self._walls_before = runtime.simulation.city.walls_destroyed
        self._last_death: Place | None = None
        self._has_lost = False
        self._enter_level()

    def look(self) -> None:
        self._take_marks()
        if self._runtime.simulation.city is not self._city:
            self._leave_level()
            self._enter_level()
        if (tick := self._runtime.simulation.world.tick) == self._tick:
            return
        self._tick = tick
        self._ticks += 1
        if self._ticks % _STEP_TICKS == 1:
            self._follow_player()
        if self._ticks % TICKS_PER_SECOND == 1:
            self._measure()
            self._find_breaches()
            self._checks.check_goals()
        self._checks.follow_goals()

    def finish(self, outcome: Outcome, reason: str = "") -> Run:
        run = self._run
        self._take_marks()
        self._checks.finish(has_won=outcome == "won")
        self._leave_level()
        run.outcome = outcome
        run.reason = reason
        run.seconds = round(self._ticks * TICK_SECONDS, 2)
        run.ticks = self._runtime.steps - self._first_step
        run.state_hash = self._runtime.simulation.state_hash()
        run.stuck_seconds = round(run.stuck_seconds, 1)
        run.measures = {"pressure": self._crowding} | run.measures
        run.heat = {
            level: {kind: [[*cell, count] for cell, count in sorted(cells.items())] for kind, cells in kinds.items()}
            for level, kinds in self._heat.items()
        }
        return run

    def _enter_level(self) -> None:
        self._city = self._runtime.simulation.city
        self._level = self._runtime.level_name
        self._standing = self._city.collision > 0
        self._destroyed = self._city.walls_destroyed
        self._checks = LevelWatcher(self._runtime, self._first_step)
        self._last = self._anchor = self._here
        self._held_up = 0.0

    def _leave_level(self) -> None:
        self._find_breaches()
        self._run.walls_destroyed += self._city.walls_destroyed - self._walls_before
        self._walls_before = 0
        self._checks.add_to(self._run)

    @property
    def _here(self) -> Place:
        x, _, z = self._runtime.simulation.world.players.position[0].tolist()
        return x, z

    def _take_marks(self) -> None:
        """A loss counts as a death, unless the game has marked one in the same tick or at the same place."""
        notes = self._runtime.notes
        deaths = [(x, z) for kind, x, z in notes.marks if kind == "death"]
        self._last_death = deaths[-1] if deaths else self._last_death
        for kind, x, z in notes.marks:
            self._mark(kind, (x, z))
        notes.marks.clear()
        if notes.outcome == "lost" and not self._has_lost:
            self._has_lost = True
            is_marked = deaths or (self._last_death and math.dist(self._last_death, notes.place) < _SAME_DEATH_METRES)
            if not is_marked and (self._checks.has_begun or self._runtime.simulation.world.players.enabled[0]):
                self._mark("death", notes.place)

    def _mark(self, kind: str, place: Place) -> None:
        kinds = self._heat[self._level]
        has_room = kind in kinds or kind in ("death", "breach", "stuck") or len(kinds) < _MOST_KINDS
        if (cell := self._city.cell_under(*place)) and has_room:
            kinds[kind][cell[::-1]] += 1

    def _follow_player(self) -> None:
        players = self._runtime.simulation.world.players
        here = self._here
        if not players.enabled[0]:
            return
        moved = math.dist(self._last, here)
        self._last = here
        if not self._checks.has_begun or moved > _TELEPORT_METRES:
            self._checks.check_start()
        if cell := self._city.cell_under(*here):
            self._heat[self._level]["route"][cell[::-1]] = 1
        if math.dist(self._anchor, here) > _STUCK_METRES:
            self._anchor = here
            self._held_up = 0.0
        seconds = _STEP_TICKS * TICK_SECONDS
        push = min(math.hypot(*self._runtime.input.actions.move), 1.0)
        if push > 0.3 and moved < players.speed.item(0) * push * seconds / 4:
            before = self._held_up
            self._held_up += seconds
            if before < _STUCK_SECONDS <= self._held_up:
                self._mark("stuck", here)
                self._run.stuck_seconds += before
            self._run.stuck_seconds += seconds * (self._held_up >= _STUCK_SECONDS)

    def _measure(self) -> None:
        agents = self._runtime.simulation.horde.agents
        x, z = self._here
        near = (agents.position[0] - x) ** 2 + (agents.position[1] - z) ** 2 <= _PRESSURE_METRES**2
        for name, value in self._runtime.notes.measures.items():
            self._run.measures.setdefault(name, [None] * len(self._crowding)).append(float(f"{value:.5g}"))
        self._crowding.append(int(np.count_nonzero(near & (agents.state != DYING))))

    def _find_breaches(self) -> None:
        if self._destroyed != self._city.walls_destroyed:
            standing = self._city.collision > 0
            metres = self._city.level.cell_metres
            for y, x in np.argwhere(self._standing & ~standing).tolist():
                self._mark("breach", ((x + 0.5) * metres, (y + 0.5) * metres))
            self._standing = standing
            self._destroyed = self._city.walls_destroyed
