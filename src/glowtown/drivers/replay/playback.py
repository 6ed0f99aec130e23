"""Plays a recording. It takes the place of the game's input, so that any host can show it, or none."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glowtown.core import checks
from glowtown.core.errors import GlowtownError
from glowtown.drivers.coop.ui_sync import Answers, UiPlayer, UiRecorder
from glowtown.drivers.replay import file
from glowtown.drivers.replay.disk import RecordedStorage
from glowtown.drivers.replay.file import DamagedPartError, Line
from glowtown.drivers.replay.header import game_hash, read_header, this_build, this_platform
from glowtown.drivers.replay.steps import action_values, actions_from, quick_check
from glowtown.runtime.runtime import LocalDriver, Runtime
from glowtown.runtime.ui_frames import UiFrames
from glowtown.ui.backend import Widget
from glowtown.world.actions import IDLE, Actions

_MISREAD = (DamagedPartError, TypeError, ValueError, KeyError, OverflowError)


class Recording:
    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        self.data = data
        try:
            self.header = read_header(file.read(data, name)[0])
        except _MISREAD:
            raise GlowtownError(f"{name}: the start of this recording is damaged. Get another copy.") from None

    def lines(self) -> Iterator[Line]:
        return file.read(self.data, self.name)[1]

    def reloads(self) -> dict[str, int]:
        """Each script that was saved meanwhile, and the tick after which it first was."""
        found = dict[str, int]()
        ticks = 0
        with contextlib.suppress(DamagedPartError):
            for line in self.lines():
                ticks += line[0] == "tick"
                if line[0] == "reload":
                    found.setdefault(str(line[-1]), ticks)
        return found


def read_recording(path: Path) -> Recording:
    try:
        return Recording(path.read_bytes(), str(path))
    except OSError as error:
        raise GlowtownError(f"{path}: cannot be read ({error.strerror}). Give the name of a recording.") from None


@dataclass(frozen=True)
class Difference:
    tick: int
    """Counting from 1, and those that passed in a pause. 0 is before the first."""
    message: str


class _RecordedWidgets(UiRecorder):
    """Scripts get the recorded answers; what they show is copied to a `Ui` that can't steer them."""

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime.ui)
        runtime.shown_ui = UiFrames(runtime.backends.ui, runtime.files, runtime.warn, runtime.fonts)
        self._copier = UiPlayer(runtime.shown_ui)
        self.screen = Answers()
        self._recorded: dict[int, Any] = {}
        self._count = 0

    def run_frame(self, recorded: dict[int, Any], hooks: Callable[[], None]) -> None:
        self._recorded = recorded
        self._count = 0
        self.run(self.screen, hooks)

    def show(self) -> None:
        self._copier.read(self._calls)
        self._copier.run()

    def widget(self, widget: Widget) -> Any:
        answer = self._recorded.get(self._count, widget.value)
        self._count += 1
        return tuple(answer) if isinstance(answer, list) else answer


class Playback(LocalDriver):
    """Make it before the game begins. Then each `Runtime.tick`, whatever its actions, plays one recorded tick.

    The game quits at the end, or at the first difference. Whatever is odd about the recording is a warning.
    With `forgive_build`, one from another build plays on past a difference, or no recording would outlive its release.
    """

    is_replay = True

    def __init__(self, runtime: Runtime, recording: Recording, forgive_build: bool = False) -> None:
        super().__init__(runtime)
        self._name = recording.name
        self._lines = recording.lines()
        self._storage = RecordedStorage()
        self._widgets = _RecordedWidgets(runtime)
        self._seats: list[dict[str, Any]] = []
        self._button: str | None = None
        self._due: Callable[[], None] = lambda: None
        self._has_begun = False
        self._causes: list[str] = []
        self.difference: Difference | None = None
        self.is_over = self._plays_on = False
        runtime.driver = self
        runtime.storage.backend = self._storage

        header = recording.header
        if header.content not in ("", game_hash(runtime)):
            self._suspect(f'it is from another game, or another version of "{header.title[:80]}"')
        if header.build not in ("", build := this_build()):
            self._suspect(f"it is from another build of Glowtown ({header.build[:80]}, and this is {build})")
            self._plays_on = forgive_build
        # Said at once, since with the new script a replay may differ long before it gets there.
        for path, tick in recording.reloads().items():
            self._suspect(f"{path[:200]} was reloaded after tick {tick} while it was being made")
        if header.platform != this_platform():  # which often does no harm
            self._causes.append(f"it is from another platform ({header.platform[:80]})")

    def begin(self) -> None:
        self._play_to_the_next_tick()

    def tick(self, actions: Sequence[Actions] = ()) -> None:
        if not self.is_over:
            self._due()
            self._play_to_the_next_tick()

    def tick_unseen(self) -> None:
        """For a replay with no window. Scripts' errors wait in `Runtime.take_failures`."""
        self.tick()
        self._runtime.sound.update()

    def run_ui(self) -> None:
        self._widgets.show()

    def reload_scripts(self) -> list[str]:
        """A replay keeps to the scripts that it began with."""
        return []

    def _play_to_the_next_tick(self) -> None:
        while not self.is_over:
            try:
                line = next(self._lines, ["cut"])
                action = self._read(line)
            except _MISREAD:
                raise GlowtownError(
                    f"{self._name}: this recording is damaged after tick {self._runtime.steps}. Get another copy."
                ) from None
            if action and line[0] in ("tick", "run"):
                self._due = action
                return
            if action:
                action()
        self._runtime.has_quit = True

    def _read(self, line: Line) -> Callable[[], None] | None:
        """Whatever runs the game is returned, so that a fault there isn't taken for one in the file."""
        match line:
            case ["tick", list(changed), int() | None as check]:
                before = self._seats + [action_values(IDLE)] * (len(changed) - len(self._seats))
                self._seats = [old | new for old, new in zip(before, changed, strict=False)]
                return functools.partial(self._tick, [*map(actions_from, self._seats)], check)
            case ["ui", list(answers)]:
                frame = functools.partial(self._widgets.run_frame, dict(answers), super().run_ui)
                return functools.partial(self._step, frame)
            case ["begin", str() | None as state]:
                return functools.partial(self._start, state)
            case ["size", width, height]:
                self._widgets.screen.size = checks.number(width, "width", 0), checks.number(height, "height", 0)
            case ["button", str(name)]:
                self._button = name
            case ["disk", str(call), str(key), answer, str(error)]:
                self._storage.expect(call, key, answer, error)
            case ["run"]:
                return lambda: None
            case ["reload", str()]:
                pass
            case ["hash" | "end" as kind, str() | None as state]:
                self._compare_hash(state)
                self.is_over |= kind == "end"
            case ["cut"]:
                self.is_over = True
                self._runtime.warn(f"{self._name}: it was cut off, and plays up to tick {self._runtime.steps}.")
            case _:
                raise DamagedPartError
        return None

    def _start(self, state: str | None) -> None:
        if not self._has_begun:
            self._has_begun = True
            self._step(super().begin)
        self._compare_hash(state)

    def _tick(self, actions: list[Actions], check: int | None) -> None:
        self._step(functools.partial(super().tick, actions))
        if not self.difference and check not in (None, quick_check(self._runtime)):
            self._differ()

    def _step(self, run: Callable[[], None]) -> None:
        self._runtime.input.newest_button = self._button
        self._button = None
        run()
        self._storage.forget()

    def _compare_hash(self, state: str | None) -> None:
        if not self.difference and state is not None and state != self._runtime.simulation.state_hash():
            self._differ()

    def _suspect(self, cause: str) -> None:
        self._causes.append(cause)
        self._runtime.warn(f"{self._name}: {cause}, so it may play differently.")

    def _differ(self) -> None:
        tick = self._runtime.steps
        why = ", and ".join(self._causes) or "it was edited, or a script depends on something that isn't recorded"
        message = f"{self._name}: the replay first differs from the recording at tick {tick}. Perhaps because {why}."
        self.difference = Difference(tick, message)
        self.is_over = not self._plays_on
