"""Changes the text of a legend, keeping the user's comments, layout and spelling. None of it checks the result."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import tomlkit

from glowtown.level.legend import DEFAULT_LEGEND, LEGEND_FORMAT, Colour, hex_colour, parse_colour
from glowtown.level.settings_file import TomlFile

NEW_LEGEND = f"# What each colour of the map means.\nversion = {LEGEND_FORMAT.version}\n".encode()


class LegendText:
    def __init__(self, data: bytes, name: str) -> None:
        self._line_end = "\r\n" if b"\r\n" in data else "\n"
        self._text = TomlFile(data, name).text.replace("\r\n", "\n")

    def encode(self) -> bytes:
        return self._text.replace("\n", self._line_end).encode()

    def add_colour(self, colour: Colour, meaning: str) -> None:
        with self._colours() as table:
            table[hex_colour(colour)] = meaning

    def remove_colour(self, colour: Colour) -> None:
        with self._colours() as table:
            for key in _keys_of(table, colour):
                del table[key]

    def change_colour(self, old: Colour, new: Colour) -> None:
        """tomlkit can't rename a key in its place, so that is done in the text."""
        with self._colours() as table:
            key, *repeats = _keys_of(table, old)
            for repeat in repeats:
                del table[repeat]
        written = rf"""^([^#\n]*?|[^\n]*[{{,] *)(["']?)(?<![\w#]){re.escape(key)}\2(?=\s*=)"""
        self._text = re.sub(written, rf'\1"{hex_colour(new)}"', self._text, count=1, flags=re.MULTILINE)

    def set_building(self, name: str, key: str, value: Any) -> None:
        """None removes the key. A kit that is a table takes only the pieces that differ."""
        with self._document() as document:
            table = _table_in(_table_in(document, "buildings", is_super_table=True), name)
            key = _spelling(table, key)
            if value is None:
                table.pop(key, None)
            elif isinstance(value, dict):
                if not isinstance(table.get(key), dict):
                    table[key] = tomlkit.inline_table()
                _make_equal(table[key], value)
            else:
                table[key] = value

    def remove_building(self, name: str) -> None:
        with self._document() as document:
            buildings = _table_in(document, "buildings", is_super_table=True)
            buildings.pop(_spelling(buildings, name), None)

    @contextmanager
    def _document(self) -> Iterator[Any]:
        document = tomlkit.parse(self._text)
        yield document
        self._text = tomlkit.dumps(document)

    @contextmanager
    def _colours(self) -> Iterator[Any]:
        """A legend that lists none has the usual ones, and so they are written out first."""
        with self._document() as document:
            american = _spelling(document, "colors")
            table = document[american] if american in document else _table_in(document, "colours")
            if not table:
                table.update({hex_colour(colour): meaning for colour, meaning in DEFAULT_LEGEND.colours.items()})
            yield table


def _spelling(table: Any, key: str) -> str:
    return next((str(each) for each in table if each.strip().lower() == key), key)


def _keys_of(table: Any, colour: Colour) -> list[str]:
    return [key for key in table if parse_colour(key.strip().lower()) == colour]


def _table_in(parent: Any, key: str, is_super_table: bool = False) -> Any:
    is_inline = isinstance(parent, tomlkit.items.InlineTable)
    key = _spelling(parent, key)
    if key not in parent:
        parent[key] = tomlkit.inline_table() if is_inline else tomlkit.table(is_super_table)
    return parent[key]


def _make_equal(table: Any, wanted: dict[str, str]) -> None:
    for key in [key for key in table if key.strip().lower() not in wanted]:
        del table[key]
    for key, value in wanted.items():
        if table.get(_spelling(table, key)) != value:
            table[_spelling(table, key)] = value
