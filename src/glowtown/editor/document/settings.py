"""The part of `Document` that changes the level's settings, its ponds, and how models are imported."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from glowtown.core.fields import checked, settings_of
from glowtown.core.text import decode_text
from glowtown.editor.document.base import DocumentBase
from glowtown.editor.document.fields import checked_value, with_setting
from glowtown.editor.document.records import Edit
from glowtown.editor.document.state import tidy
from glowtown.level.objects import ModelSettings
from glowtown.level.ponds import PondSettings, check_ponds
from glowtown.level.project import GAME_FILE, read_game_settings
from glowtown.level.toml_file import TomlFile


class SettingsEdits(DocumentBase):
    def set_setting(self, field: str, value: Any) -> None:
        """Changing `map`, `legend` or `pixel_size` reads the map again, with any unsaved paint."""
        if field == "generator":
            raise ValueError("generator records what the level was made with, and can't be set.")
        self._take_in(f"Set {field.replace('_', ' ')}", {}, with_setting(self._state.settings, field, value))

    def add_pond(self, position: Sequence[float], radius: float = 4, depth: float = 0.8) -> int:
        """Returns its index in `settings.ponds`."""
        values = {"position": position, "radius": radius, "depth": depth}
        pond = PondSettings(**{key: checked_value(PondSettings, key, value) for key, value in values.items()})
        self._set_ponds("Add a pond", [*self._state.settings.ponds, pond])
        return len(self._state.settings.ponds) - 1

    def set_pond(self, index: int, field: str, value: Any) -> None:
        ponds = self._ponds_with(index)
        ponds[index] = with_setting(ponds[index], field, value)
        self._set_ponds(f"Set a pond's {field}", ponds)

    def remove_pond(self, index: int) -> None:
        ponds = self._ponds_with(index)
        del ponds[index]
        self._set_ponds("Remove a pond", ponds)

    def import_options(self, model: str) -> ModelSettings:
        wanted, models = tidy(model).lower(), self._state.game.models
        return next((options for path, options in models.items() if tidy(path) == wanted), ModelSettings())

    def set_import_option(self, model: str, field: str, value: Any) -> None:
        """Its scale, up or repair. They are kept in game.toml, whose comments and layout stay."""
        import tomlkit

        fields = settings_of(ModelSettings)
        # A scale may be far smaller than anything else, and so isn't rounded.
        value = checked(fields[field], value) if field == "scale" else checked_value(ModelSettings, field, value)
        if value == getattr(self.import_options(model), field):
            return
        data = self._state.files[GAME_FILE] or b""
        # Where the reader has straightened curly quotes, only its text is TOML.
        text = TomlFile(data, GAME_FILE).text if "\u201c" in decode_text(data) else decode_text(data)
        document = tomlkit.parse(text)
        models = document.setdefault(_spelling(document, "models"), tomlkit.table(is_super_table=True))
        inline = isinstance(models, tomlkit.items.InlineTable)
        table = models.setdefault(_spelling(models, tidy(model)), tomlkit.inline_table() if inline else tomlkit.table())
        table[_spelling(table, field)] = float(f"{value:.6g}") if field == "scale" else value
        text = tomlkit.dumps(document)
        data = (text.replace("\r\n", "\n").replace("\n", "\r\n") if b"\r\n" in data else text).encode()
        game, _ = read_game_settings(data, self._disk.describe(GAME_FILE))
        self._do(f"Set a model's {field}", Edit(files={GAME_FILE: data}, values={"game": game}))

    def _ponds_with(self, index: int) -> list[PondSettings]:
        if index not in range(len(self._state.settings.ponds)):
            raise ValueError(f"There is no pond {index!r}.")
        return list(self._state.settings.ponds)

    def _set_ponds(self, name: str, ponds: list[PondSettings]) -> None:
        self._do(name, Edit(values={"settings": replace(self._state.settings, ponds=check_ponds(tuple(ponds)))}))


def _spelling(table: Any, key: str) -> str:
    """As the user has written it, if they have."""
    return next((str(each) for each in table if tidy(each.strip()).lower() == key.lower()), key)
