"""Writes a recording, while a window, a page or a program plays the game."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from glowtown.core.errors import GlowtownError
from glowtown.core.files import atomic_file
from glowtown.drivers.replay import file
from glowtown.drivers.replay.disk import NotedStorage
from glowtown.drivers.replay.file import Line
from glowtown.drivers.replay.header import Header, describe
from glowtown.drivers.replay.steps import action_values, actions_from, changes, quick_check
from glowtown.project.sources import Request
from glowtown.runtime.runtime import LocalDriver, Runtime
from glowtown.ui.backend import UiInput, Widget
from glowtown.world.actions import IDLE, Actions
from glowtown.world.world import TICKS_PER_SECOND

_TICKS_IN_A_PART = TICKS_PER_SECOND
_MOST_LINES_IN_A_PART = 1000
_TICKS_TO_A_HASH = 10 * TICKS_PER_SECOND


class Recorder(LocalDriver):
    """Make it before the game begins. `write` is given each whole part. It stops once it has passed `most_bytes`."""

    def __init__(
        self,
        runtime: Runtime,
        request: Request | Header,
        write: Callable[[bytes], object],
        most_bytes: int | None = None,
    ) -> None:
        super().__init__(runtime)
        self._write = write
        self._most_bytes = most_bytes
        self._may_stall = sys.platform != "emscripten"
        self._lines: list[Line] = []
        self._seats: list[dict[str, Any]] = []
        self._size = UiInput().size
        self._written = 0
        self._is_between_steps = False
        runtime.driver = self
        runtime.storage.backend = NotedStorage(runtime.storage.backend, self._note)
        self._send(file.first_part(asdict(request if isinstance(request, Header) else describe(runtime, request))))

    @property
    def is_recording(self) -> bool:
        return self._runtime.driver is self

    def begin(self) -> None:
        with self._step(line := ["begin", None]):
            super().begin()
            line[1] = self._runtime.simulation.state_hash() if self._may_stall else None
        self._flush()

    def tick(self, actions: Sequence[Actions]) -> None:
        runtime = self._runtime
        seats = [*map(action_values, actions)]
        before = self._seats + [action_values(IDLE)] * (len(seats) - len(self._seats))
        line: Line = ["tick", [changes(old, new) for old, new in zip(before, seats, strict=False)], None]
        played = [*map(actions_from, seats)]
        self._seats = seats
        with self._step(line):
            super().tick(played)  # as a replay will see them, whatever type their numbers had
            line[2] = quick_check(runtime)
        if self._may_stall and runtime.steps % _TICKS_TO_A_HASH == 0:
            self._note(["hash", runtime.simulation.state_hash()])
        if runtime.steps % _TICKS_IN_A_PART == 0:
            self._flush()

    def run_ui(self) -> None:
        """Answers go by their place among the frame's widgets, and only those that aren't what was passed in."""
        frames = self._runtime.ui
        answers = list[Any]()
        count = 0

        def note(widget: Widget, answer: Any) -> None:
            nonlocal count
            if widget.kind != "last_box":
                if answer is not None and answer != widget.value:
                    answers.append([count, answer])
                count += 1

        if frames.given.size != self._size:
            self._size = frames.given.size
            self._note(["size", *self._size])
        with frames.telling(note), self._step(["ui", answers]):
            super().run_ui()
        if len(self._lines) >= _MOST_LINES_IN_A_PART:
            self._flush()

    def reload_scripts(self) -> list[str]:
        for path in (paths := super().reload_scripts()):
            self._note(["reload", path])
            self._runtime.warn(f"{path} was reloaded while recording, so the replay may differ from here on.")
        return paths

    def note_run(self) -> None:
        """A program has called `run`. What follows must not be replayed until it has done so again."""
        self._note(["run"])

    def ending(self) -> bytes:
        """What would complete the file now. Recording can go on."""
        if not self.is_recording:
            return b""
        state = self._runtime.simulation.state_hash() if self._is_between_steps else None
        return file.pack([*self._lines, ["end", state]])

    def close(self) -> None:
        if self.is_recording:
            self._send(self.ending())
            self._runtime.driver = LocalDriver(self._runtime)

    @contextlib.contextmanager
    def _step(self, line: Line) -> Iterator[None]:
        """One that raises is kept too, with no check, so that the replay meets the same fault."""
        if button := self._runtime.input.newest_button:
            self._note(["button", button])
        self._is_between_steps = False
        try:
            yield
            self._is_between_steps = True
        finally:
            self._note(line)

    def _note(self, line: Line) -> None:
        if self.is_recording:
            self._lines.append(line)

    def _flush(self) -> None:
        lines = self._lines
        self._lines = []
        self._send(file.pack(lines))
        if self._most_bytes is not None and self._written > self._most_bytes:
            self.close()

    def _send(self, part: bytes) -> None:
        try:
            self._write(part)
            self._written += len(part)
        except OSError as error:
            self._runtime.driver = LocalDriver(self._runtime)
            self._runtime.warn(f"The recording stops here, since it cannot be written ({error.strerror}).")


@contextlib.contextmanager
def recording_to(path: Path, runtime: Runtime, request: Request) -> Iterator[Recorder]:
    """Begin the game inside this."""
    header = describe(runtime, request)
    with contextlib.suppress(GlowtownError), atomic_file(header.receipt):
        pass
    with file.create(path) as opened, contextlib.closing(Recorder(runtime, header, opened.write)) as recorder:
        yield recorder
