"""Reads the arguments that name a player, an entity or a place."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, TypeAlias

from glowtown.api.entity import Entity, row_of
from glowtown.api.player import Player
from glowtown.core import checks
from glowtown.core.api import Point
from glowtown.core.arrays import Float3
from glowtown.runtime.runtime import Runtime

Target: TypeAlias = Player | Entity | Point
Targets: TypeAlias = Target | Sequence[Target]

_MOST_TARGETS = 64


def place_of(target: Target, name: str) -> Float3:
    return target.position if isinstance(target, Player | Entity) else checks.point(target, name)


def listed(given: Any) -> list[Any]:
    """One point, player or entity, or several."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [given]
    items = list(given)
    return [items] if items and isinstance(items[0], Real) else items


def ids_and_places(runtime: Runtime, targets: Targets, name: str) -> tuple[list[int], list[Float3]]:
    if len(items := listed(targets)) > _MOST_TARGETS:
        raise ValueError(f"A horde can be after at most {_MOST_TARGETS} things at once, not {len(items):,}.")
    ids = set()
    places = []
    for target in items:
        if isinstance(target, Player):
            ids.add(-1 - target._row)
        elif isinstance(target, Entity):
            ids.add(runtime.entities.ids.item(row_of(target, name)))
        elif isinstance(target, Iterable) and not isinstance(target, str):
            places.append(checks.point(target, name))
        else:
            raise TypeError(f"{name} must be a player, an entity, a point (x, y, z) or a list of them, not {target!r}.")
    return sorted(ids), places
