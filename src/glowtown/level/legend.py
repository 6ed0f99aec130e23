"""What each colour of a map means. `legend_file` reads one from TOML."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TypeAlias

Colour: TypeAlias = tuple[int, int, int]


class Paint(IntEnum):
    """The meanings that are not buildings."""

    GROUND = 0
    ROAD = 1
    WATER = 2
    PARK = 3
    START = 4
    SPAWN = 5


FIRST_BUILDING = len(Paint)
PAINT_NAMES = tuple(paint.name.lower() for paint in Paint)
STYLES = ("house", "shop", "office", "factory")
KIT_PIECES = (
    "horizontal", "vertical", "north_west", "north_east", "south_west", "south_east", "door", "window", "damaged",
)  # fmt: skip
BUNDLED_KITS = {"timber": ("horizontal", "south_west", "door", "window", "damaged")}
BUNDLED_KIT_PREFIX = "glowtown:"


@dataclass(frozen=True)
class BuildingType:
    name: str
    style: str
    """Which family of facades it wears: one of `STYLES`."""
    floors: tuple[int, int]
    side: tuple[int, int] = (3, 12)
    setbacks: bool = False
    kit: Mapping[str, str] = field(default_factory=dict)
    """The model for each of `KIT_PIECES` that it has, from the legend's folder."""


@dataclass(frozen=True)
class Legend:
    colours: Mapping[Colour, str]
    building_types: tuple[BuildingType, ...]

    @property
    def meanings(self) -> tuple[str, ...]:
        """Every meaning's name, indexed by the value that a level stores for it."""
        return PAINT_NAMES + tuple(kind.name for kind in self.building_types)

    def colour_of(self, meaning: str) -> Colour | None:
        return next((colour for colour, name in self.colours.items() if name == meaning), None)


DEFAULT_LEGEND = Legend(
    colours={
        (255, 255, 255): "ground",
        (0, 0, 0): "road",
        (0, 0, 255): "water",
        (0, 255, 0): "park",
        (255, 128, 0): "start",
        (128, 0, 255): "spawn",
        (255, 0, 0): "house",
        (255, 255, 0): "shop",
        (0, 255, 255): "office",
        (255, 0, 255): "factory",
    },
    building_types=(
        BuildingType("house", "house", floors=(1, 3)),
        BuildingType("shop", "shop", floors=(1, 2)),
        BuildingType("office", "office", floors=(4, 12), setbacks=True),
        BuildingType("factory", "factory", floors=(1, 3)),
    ),
)


def hex_colour(colour: Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)
