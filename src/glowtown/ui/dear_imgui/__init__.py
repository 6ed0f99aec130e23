"""The built-in back end: Dear ImGui, with our own theme and layout. It is imported on a script's first `ui` call."""

import warnings
from typing import Any

from glowtown.core.errors import GlowtownWarning
from glowtown.fonts.library import Fonts
from glowtown.ui.backend import UiInput, UiOutput, Widget
from glowtown.ui.dear_imgui.context import Context


class DearImGui:
    """ImGui's assertions arrive as RuntimeError, and leave it in no state to go on. It is then started afresh."""

    def __init__(self, fonts: Fonts) -> None:
        self._fonts = fonts
        self._context: Context | None = None
        self._layout: str | None = None
        """One to load. A fresh context is the only sure way to be rid of the old one."""

    def begin_frame(self, given: UiInput) -> None:
        if self._context is None or self._layout is not None:
            self._context = Context(self._layout or "", self._fonts)
            self._layout = None
        try:
            self._context.begin_frame(given)
        except RuntimeError as error:
            self._give_up(error)

    def widget(self, widget: Widget) -> Any:
        if widget.kind == "load_layout":
            self._layout = widget.options["layout"]
            return None
        try:
            return self._context.widget(widget) if self._context else widget.value
        except RuntimeError as error:
            if "Out of texture memory" not in str(error):
                self._give_up(error)
                return widget.value
            self._context = None
            raise ValueError("There is too much large text to draw. Use fewer sizes, or smaller ones.") from None

    def end_frame(self) -> UiOutput:
        try:
            return self._context.end_frame() if self._context else UiOutput()
        except RuntimeError as error:
            self._give_up(error)
            return UiOutput()

    def _give_up(self, error: RuntimeError) -> None:
        self._context = None
        warnings.warn(f"The interface was reset, because Dear ImGui failed: {error}", GlowtownWarning, stacklevel=1)
