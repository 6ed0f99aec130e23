"""The name of every button that a host can report. Keys go by their place on a US keyboard, as browsers name them."""

import string
from collections.abc import Mapping
from dataclasses import dataclass, field

KEYS = (
    *(f"Key{letter}" for letter in string.ascii_uppercase),
    *(f"Digit{digit}" for digit in string.digits),
    *(f"F{number}" for number in range(1, 13)),
    *(f"Arrow{way}" for way in ("Up", "Down", "Left", "Right")),
    *(f"{key}{side}" for key in ("Shift", "Control", "Alt", "Meta") for side in ("Left", "Right")),
    "Space", "Escape", "Enter", "Tab", "Backspace", "Delete", "Insert", "Home", "End", "PageUp", "PageDown", "CapsLock",
    "Backquote", "Minus", "Equal", "BracketLeft", "BracketRight", "Backslash", "Semicolon", "Quote", "Comma", "Period",
    "Slash",
    *(f"Numpad{key}" for key in (*string.digits, "Add", "Subtract", "Multiply", "Divide", "Decimal", "Enter")),
)  # fmt: skip
MOUSE_BUTTONS = ("MouseLeft", "MouseRight", "MouseMiddle")
# The buttons of a standard gamepad, in the order that browsers list them.
PAD_BUTTONS = (
    "PadSouth", "PadEast", "PadWest", "PadNorth",
    "PadLeftBumper", "PadRightBumper", "PadLeftTrigger", "PadRightTrigger",
    "PadSelect", "PadStart", "PadLeftStick", "PadRightStick",
    "PadUp", "PadDown", "PadLeft", "PadRight",
)  # fmt: skip
TOUCH_BUTTONS = ("TouchTap", "TouchRun", "TouchJump", "TouchCamera")
FOCUS_LOST = "FocusLost"
"""It is tapped when the player turns to another window. As a button, it reaches a recording and a server."""

BUTTONS = (*KEYS, *MOUSE_BUTTONS, *PAD_BUTTONS, *TOUCH_BUTTONS, FOCUS_LOST)


_PUNCTUATION = {
    "Backquote": "`", "Minus": "-", "Equal": "=", "BracketLeft": "[", "BracketRight": "]", "Backslash": "\\",
    "Semicolon": ";", "Quote": "'", "Comma": ",", "Period": ".", "Slash": "/",
}  # fmt: skip
US_CHARACTERS = {f"Key{letter.upper()}": letter for letter in string.ascii_lowercase} | _PUNCTUATION
"""The keys that differ between layouts. The digits are in the same places on all, though some need Shift."""
_END_OF_LATIN = 0x370
_US_KEYS = {character: key for key, character in US_CHARACTERS.items()}


@dataclass(frozen=True)
class KeyboardLayout:
    """What the user's keys type without Shift, by their places. Any that isn't listed types what a US one does."""

    characters: Mapping[str, str] = field(default_factory=dict)

    def label(self, button: str) -> str:
        """What is printed on it. A keyboard for another script, such as Cyrillic, has the US letters too."""
        if button not in US_CHARACTERS:
            return button.removeprefix("Digit")
        character = self._typed(button)
        return character.upper() if len(character.upper()) == 1 else character

    def as_us_key(self, button: str) -> str:
        """The key that types the same on a US keyboard, for shortcuts. It is empty for a letter's key that has none."""
        if button not in US_CHARACTERS:
            return button
        return _US_KEYS.get(self._typed(button), "" if button.startswith("Key") else button)

    def _typed(self, key: str) -> str:
        is_latin = all(ord(each[0]) < _END_OF_LATIN for each in self.characters.values() if each.isalpha())
        return (is_latin and self.characters.get(key, "").lower()) or US_CHARACTERS[key]
