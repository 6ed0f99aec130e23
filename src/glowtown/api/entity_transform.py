"""Where an entity is."""

import math

from glowtown.api.entity_base import EntityBase
from glowtown.core import checks, fields
from glowtown.core.api import Point, Rotation, Vec3
from glowtown.core.poses import POSITION, ROTATION, SCALE, product, to_world, turned
from glowtown.core.quat import Quat


class EntityTransform(EntityBase):
    __slots__ = ()

    @property
    def position(self) -> Vec3:
        """In the world, in metres."""
        x, y, z = self._read(POSITION)
        return x, y, z

    @position.setter
    def position(self, value: Point) -> None:
        self._runtime.entities.place(self._row(), POSITION, checks.point(value, "position"))

    @property
    def local_position(self) -> Vec3:
        """Within its parent."""
        entities, row = self._runtime.entities, self._row()
        if row not in entities.parents:
            return self.position
        x, y, z = entities.children[entities.parents[row]][row][POSITION]
        return x, y, z

    @local_position.setter
    def local_position(self, value: Point) -> None:
        entities, row, place = self._runtime.entities, self._row(), checks.point(value, "local_position")
        if row in entities.parents:
            x, y, z = to_world(entities.poses[entities.parents[row]].tolist(), (*place, 0, 0, 0, 1, 1, 1, 1))[:3]
            place = x, y, z
        entities.place(row, POSITION, place)

    @property
    def rotation(self) -> Quat:
        """In the world."""
        return Quat(*self._read(ROTATION))

    @rotation.setter
    def rotation(self, value: Rotation) -> None:
        self._runtime.entities.place(self._row(), ROTATION, checks.rotation(value))

    @property
    def scale(self) -> Vec3:
        """In the world. Set it to one number, or three."""
        x, y, z = self._read(SCALE)
        return x, y, z

    @scale.setter
    def scale(self, value: float | Point) -> None:
        self._runtime.entities.place(self._row(), SCALE, fields.size(value, "scale"))

    @property
    def forward(self) -> Vec3:
        """The way that its +Z points."""
        return turned(self._read(ROTATION), (0.0, 0.0, 1.0))

    def move(self, offset: Point) -> None:
        """Add to its position."""
        (x, y, z), (dx, dy, dz) = self._read(POSITION), checks.point(offset, "offset")
        self._runtime.entities.place(self._row(), POSITION, (x + dx, y + dy, z + dz))

    def turn(self, degrees: float, axis: Point = (0, 1, 0)) -> None:
        """About one of the world's axes, anticlockwise as seen from its tip."""
        half = math.radians(checks.number(degrees, "degrees")) / 2
        turn = *(part * math.sin(half) for part in checks.direction(axis, "axis")), math.cos(half)
        self.rotation = product(turn, self._read(ROTATION))

    def look_at(self, target: Point) -> None:
        """Point its +Z at a place, staying upright."""
        x, y, z = (to - at for to, at in zip(checks.point(target, "target"), self._read(POSITION), strict=True))
        if x or y or z:
            yaw, pitch = math.atan2(x, z) / 2, math.atan2(-y, math.hypot(x, z)) / 2
            self.rotation = product((0, math.sin(yaw), 0, math.cos(yaw)), (math.sin(pitch), 0, 0, math.cos(pitch)))

    def _read(self, part: slice) -> list[float]:
        values: list[float] = self._runtime.entities.poses[self._row(), part].tolist()
        return values
