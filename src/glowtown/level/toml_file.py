"""A hand-written TOML file."""

import re
import sys
import tomllib
from collections.abc import Iterator

from glowtown.level.settings_file import KeyPath, SettingsFile, Values

_KEY_PART = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|([\w-]+))\s*\.?""")


class TomlFile(SettingsFile):
    def _parse(self) -> Values:
        try:
            return tomllib.loads(self.text)
        except ValueError as error:
            if self._straighten_quotes():
                return self._parse()
            cause, _, where = str(error).partition(" (at ")
            found = re.match(r"line (\d+)", where)
            fix = 'Write each line as key = "text" or key = number.'
            if "overwrite" in cause or "twice" in cause:
                fix = "Give each key once."
            line = int(found[1]) if found else sys.maxsize
            raise self._syntax_error(line, f"this is not valid TOML ({cause}). {fix}") from None

    def _written_keys(self) -> Iterator[tuple[KeyPath, int]]:
        table: list[str] = []
        for number, line in enumerate(self.text.split("\n"), 1):
            if line.lstrip().startswith("["):
                path = table = _dotted_key(line.strip().lstrip("["))
            else:
                path = table + _dotted_key(line)
            for depth in range(1, len(path) + 1):
                yield tuple(path[:depth]), number


def _dotted_key(text: str) -> list[str]:
    parts, position = [], 0
    while found := _KEY_PART.match(text, position):
        parts.append((found[1] or found[2] or found[3] or "").strip().lower())
        position = found.end()
    return parts
