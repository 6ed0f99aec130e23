"""The entities that a level or a prefab places, and how a project's models are imported."""

import math
import re
from dataclasses import dataclass, field, replace
from typing import Any

from glowtown.core.fields import colour_setting, setting, size_setting, to_table, words_setting
from glowtown.core.plain_data import plain_copy
from glowtown.level.body import SHAPES, BodySettings
from glowtown.level.settings_file import SettingsFile, Values
from glowtown.level.sound import SoundSettings


@dataclass(frozen=True)
class ModelSettings:
    scale: float = setting(1.0, "Multiplies its size, after any units that the file declares.", (1e-9, 1e9))
    up: str = setting("", "The axis that points up in the file.", choices=("", "x", "y", "z"))
    repair: bool = setting(False, "Also make the repairs that need a guess.")


@dataclass(frozen=True)
class LightSettings:
    colour: str = colour_setting("#ffd9a0", "Of the light.")
    strength: float = setting(1.0, "1 is a street lamp.", (0, 1000))
    reach: float = setting(10.0, "In metres: where it has faded to nothing.", (0.01, 1000))
    unknown: Values = field(default_factory=dict)


@dataclass(frozen=True)
class PlacedObject:
    """An entity as a level or a prefab describes it. A child's pose is within its parent's."""

    prefab: str = setting("", "A file in prefabs/, without .json, that gives whatever isn't given here.")
    model: str = setting("", "A model file, or box, sphere, cylinder or capsule.")
    name: str = setting("", "For `game.find`.")
    tags: tuple[str, ...] = words_setting("For `game.tagged` and `game.near`.")
    position: tuple[float, ...] = setting((0.0, 0.0, 0.0), "In metres.")
    rotation: tuple[float, ...] = setting((0.0, 0.0, 0.0, 1.0), "A quaternion: x, y, z, w.")
    scale: tuple[float, ...] = size_setting("Multiplies its size: one number, or three.")
    colour: str = colour_setting("white", "Multiplies the model's colours.")
    visible: bool = setting(True, "Whether its model is drawn.")
    animation: str = setting("", "One to loop.")
    script: str = setting("", "A Lua or Python file, in which `self` is this entity.")
    body: BodySettings | None = None
    light: LightSettings | None = None
    sound: SoundSettings | None = None
    data: Values = field(default_factory=dict)
    """The game's own values, for `entity.get`."""
    children: tuple["PlacedObject", ...] = ()
    given: tuple[str, ...] = field(default=(), compare=False)
    """The keys that were written. Only these override a prefab."""
    unknown: Values = field(default_factory=dict)

    def over(self, prefab: "PlacedObject") -> "PlacedObject":
        changes = {key: getattr(self, key) for key in self.given if key != "prefab"}
        changes |= {"data": prefab.data | self.data, "children": prefab.children + self.children}
        return replace(prefab, **changes, given=(*prefab.given, *self.given))


PARTS: dict[str, type] = {"body": BodySettings, "light": LightSettings, "sound": SoundSettings}
_OTHER_KEYS = (*PARTS, "data", "children")
DEEPEST = 32


def prefab_name(path: str) -> str:
    """From its path, or its name."""
    return re.sub(r"(?i)^prefabs/|\.json$", "", path)


def prefab_path(name: str) -> str:
    return f"prefabs/{prefab_name(name)}.json"


def read_objects(file: SettingsFile, entries: Any, *keys: str) -> tuple[PlacedObject, ...]:
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise file.error(keys, f'{keys[-1]} must be a list, such as [{{"model": "assets/crate.glb"}}].')
    if len(keys) > 2 * DEEPEST:
        raise file.error(keys, f"children can be nested only {DEEPEST} deep. Flatten them.")
    return tuple(read_object(file, entry, *keys, str(number)) for number, entry in enumerate(entries))


def read_object(file: SettingsFile, entry: Values, *keys: str) -> PlacedObject:
    values, arguments = file.table(entry, *keys), file.arguments(entry, PlacedObject, *keys, also=_OTHER_KEYS)
    for key in [key for key in _OTHER_KEYS if key in values]:
        if key == "children":
            arguments[key] = read_objects(file, values[key], *keys, key)
        elif not isinstance(values[key], dict) and (values[key] is not None or key == "data"):
            raise file.error((*keys, key), f"{key} must be settings in braces. For the usual ones, write {{}}.")
        elif key == "data" or values[key] is None:
            arguments[key] = values[key]
        else:
            arguments[key] = PARTS[key](**file.arguments(values[key], PARTS[key], *keys, key))
    if (shape := arguments.get("model", "").strip().lower()) in SHAPES:
        arguments["model"] = shape
    placed = PlacedObject(**arguments, given=tuple(key for key in values if key in arguments and key != "unknown"))
    for name, value in placed.data.items():
        try:
            plain_copy(value)
        except ValueError as error:
            raise file.error((*keys, "data", name), f"{name}: {error}") from None
    if math.hypot(*placed.rotation) == 0:
        raise file.error((*keys, "rotation"), "rotation is all zeros. For no rotation, write [0, 0, 0, 1].")
    return placed


def object_values(placed: PlacedObject) -> Values:
    """What `read_object` reads."""
    values = {key: getattr(placed, key) for key in placed.given if key not in _OTHER_KEYS} | to_table(placed)
    for key in PARTS:
        if (part := getattr(placed, key)) or key in placed.given:
            values[key] = part and to_table(part)
    others = {"data": placed.data, "children": [*map(object_values, placed.children)]}
    return values | {key: value for key, value in others.items() if value}


def read_model_settings(file: SettingsFile, tables: Any) -> dict[str, ModelSettings]:
    """By path, in lower case."""
    settings = {}
    for path, table in file.table(tables, "models").items():
        arguments = file.arguments(table, ModelSettings, "models", path)
        del arguments["unknown"]
        settings[path] = ModelSettings(**arguments)
    return settings
