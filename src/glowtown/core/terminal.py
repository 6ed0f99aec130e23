"""Keeps control codes from the terminal. In a game's text, they could clear the screen or forge a message."""

import re
import sys
from collections.abc import Iterable
from typing import Any, TextIO

_CONTROL_CODE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def escape_controls(text: str) -> str:
    """Each is spelt out, as in \\x1b. Tabs and line ends stay."""
    return _CONTROL_CODE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def print_escaped(text: str, file: TextIO | None = None) -> None:
    """For the Python API, which leaves a program's streams as they are."""
    encoding = getattr(file or sys.stdout, "encoding", None) or "utf-8"
    print(escape_controls(text).encode(encoding, "backslashreplace").decode(encoding), file=file)


class EscapedStream:
    def __init__(self, stream: TextIO) -> None:
        self.unescaped = stream

    def write(self, text: str) -> int:
        self.unescaped.write(escape_controls(text))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.unescaped, name)


def escape_standard_streams() -> None:
    """From now on, whoever prints to them. A program with no console has none."""
    sys.stdout = sys.stdout and EscapedStream(sys.stdout)
    sys.stderr = sys.stderr and EscapedStream(sys.stderr)
