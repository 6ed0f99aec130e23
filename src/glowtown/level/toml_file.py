"""A hand-written TOML file, with errors that name the line."""

import re
import tomllib
from collections.abc import Collection, Mapping
from typing import Any

from glowtown.core.errors import GlowtownError, suggest
from glowtown.core.text import decode_text

_KEY_PART = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|([\w-]+))\s*\.?""")
# What word processors and web pages put in place of plain quotes and spaces.
_TYPOGRAPHY = str.maketrans("\u201c\u201d\u201e\u2018\u2019\u00a0", '"""\'\' ', "\u200b")


class TomlFile:
    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        self.text = decode_text(data)
        self.warnings: list[str] = []
        if "\0" in self.text:
            raise GlowtownError(f"{name}: this is not a text file. Give a TOML file.")
        self.values = self._parse()

    def place(self, *keys: str) -> str:
        """The file and the line on which a key, or else the closest table around it, is written."""
        wanted = [key.lower() for key in keys]
        table: list[str] = []
        best_depth, best_line = 0, 0
        for number, line in enumerate(self.text.split("\n"), 1):
            if line.lstrip().startswith("["):
                path = table = _dotted_key(line.strip().lstrip("["))
            else:
                path = table + _dotted_key(line)
            depth = min(len(path), len(wanted))
            if depth > best_depth and path[:depth] == wanted[:depth]:
                best_depth, best_line = depth, number
        return f"{self.name}, line {best_line}" if best_line else self.name

    def error(self, keys: tuple[str, ...], message: str) -> GlowtownError:
        return GlowtownError(f"{self.place(*keys)}: {message}")

    def table(self, value: object, *keys: str) -> dict[str, Any]:
        """`value`, found at `keys`, as a table whose own keys are trimmed and in lower case."""
        if not isinstance(value, dict):
            raise self.error(keys, f'"{keys[-1]}" must be a table. Start it with [{".".join(keys)}].')
        table: dict[str, Any] = {}
        for key, item in value.items():
            if key.strip().lower() in table:
                raise self.error((*keys, key), f'"{key}" is given twice. Remove one.')
            table[key.strip().lower()] = item
        return table

    def warn_of_unknown_keys(self, table: Mapping[str, Any], known: Collection[str], *keys: str) -> None:
        for key in table:
            if key not in known:
                self.warnings.append(
                    f'{self.place(*keys, key)}: "{key}" is not a known key, and has no effect. ' + suggest(key, known)
                )

    def check_version(self, version: object, newest: int) -> int:
        if type(version) is not int or version < 1:
            raise self.error(("version",), f"version must be a whole number. Write: version = {newest}")
        if version > newest:
            raise self.error(
                ("version",),
                f"this file has format version {version}, and this Glowtown reads up to {newest}. "
                "Upgrade Glowtown to open it.",
            )
        return version

    def _parse(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text)
        except RecursionError:
            raise GlowtownError(f"{self.name}: its lists are nested too deeply. Flatten them.") from None
        except ValueError as error:
            if (plain := self.text.translate(_TYPOGRAPHY)) != self.text:
                self.text = plain
                return self._parse()
            raise self._syntax_error(str(error)) from None

    def _syntax_error(self, report: str) -> GlowtownError:
        lines = self.text.rstrip("\n").split("\n")
        found = re.search(r"at line (\d+)", report)
        number = min(int(found[1]), len(lines)) if found else len(lines)
        cause = report.split(" (at ")[0]
        repeated = "overwrite" in cause or "twice" in cause
        fix = "Give each key once." if repeated else 'Write each line as key = "text" or key = number.'
        return GlowtownError(
            f"{self.name}, line {number}: this is not valid TOML ({cause}). {fix}\n"
            f"    {lines[number - 1].strip()[:100]}"
        )


def _dotted_key(text: str) -> list[str]:
    parts, position = [], 0
    while found := _KEY_PART.match(text, position):
        parts.append((found[1] or found[2] or found[3] or "").strip().lower())
        position = found.end()
    return parts
