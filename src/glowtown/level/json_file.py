"""A JSON file that tools write and people edit."""

import json
import re
from typing import Any

from glowtown.level.settings_file import SettingsFile, Values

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

    def _line_of(self, keys: list[str]) -> int:
        """A list's items are named by their index, as text."""
        path: list[str | int] = []
        best_depth, best_place = 0, -1
        for token in _TOKEN.finditer(self.text):
            if token[0] in ("{", "["):
                where = [str(part) for part in path]
                path.append(0 if token[0] == "[" else "")
            elif token["key"] is not None and path:
                path[-1] = token["key"].strip().lower()
                where = [str(part) for part in path]
            else:
                if token[0] in ("}", "]"):
                    del path[-1:]
                elif token[0] == "," and path and isinstance(path[-1], int):
                    path[-1] += 1
                continue
            if len(where) > best_depth and where == keys[: len(where)]:
                best_depth, best_place = len(where), token.start()
        return self.text.count("\n", 0, best_place) + 1 if best_depth else 0
