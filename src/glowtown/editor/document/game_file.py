"""Edits the text of game.toml, keeping the user's comments, layout and spelling."""

from collections.abc import Iterable
from typing import Any

from glowtown.archive.paths import tidy_path
from glowtown.core.text import decode_text
from glowtown.level.project import GAME_FILE
from glowtown.level.settings_file import TomlFile


def with_import_option(data: bytes, model: str, field: str, value: Any) -> bytes:
    import tomlkit

    document = _parse(data)
    models = document.setdefault(_spelling(document, "models"), tomlkit.table(is_super_table=True))
    empty = tomlkit.inline_table() if isinstance(models, tomlkit.items.InlineTable) else tomlkit.table()
    table = models.setdefault(_spelling(models, tidy_path(model)), empty)
    table[_spelling(table, field)] = float(f"{value:.6g}") if field == "scale" else value
    return _write(document, data)


def without_import_options(data: bytes, models: Iterable[str]) -> bytes:
    document = _parse(data)
    table = document.get(_spelling(document, "models"), {})
    keys = {key for model in models if (key := _spelling(table, model)) in table}
    for key in keys:
        del table[key]
    return _write(document, data) if keys else data


def with_first_level(data: bytes, level_path: str) -> bytes:
    return with_value(data, "level", level_path)


def with_value(data: bytes, key: str, value: str) -> bytes:
    document = _parse(data)
    document[_spelling(document, key)] = value
    return _write(document, data)


def _parse(data: bytes) -> Any:
    import tomlkit

    # Where the reader has straightened curly quotes, only its text is TOML.
    return tomlkit.parse(TomlFile(data, GAME_FILE).text if "\u201c" in decode_text(data) else decode_text(data))


def _write(document: Any, original: bytes) -> bytes:
    text: str = document.as_string()
    return (text.replace("\r\n", "\n").replace("\n", "\r\n") if b"\r\n" in original else text).encode()


def _spelling(table: Any, key: str) -> str:
    """As the user has written it, if they have."""
    return next((str(each) for each in table if tidy_path(each.strip()).lower() == key.lower()), key)
