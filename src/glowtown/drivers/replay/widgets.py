"""A replay's interface. Scripts get the recorded answers; what they show is copied to a `Ui` that can't steer them."""

from collections.abc import Callable
from typing import Any

from glowtown.drivers.coop.ui_sync import Answers, UiPlayer, UiRecorder
from glowtown.runtime.runtime import Runtime
from glowtown.runtime.ui_frames import UiFrames
from glowtown.ui.backend import Widget


class RecordedWidgets(UiRecorder):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime.ui)
        runtime.shown_ui = UiFrames(runtime.backends.ui, runtime.files, runtime.warn)
        self._copier = UiPlayer(runtime.shown_ui)
        self._latest: list[Any] = []
        self._screen = Answers()
        self._recorded: dict[int, Any] = {}
        self._count = 0

    def resize(self, width: float, height: float) -> None:
        self._screen.size = width, height

    def run_frame(self, recorded: dict[int, Any], hooks: Callable[[], None]) -> None:
        self._recorded = recorded
        self._count = 0
        self._latest = self.run(self._screen, hooks)

    def show(self) -> None:
        self._copier.read(self._latest)
        self._copier.run()

    def widget(self, widget: Widget) -> Any:
        answer = self._recorded.get(self._count, widget.value)
        self._count += 1
        return tuple(answer) if isinstance(answer, list) else answer
