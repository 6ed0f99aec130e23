"""The game's `on_ui` runs on the server, once for each player. Its calls are made again at their screen.

They go through the client's own `Ui`, whose checks keep a bad server from harming its back end.
"""

import contextlib
import zlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from glowtown.api.ui import Ui, ui_calls
from glowtown.api.ui_checks import words
from glowtown.core import checks
from glowtown.core.errors import GlowtownError
from glowtown.net.wire import typed
from glowtown.runtime.ui_frames import MOST_UI_CALLS, UiFrames
from glowtown.ui.backend import UiInput, UiOutput, Widget

# What these answer lasts until it changes. Any other answer is used once.
_LASTING = ("collapse", "tree", "menu", "context_menu", "rollout", "dock", "rows", "is_editing")
_UNSENT = ("save_layout", "free_area", "last_box")
_MOST_ANSWERS = 200
_MOST_SENT = 2
_MOST_ROWS = 500
_MOST_LETTERS = 1000
_LARGEST_SCREEN = 100_000


class _Keys:
    """Short names for widgets, on which both ends agree. A question about a widget goes by that widget's."""

    def __init__(self) -> None:
        self._last = ""

    def of(self, widget: Widget) -> str:
        self._last = widget.id or self._last
        name = f"{self._last} {widget.kind} {'' if widget.id else widget.label}"
        return str(zlib.crc32(name.encode(errors="replace")))


class Answers:
    """What one player has done to their widgets."""

    def __init__(self) -> None:
        self.size = UiInput().size
        self.lasting: dict[str, Any] = {}
        self.once: dict[str, Any] = {}

    def take(self, said: dict[str, Any]) -> None:
        width, height = (checks.number(side, "size", 1, _LARGEST_SCREEN) for side in said["size"])
        self.size, self.lasting = (width, height), typed(said["lasting"], dict)
        self.once |= typed(said["once"], dict)
        if len(self.once) > _MOST_ANSWERS or len(self.lasting) > _MOST_ANSWERS:
            raise ValueError("it answers too many widgets")


class UiRecorder:
    """Stands in for the back end of a server's `Ui`, and notes each call that a script makes."""

    def __init__(self, frames: UiFrames) -> None:
        """Make it before the game begins."""
        self._frames = frames
        self._answers = Answers()
        self._keys = _Keys()
        self._calls: list[Any] = []
        frames.backend = self
        frames.wrap_call = self._noting

    def run(self, answers: Answers, hooks: Callable[[], None]) -> list[Any]:
        self._answers = answers
        self._calls = []
        self._frames.show(UiInput(size=answers.size), hooks)
        answers.once = {}
        self._answers = Answers()
        return self._calls

    def begin_frame(self, given: UiInput) -> None:
        self._keys = _Keys()

    def widget(self, widget: Widget) -> Any:
        answers = self._answers.lasting if widget.kind in _LASTING else self._answers.once
        if (key := self._keys.of(widget)) in answers and widget.options.get("enabled", True):
            # The widget may have changed while the answer was on its way.
            with contextlib.suppress(TypeError, ValueError):
                return _fitted(widget, answers[key])
        return widget.value

    def end_frame(self) -> UiOutput:
        return UiOutput()

    def _noting(self, name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*given: Any, **named: Any) -> Any:
            given = tuple(map(_plain, given))
            named = {key: _plain(value) for key, value in named.items()}
            depth = self._frames.depth
            result = method(*given, **named)
            self._calls.append((name, depth, given, named))
            return result

        return call


class UiPlayer:
    def __init__(self, frames: UiFrames) -> None:
        self._frames = frames
        self._ui = Ui(frames)
        self._allowed = ui_calls()
        self.calls: list[tuple[str, int, list[Any], dict[str, Any]]] = []
        self._now = Answers()
        self._told = dict[str, Any]()

    def read(self, calls: Any) -> None:
        if len(calls) > MOST_UI_CALLS or not self._allowed.issuperset(call[0] for call in calls):
            raise ValueError("it makes unknown ui calls, or too many")
        self.calls = [(name, typed(depth, int), given, named) for name, depth, given, named in calls]

    def run(self) -> None:
        """A branch opens or closes here before the server knows, so the two may differ on what is inside it."""
        frames = self._frames
        keys = _Keys()
        if frames.is_shown:
            self._now.lasting = {}

        def note(widget: Widget, answer: Any) -> None:
            answers = self._now.lasting if widget.kind in _LASTING else self._now.once
            key = keys.of(widget)
            if answer not in (None, widget.value) and widget.kind not in _UNSENT and len(answers) < _MOST_ANSWERS:
                answers[key] = answer[:_MOST_LETTERS] if isinstance(answer, str) else answer

        try:
            with frames.telling(note), frames.script():
                for name, depth, given, named in [*self.calls, ("", 0, [], {})]:
                    frames.close_to(depth)
                    if name and frames.depth == depth:
                        getattr(self._ui, name)(*given, **named)
        except GlowtownError as error:
            raise ValueError(str(error)) from None

    def take_answers(self) -> dict[str, Any] | None:
        """Only if there is news."""
        once = {key: self._now.once.pop(key) for key in list(self._now.once)[:_MOST_SENT]}
        size = [min(max(side, 1), _LARGEST_SCREEN) for side in self._frames.given.size]
        state = {"size": size, "lasting": self._now.lasting}
        if not once and state == self._told:
            return None
        self._told = state
        return state | {"once": once}


def _plain(value: Any) -> Any:
    if value is None or type(value) in (str, bool, int, float):
        return value
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if hasattr(value, "tolist"):
        return value.tolist()
    return value if isinstance(value, str) or not isinstance(value, Iterable) else tuple(map(_plain, value))


def _fitted(widget: Widget, answer: Any) -> Any:
    """Only what a real back end could have answered."""
    if "choices" in widget.options:
        return checks.whole(answer, "choice", 0, len(widget.options["choices"]) - 1)
    if widget.kind == "rows":
        first, last = (checks.whole(each, "row", 0) for each in answer)
        return max(first, 1), min(last, first + _MOST_ROWS, widget.options["count"])
    if widget.kind == "colour_picker":
        red, green, blue, opacity = (checks.number(part, "colour", 0, 1) for part in answer)
        return red, green, blue, opacity
    return _like("" if widget.kind.startswith("dropped") else widget.value, answer)


def _like(model: Any, answer: Any) -> Any:
    if isinstance(model, tuple):
        return tuple(_like(*pair) for pair in zip(model, answer, strict=True))
    if isinstance(model, str):
        return words(typed(answer, str))
    return typed(answer, bool) if isinstance(model, bool) else checks.number(answer, "number")
