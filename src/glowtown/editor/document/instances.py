"""How an instance relates to its prefab, as values. `Document` makes the edits."""

from dataclasses import replace

from glowtown.editor.document.records import ordered_values
from glowtown.level.json_text import json_bytes
from glowtown.level.objects import PlacedObject
from glowtown.level.project import PREFAB_FORMAT

PLACE = ("position", "rotation")
OWN_TO_AN_INSTANCE = ("name", *PLACE)
_DEFAULT = PlacedObject()


def prefab_bytes(prefab: PlacedObject) -> bytes:
    values = {key: value for key, value in ordered_values(prefab).items() if key != "version"}
    return json_bytes({"version": PREFAB_FORMAT.version} | values)


def with_keys_of(placed: PlacedObject, source: PlacedObject, keys: tuple[str, ...]) -> PlacedObject:
    """Those keys are as `source` has them, written or not."""
    given = *(key for key in placed.given if key not in keys), *(key for key in source.given if key in keys)
    return replace(placed, **{key: getattr(source, key) for key in keys}, given=given)


def without(placed: PlacedObject, keys: tuple[str, ...]) -> PlacedObject:
    return with_keys_of(placed, _DEFAULT, keys)


def overridden_keys(instance: PlacedObject) -> tuple[str, ...]:
    """Those that it has in place of its prefab's, apart from its name and its place."""
    return tuple(key for key in instance.given if key not in (*OWN_TO_AN_INSTANCE, "prefab", "children"))


def merged(instance: PlacedObject, prefab: PlacedObject) -> PlacedObject:
    """One object that says what the two did. `prefab` is as it is written, so any prefabs in it stay prefabs."""
    whole = without(instance, ("prefab",)).over(prefab)
    return replace(whole, given=tuple(dict.fromkeys(whole.given)))


def parts_of(tree: PlacedObject, depth: int = 1) -> list[tuple[PlacedObject, int]]:
    """All its descendants with their depths, each before its own children."""
    return [pair for child in tree.children for pair in ((child, depth), *parts_of(child, depth + 1))]
