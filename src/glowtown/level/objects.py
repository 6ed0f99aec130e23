"""The entities that a level or a prefab places, and how a project's models are imported."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from glowtown.core import checks
from glowtown.core.colour import has_alpha, parse_colour
from glowtown.core.fields import checked, setting, settings_of, size_setting, to_table, with_fields
from glowtown.core.plain_data import plain_copy
from glowtown.core.poses import Pose
from glowtown.level.components import (
    COMPONENTS,
    PARTS,
    SHAPES,
    AnimationSettings,
    Attachment,
    BodySettings,
    Identity,
    LightSettings,
    Look,
    ScriptSettings,
    SoundSettings,
)
from glowtown.level.settings_file import SettingsFile, Values


@dataclass(frozen=True)
class ModelSettings:
    scale: float = setting(1.0, "Multiplies its size, after any units that the file declares.", (1e-9, 1e9))
    up: str = setting("", "The axis that points up in the file.", choices=("", "x", "y", "z"))
    repair: bool = setting(False, "Also make the repairs that need a guess.")


@dataclass(frozen=True)
class PlacedObject(ScriptSettings, Attachment, AnimationSettings, Look, Identity):
    """An entity as a level, a prefab or a script describes it. A child's pose is within its parent's."""

    prefab: str = setting("", "A file in prefabs/, without .json, that gives whatever isn't given here.")
    position: tuple[float, ...] = setting((0.0, 0.0, 0.0), "In metres.")
    rotation: tuple[float, ...] = setting((0.0, 0.0, 0.0, 1.0), "A quaternion: x, y, z, w.")
    scale: tuple[float, ...] = size_setting("Multiplies its size: one number, or three.")
    body: BodySettings | None = None
    light: LightSettings | None = None
    sound: SoundSettings | None = None
    data: Values = field(default_factory=dict)
    """The game's own values, for `entity.get`."""
    children: tuple["PlacedObject", ...] = ()
    given: tuple[str, ...] = field(default=(), compare=False)
    """The keys that were written. Only these override a prefab."""
    unknown: Values = field(default_factory=dict)

    @property
    def pose(self) -> Pose:
        return *self.position, *unit_rotation(self.rotation), *self.scale

    def components(self) -> dict[str, Any]:
        """Those that it has, by name. Keys that weren't known are left behind."""
        found = {}
        own = vars(self)
        for name, component in COMPONENTS.items():
            if component.is_inline:
                if (values := component.values_in(own)) != component.default_values:
                    found[name] = component.from_values(values)
            elif settings := getattr(self, name):
                found[name] = replace(settings, unknown={}) if getattr(settings, "unknown", None) else settings
        return found

    def over(self, prefab: "PlacedObject") -> "PlacedObject":
        changes = {key: getattr(self, key) for key in self.given if key != "prefab"}
        changes |= {"data": prefab.data | self.data, "children": prefab.children + self.children}
        if "opacity" in changes and "colour" not in changes and has_alpha(prefab.colour):
            changes["colour"] = parse_colour(prefab.colour)[:3]  # its alpha was the opacity that is now replaced
        return replace(prefab, **changes, given=(*prefab.given, *self.given))


_SETTINGS = settings_of(PlacedObject)
_PLAIN = PlacedObject()
_OTHER_KEYS = (*PARTS, "data", "children")
DEEPEST = 32


def unit_rotation(rotation: tuple[float, ...]) -> tuple[float, ...]:
    length = math.hypot(*rotation)
    x, y, z, w = rotation
    return x / length, y / length, z / length, w / length


def checked_object(values: Mapping[str, Any]) -> PlacedObject:
    """From keys that a script, a save or a server gives. False takes away a part that a prefab has."""
    given: Values = {}
    for key, value in values.items():
        if key == "position":
            given[key] = checks.point(value, key)
        elif key == "rotation":
            given[key] = checks.rotation(value)
        elif key in _SETTINGS:
            given[key] = checked(_SETTINGS[key], value)
        else:
            given[key] = None if value is False and key in PARTS else COMPONENTS[key].checked(value, key)
    return with_fields(_PLAIN, given | {"given": tuple(given)})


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
    values = file.table(entry, *keys)
    arguments = file.arguments(entry, PlacedObject, *keys, also=_OTHER_KEYS)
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
