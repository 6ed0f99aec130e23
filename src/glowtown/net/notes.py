"""The small and varied parts of a world, as JSON: how each is written, and how it is checked on arrival."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from glowtown.city.model import CityModel
from glowtown.core import checks
from glowtown.core.arrays import Float3
from glowtown.core.poses import IDENTITY, Pose
from glowtown.net.wire import plain_text
from glowtown.world.camera import CameraSettings, checked_camera
from glowtown.world.falls import Fall
from glowtown.world.particles import LONGEST_LIFE_SECONDS, MOST_IN_A_BURST, Burst
from glowtown.world.world import Shot

Groups = Mapping[str, Mapping[str, Any]]


class GroupWriter:
    """Named groups of values, of which only the changes are sent. A value is never None, which removes one."""

    def __init__(self) -> None:
        self._sent: dict[str, dict[str, Any]] = {}

    def changes(self, groups: Groups) -> dict[str, Any]:
        changes = {}
        for name, now in groups.items():
            if now != (before := self._sent.get(name, {})):
                changed = {key: value for key, value in now.items() if before.get(key) != value}
                changes[name] = dict.fromkeys(before.keys() - now.keys()) | changed
                self._sent[name] = dict(now)
        return changes


def merge(group: dict[str, Any], changes: Mapping[str, Any], most: int) -> None:
    for key, value in changes.items():
        if value is None:
            group.pop(key, None)
        else:
            group[key] = value
    if len(group) > most:
        raise ValueError("it keeps too many values")


def written(record: object, digits: int = 3) -> tuple[Any, ...]:
    """A dataclass's fields, in order."""

    def short(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(short, value))
        return round(value, digits) if isinstance(value, float) else value

    return tuple(map(short, vars(record).values()))


def read_camera(*values: Any) -> CameraSettings:
    return checked_camera(**dict(zip((field.name for field in fields(CameraSettings)), values, strict=False)))


def read_pose(values: Any) -> Pose:
    if len(pose := [checks.number(part, "A pose") for part in values]) != len(IDENTITY):
        raise ValueError("a pose has the wrong size")
    return pose


def read_fall(
    city: CityModel, floor: Any, count: Any, base: Any, metres: Any, start: Any, took: Any, lean: Any
) -> Fall:
    building = city.floors.building[checks.whole(floor, "floor", 0, len(city.floors) - 1)]
    above = int(city.buildings.first_floor[building]) + int(city.buildings.floor_count[building]) - floor
    x, z = (checks.number(part, "lean", -10, 10) for part in lean)
    times = checks.number(start, "start"), checks.number(took, "seconds", 0.01, 100)
    count = checks.whole(count, "count", 1, above)
    metres = checks.number(metres, "metres", 0, 1e5)
    return Fall(int(floor), count, _point(base), metres, *times, (x, z))


def read_shot(tick: Any, origin: Any, end: Any, hit: Any, radius: Any, only_seen: Any = False) -> Shot:
    radius = min(checks.amount(radius, "radius"), 1e6)
    return Shot(checks.whole(tick, "tick", 0, 2**32), _point(origin), _point(end), bool(hit), radius, bool(only_seen))


def read_burst(kind: Any, position: Any, count: Any, colour: Any, size: Any, seconds: Any, *rest: Any) -> Burst:
    speed, velocity, extent, growth, gravity, glow, floor, delay, texture, crisp = rest
    red, green, blue, opacity = (checks.number(part, "colour", 0, 100) for part in colour)
    return Burst(
        "chip" if kind == "chip" else "puff",
        _point(position),
        checks.whole(count, "count", 0, MOST_IN_A_BURST),
        (red, green, blue, opacity),
        checks.number(size, "size", 0, 1000),
        checks.number(seconds, "seconds", 0.001, LONGEST_LIFE_SECONDS),
        checks.number(speed, "speed"),
        _point(velocity),
        _point(extent),
        checks.number(growth, "growth"),
        checks.number(gravity, "gravity"),
        checks.number(glow, "glow"),
        checks.number(floor, "floor"),
        checks.number(delay, "delay"),
        plain_text(texture, 1000),
        bool(crisp),
    )


def _point(value: Any) -> Float3:
    x, y, z = (checks.number(part, "A coordinate", -2e9, 2e9) for part in value)
    return x, y, z
