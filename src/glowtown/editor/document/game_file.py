"""Edits the text of game.toml, keeping the user's comments, layout and spelling."""

from typing import Any

from glowtown.archive.paths import tidy_path
from glowtown.core.text import decode_text
from glowtown.level.project import GAME_FILE
from glowtown.level.settings_file import TomlFile


def with_import_option(data: bytes, model: str, field: str, value: Any) -> bytes:
    import tomlkit

    # Where the reader has straightened curly quotes, only its text is TOML.
    text = TomlFile(data, GAME_FILE).text if "\u201c" in decode_text(data) else decode_text(data)
    document = tomlkit.parse(text)
    models = document.setdefault(_spelling(document, "models"), tomlkit.table(is_super_table=True))
    empty = tomlkit.inline_table() if isinstance(models, tomlkit.items.InlineTable) else tomlkit.table()
    table = models.setdefault(_spelling(models, tidy_path(model)), empty)
    table[_spelling(table, field)] = float(f"{value:.6g}") if field == "scale" else value
    text = tomlkit.dumps(document)
    return (text.replace("\r\n", "\n").replace("\n", "\r\n") if b"\r\n" in data else text).encode()


def with_first_level(data: bytes, level_path: str) -> bytes:
    import tomlkit

    document = tomlkit.parse(decode_text(data))
    document[_spelling(document, "level")] = level_path
    return tomlkit.dumps(document).encode()


def _spelling(table: Any, key: str) -> str:
    """As the user has written it, if they have."""
    return next((str(each) for each in table if tidy_path(each.strip()).lower() == key.lower()), key)
