"""What each colour of a map means, and reading that from TOML. The format is in docs/maps.md."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any, TypeAlias

from glowtown.core.errors import GlowtownError, suggest
from glowtown.level.settings_file import Format, TomlFile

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
    interior: bool = True
    """Whether it has rooms, stairs and furniture."""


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


# Reading a legend from its file.

LEGEND_FORMAT = Format()
MAX_BUILDING_TYPES = 200
MAX_COLOURS = 256
FLOOR_LIMITS = (1, 100)
SIDE_LIMITS = (2, 64)


def read_legend(data: bytes, name: str) -> tuple[Legend, list[str]]:
    """The legend, and warnings about it."""
    file = TomlFile(data, name)
    _refuse_unquoted_colours(file)
    top = file.table(file.upgraded(LEGEND_FORMAT))
    heading = "colors" if "colors" in top and "colours" not in top else "colours"
    file.warn_of_unknown_keys(top, ("version", heading, "buildings"))
    if heading not in top and "buildings" not in top:
        raise GlowtownError(
            "\n".join(
                [
                    f"{name}: this legend has no [colours] table. Start with a line that says [colours], "
                    'and follow it with lines such as "#000000" = "house".',
                    *file.warnings[:1],
                ]
            )
        )

    types = {kind.name: kind for kind in DEFAULT_LEGEND.building_types}
    for type_name, settings in file.table(top.get("buildings", {}), "buildings").items():
        types[type_name] = _building_type(file, type_name, settings, types.get(type_name))
    if len(types) > MAX_BUILDING_TYPES:
        raise file.error(("buildings",), f"the limit is {MAX_BUILDING_TYPES} building types. Remove some.")

    legend = Legend(DEFAULT_LEGEND.colours, tuple(types.values()))
    if heading in top:
        legend = replace(legend, colours=_colours(file, heading, top[heading], legend.meanings))
    for type_name in types:
        if type_name not in STYLES and legend.colour_of(type_name) is None:
            file.warnings.append(
                f'{file.place("buildings", type_name)}: no colour means "{type_name}", so none is built. '
                "Give it one under [colours], or check its spelling."
            )
    return legend, file.warnings


def _refuse_unquoted_colours(file: TomlFile) -> None:
    # TOML would take such a line for a comment, and the colour would vanish without a word.
    if found := re.search(r"^[ \t]*(#[0-9a-fA-F]{6})[ \t]*=", file.text, re.MULTILINE):
        line = file.text.count("\n", 0, found.start()) + 1
        raise GlowtownError(
            f'{file.name}, line {line}: without quotes, # starts a comment. Write "{found[1]}" in quotes.'
        )


def _colours(file: TomlFile, heading: str, value: object, meanings: tuple[str, ...]) -> dict[Colour, str]:
    colours: dict[Colour, str] = {}
    for key, written in file.table(value, heading).items():
        colour = parse_colour(key)
        if colour is None:
            raise file.error((heading, key), f'"{key}" is not a colour. Write it like "#ff8000" = "start".')
        meaning = str(written).strip().lower()
        if meaning not in meanings:
            raise file.error(
                (heading, key),
                f'"{written}" is not a known meaning. {suggest(meaning, meanings)} '
                f"For a new type of building, add a [buildings.{meaning}] table.",
            )
        if colours.setdefault(colour, meaning) != meaning:
            raise file.error((heading, key), f'"{key}" already means "{colours[colour]}". Remove one.')
    if not 1 <= len(colours) <= MAX_COLOURS:
        raise file.error((heading,), f'list 1 to {MAX_COLOURS} colours here, such as "#000000" = "house".')
    return colours


def parse_colour(text: str) -> Colour | None:
    found = re.fullmatch(r"(?:#|0x)?(?:([0-9a-f]{6})(?:ff)?|([0-9a-f]{3}))", text)
    if not found:
        return None
    red, green, blue = bytes.fromhex(found[1] or "".join(digit * 2 for digit in found[2]))
    return red, green, blue


def _building_type(file: TomlFile, name: str, value: object, base: BuildingType | None) -> BuildingType:
    keys = ("buildings", name)
    if name in PAINT_NAMES:
        raise file.error(keys, f'"{name}" is not a building. Choose another name.')
    settings = file.table(value, *keys)
    file.warn_of_unknown_keys(settings, ("floors", "side", "style", "setbacks", "interior", "kit"), *keys)

    default = base or BuildingType(name, "house", floors=(1, 3))
    floors = _range(file, (*keys, "floors"), settings.get("floors", default.floors), FLOOR_LIMITS)
    side = _range(file, (*keys, "side"), settings.get("side", default.side), SIDE_LIMITS)
    usual_style = "office" if base is None and floors[1] > 5 else default.style
    style = str(settings.get("style", usual_style)).strip().lower()
    if style not in STYLES:
        raise file.error((*keys, "style"), f'"{style}" is not a style. {suggest(style, STYLES)}')
    switches = {key: settings.get(key, getattr(default, key)) for key in ("setbacks", "interior")}
    for key, switch in switches.items():
        if not isinstance(switch, bool):
            raise file.error((*keys, key), f"{key} must be true or false, without quotes.")
    kit = _kit(file, (*keys, "kit"), settings["kit"]) if "kit" in settings else {}
    return BuildingType(name, style, floors, side, kit=kit, **switches)


def _kit(file: TomlFile, keys: tuple[str, ...], value: object) -> dict[str, str]:
    if isinstance(value, str):
        if (name := value.strip().lower()) in BUNDLED_KITS:
            return {piece: f"{BUNDLED_KIT_PREFIX}{name}/{piece}.obj" for piece in BUNDLED_KITS[name]}
        if "." not in name:
            raise file.error(keys, f'"{value}" is neither a model nor a bundled kit. {suggest(name, BUNDLED_KITS)}')
        value = {"horizontal": value}
    pieces = file.table(value, *keys)
    for piece, path in pieces.items():
        if piece not in KIT_PIECES:
            raise file.error((*keys, piece), f'"{piece}" is not a piece of a kit. {suggest(piece, KIT_PIECES)}')
        if not isinstance(path, str) or not path:
            raise file.error((*keys, piece), f'{piece} must name a model, such as "kit/wall.obj".')
    if not pieces.keys() & {"horizontal", "vertical"}:
        raise file.error(keys, 'a kit needs a straight wall. Add one, such as horizontal = "kit/wall.obj".')
    return pieces


def _range(file: TomlFile, keys: tuple[str, ...], value: object, limits: tuple[int, int]) -> tuple[int, int]:
    pair: list[Any] = list(value) if isinstance(value, list | tuple) else [value, value]
    whole = len(pair) == 2 and all(type(item) in (int, float) and item % 1 == 0 for item in pair)
    if not whole or not limits[0] <= pair[0] <= pair[1] <= limits[1]:
        raise file.error(
            keys,
            f"{keys[-1]} is {value!r}, but must be [smallest, largest], "
            f"in whole numbers from {limits[0]} to {limits[1]}.",
        )
    return int(pair[0]), int(pair[1])
