"""Text as editors really save it."""

import math
import sys

EIGHT_BIT = ("utf_8", "cp1252")
"""For a name within a file that is known not to be UTF-16. A few bytes alone could pass for that."""
_ENCODINGS = (*EIGHT_BIT, "utf_16", "utf_16_le", "utf_16_be", "utf_32")


def decode_text(data: bytes, encodings: tuple[str, ...] = _ENCODINGS) -> str:
    """Decode UTF-8, UTF-16, UTF-32 or Windows-1252, without byte-order marks and with plain line ends."""
    text = data.decode(errors="replace")
    # The library would guess at sound UTF-8 too, and takes "€5" for another encoding. A page is given only UTF-8.
    if ("\0" in text or text.encode() != data) and sys.platform != "emscripten":
        from charset_normalizer import from_bytes

        text = str(from_bytes(data, cp_isolation=[*encodings], threshold=math.inf).best() or text)
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
