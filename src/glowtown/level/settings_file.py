"""Reads TOML and JSON files of settings, with errors that name the line, versions, and migrations."""

import json
import re
import sys
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from glowtown.core.errors import GlowtownError, suggest
from glowtown.core.fields import checked, settings_of
from glowtown.core.text import decode_text

Values = dict[str, Any]
KeyPath = tuple[str, ...]
_KEY_PART = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|([\w-]+))\s*\.?""")
_TOKEN = re.compile(r'"(?P<key>(?:[^"\\]|\\.)*)"\s*:|"(?:[^"\\]|\\.)*"|[][{},]')


@dataclass(frozen=True)
class Format:
    """To change a stored format, append a migration, and add a frozen sample of the new version to the tests."""

    migrations: tuple[Callable[[Values], Values], ...] = ()
    """The first turns version 1 into version 2, and so on."""

    @property
    def version(self) -> int:
        return len(self.migrations) + 1


class SettingsFile:
    """What the two kinds of file have in common."""

    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        self.text = decode_text(data)
        self.warnings: list[str] = []
        if "\0" in self.text:
            raise GlowtownError(f"{name}: this is not a text file. Check its name, or save it again as plain text.")
        try:
            self._values = self._parse()
        except RecursionError:
            raise GlowtownError(f"{name}: its lists are nested too deeply. Flatten them.") from None

    def _parse(self) -> Values:
        raise NotImplementedError

    def _written_keys(self) -> Iterator[tuple[KeyPath, int]]:
        """Each key and table, in lower case, with its line."""
        raise NotImplementedError

    @cached_property
    def _lines(self) -> dict[KeyPath, int]:
        lines: dict[KeyPath, int] = {}
        for path, line in self._written_keys():
            lines.setdefault(path, line)
        return lines

    def place(self, *keys: str) -> str:
        """The file and the line of a key, or else of the closest table around it."""
        path = tuple(key.lower() for key in keys)
        while path and path not in self._lines:
            path = path[:-1]
        return f"{self.name}, line {self._lines[path]}" if path else self.name

    def error(self, keys: tuple[str, ...], message: str) -> GlowtownError:
        return GlowtownError(f"{self.place(*keys)}: {message}")

    def upgraded(self, stored: Format) -> Values:
        """The top-level values as the newest version has them, less the version. The file isn't changed."""
        values = self.table(self._values)
        version = values.pop("version", 1)
        if type(version) not in (int, float) or version % 1 != 0 or version < 1:
            raise self.error(("version",), f"version must be a whole number, such as {stored.version}, without quotes.")
        if version > stored.version:
            raise self.error(
                ("version",),
                f"this file is from a newer Glowtown: its format is version {version}, and this one reads up to "
                f"{stored.version}. Upgrade Glowtown to open it.",
            )
        for migrate in stored.migrations[int(version) - 1 :]:
            values = migrate(values)
        written = {key.strip().lower(): key for key in self._values}
        return {written.get(key, key): value for key, value in values.items()}

    def arguments(self, table: object, schema: type, *keys: str, also: Collection[str] = ()) -> Values:
        """For a dataclass of `setting` fields, from the table at `keys`.

        Keys that it lacks are kept as written, under "unknown". Those in `also` are left to the caller.
        """
        values = self.table(table, *keys)
        fields = settings_of(schema)
        self.warn_of_unknown_keys(values, [*fields, *also], *keys)
        assert isinstance(table, dict)
        known = {*fields, *also}
        arguments: Values = {"unknown": {key: item for key, item in table.items() if key.strip().lower() not in known}}
        for key in [key for key in values if key in fields]:
            try:
                arguments[key] = checked(fields[key], values[key])
            except ValueError as error:
                raise self.error((*keys, key), str(error)) from None
        return arguments

    def table(self, value: object, *keys: str) -> Values:
        """`value`, found at `keys`, as a table whose own keys are trimmed and in lower case."""
        if not isinstance(value, dict):
            raise self.error(keys, f'"{keys[-1]}" must be a table. Start it with [{".".join(keys)}].')
        table: Values = {}
        for key, item in value.items():
            if key.strip().lower() in table:
                raise self.error((*keys, key), f'"{key}" is given twice. Remove one.')
            table[key.strip().lower()] = item
        return table

    def tables(self, value: object, *keys: str) -> list[Values]:
        """`value`, found at `keys`, as a list of tables."""
        if not isinstance(value, list) or not all(isinstance(entry, dict) for entry in value):
            raise self.error(keys, f"{keys[-1]} must be a list of settings in braces. For none, write [].")
        return value

    def warn_of_unknown_keys(self, table: Mapping[str, Any], known: Collection[str], *keys: str) -> None:
        for key in table:
            if key not in known:
                self.warnings.append(
                    f'{self.place(*keys, key)}: "{key}" is not a known key, and has no effect. {suggest(key, known)}'
                )

    def _syntax_error(self, line: int, problem: str) -> GlowtownError:
        lines = self.text.rstrip("\n").split("\n")
        line = min(line, len(lines))
        return GlowtownError(f"{self.name}, line {line}: {problem}\n    {lines[line - 1].strip()[:100]}".rstrip())

    def _straighten_quotes(self) -> bool:
        """Undo what word processors do to quotes and spaces. Returns whether there was anything to undo."""
        before = self.text
        self.text = before.translate(str.maketrans("\u201c\u201d\u201e\u2018\u2019\u00a0", '"""\'\' ', "\u200b"))
        return self.text != before


class TomlFile(SettingsFile):
    """A hand-written file."""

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
    parts = []
    position = 0
    while found := _KEY_PART.match(text, position):
        parts.append((found[1] or found[2] or found[3] or "").strip().lower())
        position = found.end()
    return parts


class JsonFile(SettingsFile):
    """A file that tools write and people edit."""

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
