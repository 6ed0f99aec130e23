"""Changing one field of an object, with the checks that a level's file gets."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from glowtown.core.colour import colour_text
from glowtown.core.errors import suggest
from glowtown.core.fields import checked, from_table, settings_of
from glowtown.core.plain_data import plain_copy
from glowtown.core.poses import POSITION, ROTATION, SCALE, Pose
from glowtown.level.components import PARTS
from glowtown.level.objects import PlacedObject

T = TypeVar("T")
_SETTINGS = settings_of(PlacedObject)
_DEFAULT = PlacedObject()
_DECIMALS = 6


def checked_value(schema: Any, name: str, value: Any) -> Any:
    """Numbers are rounded here, and not as they are saved, so that what is shown is what is kept."""
    fields = _SETTINGS if schema is PlacedObject else settings_of(schema)
    if name not in fields:
        raise ValueError(f'There is no setting "{name}". {suggest(str(name), fields)}')
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        value = [_plain(item) for item in value]
    value = checked(fields[name], _plain(value))
    if fields[name].metadata.get("kind") == "colour":
        return colour_text(value)
    if name == "rotation":
        if not (length := math.hypot(*value)):
            raise ValueError("rotation is all zeros. For no rotation, give 0, 0, 0, 1.")
        value = value if abs(length - 1) < 1e-5 else tuple(part / length for part in value)
    return tuple(map(_rounded, value)) if isinstance(value, tuple) else _rounded(value)


def with_setting(settings: T, name: str, value: Any) -> T:
    return replace(settings, **{name: checked_value(settings, name, value)})  # type: ignore[type-var]


def with_field(placed: PlacedObject, inherited: PlacedObject, field: str, value: Any) -> PlacedObject:
    """`inherited` is its prefab, or a default object. `field` may lead into a part or the data: "body.mass"."""
    name, dot, inner = field.partition(".")
    if name in PARTS and dot:
        part = getattr(placed if name in placed.given else inherited, name) or PARTS[name]()
        value = with_setting(part, inner, value)
    elif name in PARTS:
        value = None if value is None or value is False else _part(name, value)
    elif name == "data":
        value = _data({**placed.data, inner: value} if dot else value or {})
        inherited = _DEFAULT  # its data is merged with its prefab's, and doesn't replace it
    else:
        value = checked_value(PlacedObject, field, value)
        inherited = _DEFAULT if name == "prefab" else inherited
    return _with_values(placed, inherited, {name: value})


def with_pose(placed: PlacedObject, inherited: PlacedObject, pose: Pose) -> PlacedObject:
    """A drag does this to every selected object in every frame, so the parts that stay as they are cost nothing."""
    pose = pose.tolist() if isinstance(pose, np.ndarray) else pose
    values = {}
    for key, where in (("position", POSITION), ("rotation", ROTATION), ("scale", SCALE)):
        if (part := tuple(pose[where])) != getattr(placed if key in placed.given else inherited, key):
            values[key] = checked_value(PlacedObject, key, part)
    return _with_values(placed, inherited, values) if values else placed


def _with_values(placed: PlacedObject, inherited: PlacedObject, values: dict[str, Any]) -> PlacedObject:
    """A value is written only where it differs from what the object would have anyway."""
    values = {key: value for key, value in values.items() if key not in placed.given or value != getattr(placed, key)}
    own = {key: value for key, value in values.items() if value != getattr(inherited, key)}
    given = *(key for key in placed.given if key not in values), *own
    return replace(placed, **({key: getattr(_DEFAULT, key) for key in values} | own), given=given)


def _part(name: str, table: Any) -> Any:
    if isinstance(table, Mapping):
        table = {key: checked_value(PARTS[name], key, value) for key, value in table.items()}
    return from_table(PARTS[name], table, name)


def _data(values: Any) -> dict[str, Any]:
    if not isinstance(values, Mapping) or not all(isinstance(key, str) and key for key in values):
        raise TypeError(f"data must be a table with text for keys, not {values!r}.")
    data: dict[str, Any] = json.loads(json.dumps(plain_copy(dict(values)), allow_nan=False))
    return {key: value for key, value in data.items() if value is not None}


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _rounded(value: T) -> T | float:
    """Adding zero turns -0.0 into 0.0."""
    return round(value, _DECIMALS) + 0.0 if isinstance(value, float) else value
