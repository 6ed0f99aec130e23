"""One pose at a time, in plain floats, which is quicker than NumPy: position, quaternion and scale, ten in all."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

Pose: TypeAlias = Sequence[float]

IDENTITY: Pose = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0)
POSITION = slice(0, 3)
ROTATION = slice(3, 7)
SCALE = slice(7, 10)


def product(second: Sequence[Any], first: Sequence[Any]) -> tuple[Any, Any, Any, Any]:
    """Of two quaternions, whose parts are floats or arrays."""
    ax, ay, az, aw = second
    bx, by, bz, bw = first
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def inverse(rotation: Sequence[Any]) -> tuple[Any, Any, Any, Any]:
    x, y, z, w = rotation
    return -x, -y, -z, w


def turned(rotation: Sequence[Any], vector: Sequence[Any]) -> tuple[Any, Any, Any]:
    return product(product(rotation, (*vector, 0.0)), inverse(rotation))[:3]


def slerp(start: Sequence[float], end: Sequence[float], share: float) -> tuple[float, ...]:
    """Between two unit quaternions, by the short way."""
    cosine = sum(a * b for a, b in zip(start, end, strict=True))
    angle = math.acos(min(abs(cosine), 1 - 1e-12))
    leaving = math.sin((1 - share) * angle) / math.sin(angle)
    arriving = math.sin(share * angle) / math.sin(angle) * math.copysign(1, cosine)
    return tuple([a * leaving + b * arriving for a, b in zip(start, end, strict=True)])


def mirrored(rotation: Sequence[Any], scale: Sequence[Any]) -> tuple[Any, Any, Any, Any]:
    """A rotation as it appears in the mirrors that negative scales make."""
    x, y, z, w = rotation
    across, up, along = scale
    return x * (1 - 2 * (up * along < 0)), y * (1 - 2 * (across * along < 0)), z * (1 - 2 * (across * up < 0)), w


def to_world(parent: Pose, local: Pose) -> Pose:
    """The world pose of a child. Scales multiply axis by axis, so nothing is ever sheared."""
    offset = turned(parent[ROTATION], [a * b for a, b in zip(local[POSITION], parent[SCALE], strict=True)])
    return (
        *(a + b for a, b in zip(parent[POSITION], offset, strict=True)),
        *product(parent[ROTATION], mirrored(local[ROTATION], parent[SCALE])),
        *(a * b for a, b in zip(parent[SCALE], local[SCALE], strict=True)),
    )


def to_local(parent: Pose, world: Pose) -> Pose:
    """Undoes `to_world`."""
    back = inverse(parent[ROTATION])
    scale = [size or 1.0 for size in parent[SCALE]]
    offset = turned(back, [a - b for a, b in zip(world[POSITION], parent[POSITION], strict=True)])
    return (
        *(a / b for a, b in zip(offset, scale, strict=True)),
        *mirrored(product(back, world[ROTATION]), parent[SCALE]),
        *(a / b for a, b in zip(world[SCALE], scale, strict=True)),
    )
