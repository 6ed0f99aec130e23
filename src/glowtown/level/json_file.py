"""A JSON file that tools write and people edit."""

import json
import re
from collections.abc import Iterator
from typing import Any

from glowtown.level.settings_file import KeyPath, SettingsFile, Values

_TOKEN = re.compile(r'"(?P<key>(?:[^"\\]|\\.)*)"\s*:|"(?:[^"\\]|\\.)*"|[][{},]')


class JsonFile(SettingsFile):
    def _parse(self) -> Values:
        try:
            values = json.loads(self.text, object_pairs_hook=self._without_repeats)
        except ValueError as error:
            if self._straighten_quotes():
                return self._parse()
            raise self._syntax_error(
                getattr(error, "lineno", 1),
                f"this is not valid JSON ({getattr(error, 'msg', error)}). JSON needs double quotes, a comma "
                "between entries but none after the last, and no comments.",
            ) from None
        if not isinstance(values, dict):
            raise self._syntax_error(1, 'this must be one JSON object, such as {"version": 1}.')
        return values

    def _without_repeats(self, pairs: list[tuple[str, Any]]) -> Values:
        values: Values = {}
        for key, value in pairs:
            if key in values:
                raise self.error((key,), f'"{key}" is given twice. Remove one.')
            values[key] = value
        return values

    def _written_keys(self) -> Iterator[tuple[KeyPath, int]]:
        """A list's items are named by their index, as text."""
        path: list[str | int] = []
        line = 1
        counted_to = 0
        for token in _TOKEN.finditer(self.text):
            line += self.text.count("\n", counted_to, token.start())
            counted_to = token.start()
            if token[0] in ("{", "["):
                yield tuple(map(str, path)), line
                path.append(0 if token[0] == "[" else "")
            elif token["key"] is not None and path:
                path[-1] = token["key"].strip().lower()
                yield tuple(map(str, path)), line
            elif token[0] in ("}", "]"):
                del path[-1:]
            elif token[0] == "," and path and isinstance(path[-1], int):
                path[-1] += 1
