"""What F3 shows: where the time of the last half second's frames went."""

from typing import get_args

from glowtown.core.stopwatch import Module, Stopwatch
from glowtown.render.overlay import Entry, Figure

_REPORT_SECONDS = 0.5


class Profiler:
    def __init__(self, stopwatch: Stopwatch) -> None:
        self._stopwatch = stopwatch
        self.is_on = False
        self._frames: list[dict[Module, float]] = []
        self._seconds = 0.0
        self._times: tuple[Figure, ...] = ()
        self._counts: tuple[Figure, ...] = ()

    @property
    def figures(self) -> tuple[Figure, ...]:
        return (*self._times, *self._counts) if self.is_on else ()

    def toggle(self) -> None:
        self.is_on = not self.is_on
        self._frames = []
        self._seconds = 0.0
        self._times = ()
        if self.is_on:
            self._stopwatch.start("Input")
        else:
            self._stopwatch.stop()

    def end_frame(self, counts: tuple[Entry, ...]) -> None:
        """The first frame is reported at once. Figures that changed in every one could not be read."""
        self._frames.append(frame := self._stopwatch.take_seconds())
        self._seconds += sum(frame.values())
        if self._seconds >= _REPORT_SECONDS or not self._times:
            self._times = self._report()
            self._counts = tuple(Figure(*count) for count in counts)
            self._frames = []
            self._seconds = 0.0

    def _report(self) -> tuple[Figure, ...]:
        frames = self._frames
        whole = max(self._seconds, 1e-9)
        spent = {module: sum(frame.get(module, 0) for frame in frames) for module in get_args(Module)}
        return (
            Figure("Frame", _in_ms(whole / len(frames))),
            Figure("Slowest", _in_ms(max(sum(frame.values()) for frame in frames))),
            *(Figure(module, _in_ms(seconds / len(frames)), seconds / whole) for module, seconds in spent.items()),
        )


def _in_ms(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms"
