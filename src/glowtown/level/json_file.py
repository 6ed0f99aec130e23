"""A JSON file that tools write and people edit."""

import json
import re
from typing import Any

from glowtown.level.settings_file import SettingsFile, Values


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
        found = re.search(rf'"\s*{re.escape(keys[-1])}\s*"\s*:', self.text, re.IGNORECASE) if keys else None
        return self.text.count("\n", 0, found.start()) + 1 if found else 0
