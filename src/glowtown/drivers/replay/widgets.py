"""A replay's interface. Scripts get the recorded answers; what they show is copied to a `Ui` that can't steer them."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from glowtown.api.ui import Ui
from glowtown.drivers.coop.ui_sync import Answers, Recorder, Replayer
from glowtown.runtime.runtime import Runtime
from glowtown.ui.backend import Widget


class RecordedWidgets(Recorder):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime.ui)
        self._runtime, self._shown_ui = runtime, Ui(runtime.backends.ui, runtime.files, runtime.warn)
        self._copier, self._latest = Replayer(self._shown_ui), list[Any]()
        self._screen = Answers()
        self._recorded: dict[int, Any] = {}
        self._count = 0
        runtime.ui = self._shown_ui

    @contextlib.contextmanager
    def for_scripts(self) -> Iterator[None]:
        """Outside this, a host that asks for the game's `Ui` gets the copy."""
        self._runtime.ui = self._ui
        try:
            yield
        finally:
            self._runtime.ui = self._shown_ui

    def resize(self, width: float, height: float) -> None:
        self._screen.size = width, height

    def run_frame(self, recorded: dict[int, Any], hooks: Callable[[], None]) -> None:
        self._recorded, self._count = recorded, 0
        self._latest = self.run(self._screen, hooks)

    def show(self) -> None:
        self._copier.read(self._latest)
        self._copier.run()

    def widget(self, widget: Widget) -> Any:
        answer = self._recorded.get(self._count, widget.value)
        self._count += 1
        return tuple(answer) if isinstance(answer, list) else answer
