"""The [ui] table of game.toml: a game's fonts, and the colours of its theme."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from glowtown.core.fields import colour_setting, setting, to_table, words_setting
from glowtown.level.settings_file import TomlFile, Values


@dataclass(frozen=True)
class UiColours:
    text: str | tuple[float, ...] = colour_setting("#f2f4f8", "Labels, and the text of widgets.")
    accent: str | tuple[float, ...] = colour_setting("#ffc759", "Headings, ticks, sliders, and keys in hints.")
    panel: str | tuple[float, ...] = colour_setting("#151b28f2", "Menus, panels, and the strip behind hints.")
    button: str | tuple[float, ...] = colour_setting("#2d3850", "Buttons and headers.")
    field: str | tuple[float, ...] = colour_setting("#070a11d9", "Behind typed text, sliders and lists.")
    unknown: Values = dataclasses.field(default_factory=dict)


@dataclass(frozen=True)
class UiSettings:
    font: str = setting("", "A TTF, OTF or TTC file for all text. By default, Roboto.")
    bold_font: str = setting("", "For headings and the HUD. By default, the same as font.")
    fallback_fonts: tuple[str, ...] = words_setting("More files, tried in order for a character that a font lacks.")
    publish_glyphs: str = setting(
        "auto", "Whether a site has glyphs for more than the game's own text.", choices=("auto", "all", "used")
    )
    colours: UiColours = dataclasses.field(default_factory=UiColours)
    unknown: Values = dataclasses.field(default_factory=dict)

    @property
    def fonts(self) -> list[str]:
        """Every font that it names."""
        return [name for name in (self.font, self.bold_font, *self.fallback_fonts) if name]


def read_ui_settings(file: TomlFile, table: Any) -> UiSettings:
    arguments = file.arguments(table, UiSettings, "ui", also=("colours",))
    colours = file.arguments(file.table(table, "ui").get("colours", {}), UiColours, "ui", "colours")
    return UiSettings(**arguments, colours=UiColours(**colours))


def ui_values(settings: UiSettings) -> Values:
    """What isn't at its default, as game.toml has it."""
    colours = to_table(settings.colours)
    return to_table(settings) | ({"colours": colours} if colours else {})
