"""Spares the panels most frames while the user is busy in the view, and nothing that they show is changing."""

from dataclasses import replace

from glowtown.ui.backend import UiInput, UiOutput

_LONGEST_REST_SECONDS = 0.1
_FRAMES_TO_SETTLE = 8  # Dear ImGui takes queued presses one frame at a time, and layouts need a few more


class Pace:
    def __init__(self) -> None:
        self._seen: object = None
        self._owed_frames, self._rested = 0, 0.0
        self._pointer: list[tuple[object, ...]] = []
        """Where it went during the rest."""
        self._is_on_panels = False

    def due(self, given: UiInput, shown: UiOutput, state: object, is_busy: bool) -> UiInput | None:
        """The input for a frame that must be run, or None if the last one will do."""
        moves = [event for event in given.events if event[0] == "pointer"]
        if moves:
            _, x, y = moves[-1]
            self._is_on_panels = any(
                left <= x < right and top <= y < bottom for left, top, right, bottom in shown.areas
            )
        state = state, given.size, given.scale
        if (
            is_busy
            or self._is_on_panels
            or shown.keys != "none"
            or len(moves) < len(given.events)
            or state != self._seen
        ):
            self._seen, self._owed_frames = state, _FRAMES_TO_SETTLE
        self._owed_frames, self._rested = self._owed_frames - 1, self._rested + given.seconds
        if self._owed_frames < 0 and self._rested < _LONGEST_REST_SECONDS:
            self._pointer = moves[-1:] or self._pointer
            return None
        given = replace(given, seconds=self._rested, events=[*self._pointer, *given.events])
        self._pointer, self._rested = [], 0.0
        return given
