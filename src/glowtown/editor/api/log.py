"""The messages that the console lists, and the status line shows the newest of."""

import textwrap
from collections import deque
from dataclasses import dataclass
from typing import Literal, TypeAlias

from glowtown.core.api import python_only

Level: TypeAlias = Literal["info", "warning", "error"]
_MOST_LINES = 2000
_NEWS_SECONDS = {"info": 4.0, "warning": 10.0, "error": 15.0}


@dataclass(frozen=True)
class Line:
    text: str
    level: str
    starts: bool = True
    """False for the later lines of a message."""


class Log:
    version: int

    def __init__(self) -> None:
        self._messages: deque[Line] = deque(maxlen=_MOST_LINES)
        self._lines: deque[Line] = deque(maxlen=_MOST_LINES)
        self._columns = 100
        self._news_left = 0.0
        self.version = 0

    @property
    def news(self) -> Line | None:
        """The newest message's first line, for a few seconds."""
        if self._news_left <= 0 or not self._messages:
            return None
        return Line(self._messages[-1].text.partition("\n")[0], self._messages[-1].level)

    def add(self, message: str, level: Level = "info") -> None:
        self._messages.append(Line(message[:4000], level))
        self._wrap(self._messages[-1])
        self._news_left = _NEWS_SECONDS[level]
        self.version += 1

    def clear(self) -> None:
        self._messages.clear()
        self._lines.clear()
        self.version += 1

    def count(self, columns: int) -> int:
        """How many lines there are, when wrapped at so many letters."""
        if (columns := max(columns, 30)) != self._columns:
            self._columns = columns
            self.version += 1
            self._lines.clear()
            for message in self._messages:
                self._wrap(message)
        return len(self._lines)

    def lines(self, first: int, last: int) -> list[Line]:
        return [self._lines[index] for index in range(first - 1, min(last, len(self._lines)))]

    @python_only
    def age(self, seconds: float) -> None:
        self._news_left -= seconds

    def _wrap(self, message: Line) -> None:
        lines = [part for line in message.text.splitlines() for part in textwrap.wrap(line, self._columns)] or [""]
        self._lines += [Line(text, message.level, not number) for number, text in enumerate(lines)]
