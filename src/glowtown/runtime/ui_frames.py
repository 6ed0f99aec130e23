"""Stands between `Ui` and its back end: runs frames, names widgets, and sees that every scope is closed in order."""

import contextlib
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, NamedTuple

from glowtown.archive import Mount
from glowtown.core.buttons import KeyboardLayout
from glowtown.core.errors import GlowtownError
from glowtown.fonts.library import Fonts
from glowtown.runtime.hud_context import HudContext
from glowtown.ui.backend import Box, UiBackend, UiImage, UiInput, UiOutput, Widget
from glowtown.ui.images import Images
from glowtown.ui.minimap import MapPatch

MOST_UI_CALLS = 20_000
_MOST_WINDOWS = 200
_DEEPEST = 24
_WINDOWS = ("panel", "rollout", "menu_bar", "dock", "toolbar", "dialog")
_ALWAYS_ENDED = (*_WINDOWS, "rows")
_IN_A_MENU = ("menu", "menu_item", "separator")
_PARTS = {
    "menu_bar": ("menu", "menu_item"),
    "menu": _IN_A_MENU,
    "context_menu": _IN_A_MENU,
    "rows": ("row", "tile", "context_menu"),
}
_MORE_TEXT = {
    "text_field": "hint",
    "menu_item": "shortcut",
    "row": "detail",
    "tile": "detail",
    "dropdown": "choices",
    "list_box": "choices",
}
_DEFAULT_MENU = Widget("panel", "menu", options={"anchor": "centre", "x": 0.0, "y": 0.0, "width": None})
_NUMBERS = re.compile(r"-?\d[\d.,]*")


class _Scope(NamedTuple):
    kind: str
    id: str
    call: str
    """How a message names it."""
    title: str = ""


class UiFrames:
    def __init__(
        self, backend: UiBackend | bool, files: Mount, warn: Callable[[str], None], fonts: Fonts | None = None
    ) -> None:
        self._fonts = fonts or Fonts(files=files, warn=warn)
        self._left_out = backend is False
        self._checks_glyphs = backend is True
        self.backend = None if isinstance(backend, bool) else backend
        self.images = Images(files, warn)
        self._running = self.is_shown = False
        self._scopes: list[_Scope] = []
        self._uses: Counter[str] = Counter()
        self._widgets = self._windows = 0
        self.keyboard = KeyboardLayout()
        self.given = UiInput()
        self.output = UiOutput()
        """Those of the latest frame that was shown."""
        self._on_answer: Callable[[Widget, Any], None] | None = None
        self.buttons: list[str] = []
        """The labels of those that could be pressed in the latest frame."""
        self.click: str | None = None
        """The one that a bot presses in the next."""
        self._boxes: dict[str, Box] | None = None
        self.pace: Callable[[UiInput], UiInput | None] = lambda given: given
        """It sees each frame's input first, and returns None to skip the frame."""
        self.wrap_call: Callable[[str, Callable[..., Any]], Callable[..., Any]] | None = None
        """Set before a `Ui` is made, it is given each of that one's methods, and returns what scripts call instead."""
        self.hud_context: HudContext | None = None
        """For the next frame. Without one, markers, maps and touch buttons show nothing."""
        self.map_patches: dict[float, MapPatch] = {}
        """By their reach."""
        self.actions: Callable[[], Collection[str] | None] = lambda: None
        """Those that are bound, if this is a game's."""

    def show(self, given: UiInput, hooks: Callable[[], None]) -> UiOutput:
        """A frame on a screen. If `pace` skips it, the last one is shown again."""
        if due := self.pace(given):
            self.run(due, hooks)
        return self.output

    def widget_boxes(self) -> dict[str, Box]:
        """Where each widget was in the last frame, as "Panel/label". Noting them begins with the first call."""
        if self._boxes is None:
            self._boxes = {}
        return dict(self._boxes)

    def run(self, given: UiInput | None, hooks: Callable[[], None]) -> None:
        """Without input nothing is shown, and the back end is left alone."""
        if self._running:
            raise GlowtownError("A frame can't be run from inside on_ui. Move this call to another hook.")
        self.given = given or self.given
        self.is_shown = given is not None and not self._left_out
        self._uses.clear()
        self.buttons = []
        self._widgets = self._windows = 0
        if self.is_shown and self._boxes:
            self._boxes.clear()
        if self.is_shown and self.backend is not None:
            self.backend.begin_frame(self.given)
        self._running = True
        try:
            with self.script():
                hooks()
        finally:
            self._running = False
            self.click = None
            self.hud_context = None
            if self.is_shown and self.backend is not None:
                self.output = self.backend.end_frame()

    @contextlib.contextmanager
    def script(self) -> Iterator[None]:
        """Wraps one script's `on_ui`. It closes whatever was left open, and raises for that if nothing else failed."""
        try:
            yield
            if unclosed := self._innermost():
                raise ValueError(f"on_ui ended with {unclosed.call} still open. Call ui.end_{unclosed.kind}().")
        finally:
            while self._scopes:
                self._close()

    @contextlib.contextmanager
    def telling(self, on_answer: Callable[[Widget, Any], None]) -> Iterator[None]:
        """Meanwhile `on_answer` hears of each widget, and of what it returns."""
        self._on_answer = on_answer
        try:
            yield
        finally:
            self._on_answer = None

    @property
    def depth(self) -> int:
        """How many scopes a script has open. The menu that opens by itself doesn't count."""
        return sum(bool(scope.call) for scope in self._scopes)

    def close_to(self, depth: int) -> None:
        while self.depth > max(depth, 0):
            self.close(self._scopes[-1].kind)

    def image(self, kind: str, path: str) -> UiImage | None:
        self._admit(kind)
        return None if self._left_out else self.images.get(path)

    def paint(self, kind: str, label: str = "", value: Any = None, *, options: Mapping[str, Any]) -> None:
        """Part of the HUD, which belongs to no scope."""
        self._admit(kind)
        self._send(Widget(kind, f"hud {self._widgets}", label, value, options))

    def add(self, kind: str, label: str = "", value: Any = None, **options: Any) -> Any:
        result = self._send(Widget(kind, self._place(kind, label), label, value, options))
        if self._boxes is not None:
            self._note_box(self._boxes, label or options.get("hint", ""))
        return result

    def ask(self, kind: str, label: str = "", value: Any = None, **options: Any) -> Any:
        """For a call that takes up no room."""
        self._admit(kind)
        return self._send(Widget(kind, "", label, value, options))

    def about_last(self, kind: str, label: str = "", value: Any = None, **options: Any) -> Any:
        self.need_widget(kind)
        return self.ask(kind, label, value, **options)

    def need_widget(self, kind: str) -> None:
        if self._running and not self._scopes:
            raise ValueError(f"ui.{kind} is about the widget before it. Call it just after one, in the same panel.")

    def open(self, kind: str, label: str = "", value: Any = True, **options: Any) -> Any:
        """A window or a list is always opened. A tree or a menu is opened only if this returns True."""
        if len(self._scopes) >= _DEEPEST:
            raise ValueError(f"ui.{kind} is nested more than {_DEEPEST} deep. Is a ui.end_{kind}() missing?")
        name = self._place(kind, label)
        shown = self._send(Widget(kind, name, label, value, options))
        if self._boxes is not None and kind in ("dock", "menu", "tree"):
            self._note_box(self._boxes, label)
        if shown or kind in _ALWAYS_ENDED:
            call = f'ui.{kind}("{label[:40]}")' if label else f"ui.{kind}()"
            self._scopes.append(_Scope(kind, name, call, "Toolbar" if kind == "toolbar" else label))
        return shown

    def close(self, kind: str) -> None:
        self._admit(f"end_{kind}")
        inner = self._innermost()
        if inner and inner.kind == kind:
            self._close()
        elif inner and any(scope.kind == kind and scope.call for scope in self._scopes):
            raise ValueError(f"{inner.call} is still open. Call ui.end_{inner.kind}() before ui.end_{kind}().")
        else:
            when = "" if kind in _ALWAYS_ENDED else f" Call it only when ui.{kind} returned true."
            raise ValueError(f"ui.end_{kind}() has no ui.{kind} to end.{when}")

    def _admit(self, kind: str) -> None:
        if not self._running:
            raise GlowtownError(
                f"ui.{kind} works only inside on_ui(), which runs for every frame. Move the call there."
            )
        self._widgets += 1
        if self._widgets > MOST_UI_CALLS:
            raise ValueError(f"A frame can have at most {MOST_UI_CALLS:,} ui calls. Show a part at a time.")

    def _innermost(self) -> _Scope | None:
        """Of those that a script opened."""
        return self._scopes[-1] if self._scopes and self._scopes[-1].call else None

    def _place(self, kind: str, label: str) -> str:
        """Checks that a widget may stand here, and returns its id."""
        self._admit(kind)
        inner = self._innermost()
        allowed = _PARTS.get(inner.kind) if inner else None
        if inner and (kind in _WINDOWS or (allowed and kind not in allowed)):
            raise ValueError(f"ui.{kind} can't be inside {inner.call}. Call ui.end_{inner.kind}() first.")
        if kind in _PARTS["menu_bar"] and not allowed:
            raise ValueError(f"ui.{kind} must be inside a menu bar. Call ui.menu_bar() first.")
        if kind in _WINDOWS:
            self._windows += 1
            if self._windows > _MOST_WINDOWS:
                raise ValueError(f"A frame can have at most {_MOST_WINDOWS} panels and rollouts. Use the HUD calls.")
            if self._scopes:
                self._close()
        elif not self._scopes:
            self._send(_DEFAULT_MENU)
            self._scopes.append(_Scope("panel", _DEFAULT_MENU.id, ""))
        # A count in a label may change in the middle of a click. Sections differ by theirs, and stay open by name.
        steady = label[:80] if kind in ("tree", "collapse", "dock") else _NUMBERS.sub("", label[:80])
        name = f"{self._scopes[-1].id if self._scopes else ''}\t{kind} {steady}"
        self._uses[name] += 1
        return f"{name}\t{self._uses[name]}"

    def _note_box(self, boxes: dict[str, Box], label: str) -> None:
        if label and (box := self._send(Widget("last_box", ""))):
            boxes.setdefault("/".join([*(scope.title for scope in self._scopes if scope.title), label]), box)

    def _close(self) -> None:
        scope = self._scopes.pop()
        self._send(Widget(f"end_{scope.kind}", scope.id))

    def _send(self, widget: Widget) -> Any:
        answer = self._show(widget) if self.is_shown else widget.value
        if self._checks_glyphs:
            self._fonts.check(_text_of(widget, answer), widget.options.get("font", ""))
        if widget.kind == "button" and widget.options.get("enabled", True):
            self.buttons.append(widget.label)
            if widget.label == self.click:
                answer = True
                self.click = None
        if self._on_answer:
            self._on_answer(widget, answer)
        return answer

    def _show(self, widget: Widget) -> Any:
        if self.backend is None:
            from glowtown.ui.dear_imgui import DearImGui

            self.backend = DearImGui(self._fonts)
            self.backend.begin_frame(self.given)
        return self.backend.widget(widget)


def _text_of(widget: Widget, answer: Any) -> str:
    """All that it shows."""
    if widget.kind not in _MORE_TEXT:
        return widget.label
    more = widget.options[_MORE_TEXT[widget.kind]]
    return widget.label + "".join(more) + (answer if widget.kind == "text_field" else "")
