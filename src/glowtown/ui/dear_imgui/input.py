"""Gives ImGui its input."""

from collections.abc import Iterable
from typing import Any

from glowtown.ui.dear_imgui.library import imgui

_MOUSE = {"MouseLeft": 0, "MouseRight": 1, "MouseMiddle": 2}
_WAYS = ("Up", "Down", "Left", "Right")
_NAMES = {
    **{f"Arrow{way}": f"{way.lower()}_arrow" for way in _WAYS},
    **{f"Pad{way}": f"gamepad_dpad_{way.lower()}" for way in _WAYS},
    **{f"Key{letter}": letter.lower() for letter in "ACVXYZ"},
    **{name: name.lower() for name in ("Enter", "Space", "Tab", "Escape", "Backspace", "Delete", "Home", "End")},
    "NumpadEnter": "keypad_enter",
    "PadSouth": "gamepad_face_down",
    "PadEast": "gamepad_face_right",
}
_KEYS = {name: getattr(imgui.Key, key) for name, key in _NAMES.items()}
_NOWHERE = -imgui.FLT_MAX, -imgui.FLT_MAX


class InputQueue:
    def __init__(self) -> None:
        self.by_finger = False
        self.by_keys = True
        """Whether the focus should show. It does at first, so that a gamepad has somewhere to start."""
        self.hovers_first = False
        """A tab ignores a press unless the pointer was over it a frame before."""
        self._modifiers: set[str] = set()
        self._ends_typing = False

    def feed(self, events: Iterable[tuple[Any, ...]]) -> None:
        io = imgui.get_io()
        for event in events:
            match event:
                case ("pointer" | "finger") as kind, x, y:
                    self.by_finger = kind == "finger"
                    io.add_mouse_source_event(self._source)
                    io.add_mouse_pos_event(x, y)
                case ("pointer_gone",):
                    io.add_mouse_pos_event(*_NOWHERE)
                case "button", name, down:
                    self._button(io, name, down)
                case "wheel", notches:
                    io.add_mouse_wheel_event(0, notches)
                case "text", text:
                    io.add_input_characters_utf8(_encodable(text))
                case "clipboard", text:
                    imgui.set_clipboard_text(_encodable(text))
                case ("end_typing",):
                    self._ends_typing = True
                case ("focus_lost",):
                    self._modifiers.clear()
                    io.clear_events_queue()
                    io.clear_input_keys()
                    io.clear_input_mouse()

    def end_frame(self) -> None:
        """ImGui takes queued input a little at a time, and the field must have had all of it."""
        if self._ends_typing and not len(imgui.get_current_context().input_events_queue):
            self._ends_typing = False
            imgui.internal.clear_active_id()

    @property
    def _source(self) -> Any:
        return imgui.MouseSource.touch_screen if self.by_finger else imgui.MouseSource.mouse

    def _button(self, io: Any, name: str, down: bool) -> None:
        if name in _MOUSE:
            self.by_keys &= not down
            if self.hovers_first:  # ImGui holds a finger's press back for a frame after a move
                io.add_mouse_source_event(imgui.MouseSource.touch_screen if down else self._source)
            io.add_mouse_button_event(_MOUSE[name], down)
        elif name in _KEYS:
            self.by_keys |= down and not io.want_text_input
            io.add_key_event(_KEYS[name], down)
        elif name.startswith(("Shift", "Control", "Alt", "Meta")):
            # ImGui waits a frame before a key changes again, so a quick Ctrl+V is seen with Ctrl still down.
            for key in _KEYS.values():
                io.add_key_event(key, False)
            (self._modifiers.add if down else self._modifiers.discard)(name)
            held = {each.removesuffix("Left").removesuffix("Right") for each in self._modifiers}
            io.add_key_event(imgui.Key.mod_shift, "Shift" in held)
            # Command serves as Control. Windows reports AltGr, which types characters, as Control and Alt.
            io.add_key_event(imgui.Key.mod_ctrl, bool(held & {"Control", "Meta"}) and "Alt" not in held)


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "")
