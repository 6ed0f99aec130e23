"""Python's values as Lua source."""

import math

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\0": "\\000"})


def valid(text: str) -> str:
    """Without the lone surrogates that UTF-8 can't hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def quote(text: str) -> str:
    return f'"{text}"' if text.isidentifier() else f'"{valid(text).translate(_ESCAPES)}"'


def numeral(number: float) -> str:
    if isinstance(number, int):
        if number == -(1 << 63):
            return "(1<<63)"  # Lua would read the digits as a float, and then negate it
        return str(number) if abs(number) < 1 << 63 else numeral(float(number))
    return repr(number).replace("inf", "1e999") if not math.isnan(number) else "(0/0)"
