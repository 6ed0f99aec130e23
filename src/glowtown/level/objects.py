"""The models that a level places, and how a project's models are imported."""

import math
from dataclasses import dataclass, field
from typing import Any

from glowtown.core.fields import setting
from glowtown.level.settings_file import SettingsFile, Values


@dataclass(frozen=True)
class ModelSettings:
    scale: float = setting(1.0, "Multiplies its size, after any units that the file declares.", (1e-9, 1e9))
    up: str = setting("", "The axis that points up in the file.", choices=("", "x", "y", "z"))
    repair: bool = setting(False, "Also make the repairs that need a guess.")


@dataclass(frozen=True)
class PlacedObject:
    model: str = setting("", "A model file.")
    position: tuple[float, ...] = setting((0.0, 0.0, 0.0), "In metres.")
    rotation: tuple[float, ...] = setting((0.0, 0.0, 0.0, 1.0), "A quaternion: x, y, z, w.")
    scale: float = setting(1.0, "Multiplies its size.", (1e-6, 1e6))
    animation: str = setting("", "One to loop.")
    unknown: Values = field(default_factory=dict)


def read_objects(file: SettingsFile, entries: Any) -> tuple[PlacedObject, ...]:
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise file.error(("objects",), 'objects must be a list, such as [{"model": "assets/crate.glb"}].')
    objects = []
    for number, entry in enumerate(entries):
        keys = "objects", str(number)
        placed = PlacedObject(**file.arguments(entry, PlacedObject, *keys))
        if not placed.model:
            raise file.error(keys, 'this object has no model. Add one, such as "model": "assets/crate.glb".')
        if math.hypot(*placed.rotation) == 0:
            raise file.error((*keys, "rotation"), "rotation is all zeros. For no rotation, write [0, 0, 0, 1].")
        objects.append(placed)
    return tuple(objects)


def read_model_settings(file: SettingsFile, tables: Any) -> dict[str, ModelSettings]:
    """By path, in lower case."""
    settings = {}
    for path, table in file.table(tables, "models").items():
        arguments = file.arguments(table, ModelSettings, "models", path)
        del arguments["unknown"]
        settings[path] = ModelSettings(**arguments)
    return settings
