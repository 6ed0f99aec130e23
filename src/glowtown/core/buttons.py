"""The name of every button that a host can report. Keys go by their place on a US keyboard, as browsers name them."""

import string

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

BUTTONS = (*KEYS, *MOUSE_BUTTONS, *PAD_BUTTONS, *TOUCH_BUTTONS)
