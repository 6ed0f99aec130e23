"""Shares a host's events between the interface and the game, going by what the interface last showed."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from glowtown.core.buttons import KEYS, MOUSE_BUTTONS, KeyboardLayout
from glowtown.hosts.events import Button, Clipboard, Event, FocusLost, Pointer, Stick, Touch, TouchAction, Typed, Wheel
from glowtown.hosts.touch import TouchControls
from glowtown.ui.backend import UiOutput

_MODIFIERS = frozenset(name for name in KEYS if name.startswith(("Shift", "Control", "Alt", "Meta")))
_MENU = frozenset(
    {"Enter", "NumpadEnter", "Space", "Tab", "PadSouth"}
    | {f"{device}{way}" for device in ("Arrow", "Pad") for way in ("Up", "Down", "Left", "Right")}
)
_POPUP = _MENU | {"Escape", "PadEast"}
_TEXT = _POPUP | (set(KEYS) - {f"F{number}" for number in range(1, 13)})
_TAKEN = {"none": frozenset(), "menu": _MENU, "popup": _POPUP, "text": _TEXT}
_STICK_PRESS = 0.5
_THUMB_SLACK = 1.25
"""A touch button reaches this many times its radius, since a near miss would fire."""


class UiRouter:
    def __init__(self) -> None:
        self.shown = UiOutput()
        self.size = (1.0, 1.0)
        """What is on the screen, and the screen's size in the interface's units."""
        self._queue: list[tuple[Any, ...]] = []
        self.keyboard = KeyboardLayout()
        self._held: dict[str, str] = {}
        """The buttons whose presses the interface was given, with the name that each was given under."""
        self._pointer = (-1.0, -1.0)
        self.touch_controls = TouchControls()
        self._on_buttons: dict[int, str] = {}
        """The action that each finger on a touch button holds."""
        self._finger: int | None = None
        self._stick_button: str | None = None

    def take_queue(self) -> list[tuple[Any, ...]]:
        queue = self._queue
        self._queue = []
        return queue

    def route(self, events: Iterable[Event]) -> Iterator[Event]:
        """Yields those that the game should see."""
        for event in events:
            match event:
                case Button(name, down):
                    if not self._takes_button(name, down):
                        yield event
                case Pointer(x, y):
                    self._pointer = (x + 1) / 2 * self.size[0], (1 - y) / 2 * self.size[1]
                    self._queue.append(("pointer", *self._pointer))
                    yield event
                case Wheel(notches) if self._covers(*self._pointer):
                    self._queue.append(("wheel", notches))
                case Stick("move", x, y):
                    yield Stick("move", 0, 0) if self._takes_stick(x, y) else event
                case Touch():
                    yield from self._touch(event)
                case Typed(text):
                    self._queue.append(("text", text))
                case Clipboard(text):
                    self._queue.append(("clipboard", text))
                case FocusLost():
                    self._held.clear()
                    self._queue.append(("focus_lost",))
                    yield event
                case _:
                    yield event

    def _covers(self, x: float, y: float) -> bool:
        return any(left <= x < right and top <= y < bottom for left, top, right, bottom in self.shown.areas)

    def _touch_button_at(self, x: float, y: float) -> str | None:
        radii_away = [
            (math.hypot(2 * x - left - right, 2 * y - top - bottom) / max(right - left, 1), action)
            for action, (left, top, right, bottom) in self.shown.touch_buttons
        ]
        return min(radii_away)[1] if radii_away and min(radii_away)[0] <= _THUMB_SLACK else None

    def _takes_button(self, name: str, down: bool) -> bool:
        """A release is never taken, since the game may have seen the press."""
        if not down:
            if name in self._held:
                self._queue.append(("button", self._held.pop(name), False))
            return False
        mouse = name in MOUSE_BUTTONS
        taken = self._covers(*self._pointer) if mouse else name in _TAKEN[self.shown.keys]
        # A click elsewhere ends typing, so the interface hears of those too.
        if taken or mouse or name in _MODIFIERS:
            self._held[name] = self.keyboard.as_us_key(name)
            self._queue.append(("button", self._held[name], True))
        return taken

    def _takes_stick(self, x: float, y: float) -> bool:
        """In a menu, the stick is a D-pad."""
        taken = self.shown.keys != "none"
        button = None
        if taken and max(abs(x), abs(y)) > _STICK_PRESS:
            button = ("PadLeft", "PadRight")[x > 0] if abs(x) > abs(y) else ("PadDown", "PadUp")[y > 0]
        if button != self._stick_button:
            self._queue += [("button", name, name == button) for name in (self._stick_button, button) if name]
            self._stick_button = button
        return taken

    def _touch(self, touch: Touch) -> Iterator[Event]:
        x, y = (at / max(side, 1) * units for at, side, units in zip(touch.at, touch.screen, self.size, strict=True))
        press = ("button", "MouseLeft", True)
        release = ("button", "MouseLeft", False)
        if touch.phase == "start" and self._covers(x, y):
            if self._finger is None:
                self._finger = touch.finger
                self._queue += [("finger", x, y), press]
        elif touch.phase == "start" and (action := self._touch_button_at(x, y)) is not None:
            self._on_buttons[touch.finger] = action
            yield TouchAction(action, True)
        elif touch.finger in self._on_buttons:
            if touch.phase != "move" and (left := self._on_buttons.pop(touch.finger)) not in self._on_buttons.values():
                yield TouchAction(left, False)
        elif touch.finger != self._finger:
            if touch.phase == "start" and self._finger is None and self.shown.keys == "text":
                self._queue += [("finger", x, y), press, release]
            yield from self.touch_controls.interpret(touch)
        elif touch.phase == "move":
            self._queue.append(("finger", x, y))
        else:
            self._finger = None
            self._queue += [release, ("pointer_gone",)] if touch.phase == "end" else [("pointer_gone",), release]
