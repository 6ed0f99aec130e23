"""The open level's legend, as the panels see it: its colours, building types and kits."""

import itertools
import math
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from glowtown.archive.paths import tidy_path
from glowtown.core.api import Data, python_only
from glowtown.core.errors import suggest
from glowtown.editor.api.edits import Edits
from glowtown.editor.document.legends import ProjectLegends
from glowtown.editor.viewport import Viewport
from glowtown.level.legend import (
    BUNDLED_KIT_PREFIX,
    BUNDLED_KITS,
    DEFAULT_LEGEND,
    KIT_PIECES,
    STYLES,
    BuildingType,
    Colour,
    hex_colour,
    parse_colour,
)
from glowtown.level.legend_text import LegendText

_NO_KIT = "none"
_OWN_KIT = "own models"


@dataclass(frozen=True)
class Piece:
    name: str
    model: str
    """Its path in the project, or empty text."""


@dataclass(frozen=True)
class Building:
    style: str
    floors: list[int]
    side: list[int]
    setbacks: bool
    interior: bool
    kit: str
    """One of `kits`."""
    pieces: list[Piece]


@dataclass(frozen=True)
class Meaning:
    name: str
    colours: list[str]
    building: Building | None
    is_custom: bool


class LegendApi:
    def __init__(self, viewport: Viewport, edits: Edits, legends: ProjectLegends) -> None:
        self._document = viewport.document
        self._viewport = viewport
        self._edits = edits
        self._legends = legends
        self._offered: Path | None = None

    @property
    def path(self) -> str:
        """Empty for the usual colours."""
        return self._document.settings.legend

    @property
    def offered(self) -> str | None:
        """The name of a dropped legend by which the map would mean something else. It waits for `answer`."""
        return self._offered.name if self._offered else None

    def styles(self) -> list[str]:
        return list(STYLES)

    def kits(self) -> list[str]:
        return [_NO_KIT, *BUNDLED_KITS, _OWN_KIT]

    def models(self) -> list[str]:
        return list(self._document.assets()["model"])

    def meanings(self) -> list[Meaning]:
        legend = self._document.legend
        buildings = {kind.name: self._described(kind) for kind in legend.building_types}
        return [
            Meaning(name, [*map(hex_colour, self._colours_of(name))], buildings.get(name), self._is_custom(name))
            for name in legend.meanings
        ]

    def add_colour(self, meaning: str) -> None:
        self._edit("Add a colour", lambda text: text.add_colour(self._spare_colour(), meaning))

    def remove_colour(self, colour: str) -> None:
        self._edit("Remove a colour", lambda text: text.remove_colour(_colour(colour)))

    def change_colour(self, old: str, new: str) -> None:
        def change(text: LegendText) -> None:
            if meaning := self._document.legend.colours.get(_colour(new)):
                raise ValueError(f'{new} already means "{meaning}". Choose another colour.')
            text.change_colour(_colour(old), _colour(new))

        self._edit("Change a colour", change)

    def add_type(self, name: str) -> bool:
        """It gets a colour that is far from every other. Returns whether it was added."""
        name = name.strip().lower()

        def add(text: LegendText) -> None:
            if not re.fullmatch(r"\w[\w -]{0,40}", name):
                raise ValueError(f'"{name}" can\'t be the name of a building type. Use letters, digits, - and _.')
            if name in self._document.legend.meanings:
                raise ValueError(f'The legend already has "{name}". Choose another name.')
            text.add_colour(self._spare_colour(), name)
            text.set_building(name, "style", STYLES[0])

        return self._edit("Add a building type", add)

    def remove_type(self, name: str) -> None:
        def remove(text: LegendText) -> None:
            for colour in self._colours_of(name):
                text.remove_colour(colour)
            text.remove_building(name)

        if self._edit("Remove a building type", remove) and self._viewport.settings.paint == name:
            self._viewport.settings.paint = STYLES[0]

    def set(self, type: str, key: str, value: Data) -> None:
        """Its style, floors, side, setbacks or interior, or a kit that isn't of its own models."""

        def change(text: LegendText) -> None:
            if key == "floors" and self._is_custom(type):  # or its style might follow its height
                text.set_building(type, "style", self._type(type).style)
            text.set_building(type, key, None if value == _NO_KIT else value)

        self._edit(f"Set {key}", change)

    def set_piece(self, type: str, piece: str, model: str) -> None:
        """A model of the project's, or empty text for none. A kit that loses its last piece goes."""

        def change(text: LegendText) -> None:
            kit = {name: path for name, path in self._type(type).kit.items() if not path.startswith(BUNDLED_KIT_PREFIX)}
            kit[piece] = model and posixpath.relpath(f"/{model}", f"/{self._folder}")
            text.set_building(type, "kit", {name: path for name, path in kit.items() if path} or None)

        self._edit("Set a kit's piece", change)

    def answer(self, answer: str) -> None:
        """To `offered`: "read" the map by it, "repaint" the map in its colours, or anything else to cancel."""
        file = self._offered
        self._offered = None
        if file and answer in ("read", "repaint"):
            self._take(file, repaint=answer == "repaint")

    @python_only
    def offer(self, file: Path) -> None:
        would_change = self._edits.alone(self._legends.would_change_the_city, file)
        if would_change:
            self._offered = file
        elif would_change is not None:
            self._take(file, repaint=False)

    @property
    def _folder(self) -> str:
        return posixpath.dirname(tidy_path(self.path))

    def _take(self, file: Path, repaint: bool) -> None:
        if path := self._edits.alone(self._legends.take, file, repaint):
            self._viewport.notify(f"This level's legend is now {path}.", "info")

    def _edit(self, step: str, change: Callable[[LegendText], None]) -> bool:
        def edit() -> bool:
            with self._legends.editing(step) as text:
                change(text)
            return True

        return bool(self._edits.alone(edit))

    def _type(self, name: str) -> BuildingType:
        kinds = {kind.name: kind for kind in self._document.legend.building_types}
        if name not in kinds:
            raise ValueError(f'There is no building type "{name}". {suggest(name, kinds)}')
        return kinds[name]

    def _is_custom(self, name: str) -> bool:
        return name not in DEFAULT_LEGEND.meanings

    def _colours_of(self, meaning: str) -> list[Colour]:
        return [colour for colour, name in self._document.legend.colours.items() if name == meaning]

    def _spare_colour(self) -> Colour:
        used = self._document.legend.colours
        choices = [(red, green, blue) for red, green, blue in itertools.product((0, 64, 128, 192, 255), repeat=3)]
        vivid = [colour for colour in choices if max(colour) - min(colour) >= 128]  # a grey is any black line's edge
        return max(vivid, key=lambda colour: min(math.dist(colour, other) for other in used))

    def _described(self, kind: BuildingType) -> Building:
        own = {name: path for name, path in kind.kit.items() if not path.startswith(BUNDLED_KIT_PREFIX)}
        bundled = (path.removeprefix(BUNDLED_KIT_PREFIX).partition("/")[0] for path in kind.kit.values())
        kit = _OWN_KIT if own else next(bundled, _NO_KIT)
        paths = {name: tidy_path(posixpath.join(self._folder, path)) for name, path in own.items()}
        pieces = [Piece(name, paths.get(name, "")) for name in KIT_PIECES]
        return Building(kind.style, [*kind.floors], [*kind.side], kind.setbacks, kind.interior, kit, pieces)


def _colour(text: str) -> Colour:
    if (colour := parse_colour(text.lower())) is None:
        raise ValueError(f'"{text}" is not a colour. Write it like "#ff8000".')
    return colour
