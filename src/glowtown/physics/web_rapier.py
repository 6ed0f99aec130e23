"""The browser's back end: Rapier as WebAssembly. Its loops over bodies are in the player's physics.js."""

import json
from typing import Any

import numpy as np

from glowtown.core.arrays import Float3, Floats, Ints
from glowtown.physics import interface
from glowtown.physics.interface import Body, Contact, Joint, Motion, Shape, Stepped, Stride, SweepHit


class WebRapier:
    """Descriptions and small answers cross as JSON, and arrays as buffers."""

    def __init__(self) -> None:
        import glowtown_page

        walking = interface.SKIN_METRES, interface.STEP_METRES, interface.SLOPE_RADIANS
        self._world = glowtown_page.physics.makeWorld(*walking, interface.MESH_MARGIN_METRES)

    def clear(self) -> None:
        self._world.clear()

    def set_gravity(self, gravity: Float3) -> None:
        self._call("setGravity", gravity)

    def add_body(self, body: Body) -> int:
        return int(self._call("addBody", vars(body) | {"shapes": [*map(self._stage, body.shapes)]}))

    def set_lining(self, body: int, shapes: tuple[Shape, ...] | None) -> None:
        self._call("setLining", body, None if shapes is None else [*map(self._stage, shapes)])

    def remove_body(self, body: int) -> None:
        self._world.removeBody(body)

    def place(self, bodies: Ints, poses: Floats, glide: bool) -> None:
        self._world.stage(np.column_stack([bodies, poses]).astype(np.float64).ravel())
        self._world.place(glide)

    def motion(self, body: int) -> Motion:
        velocity, spin, sleeping = self._call("motion", body)
        return Motion(_vec3(velocity), _vec3(spin), sleeping)

    def set_motion(self, body: int, velocity: Float3, spin: Float3) -> None:
        self._call("setMotion", body, velocity, spin)

    def push(self, body: int, impulse: Float3, at: Float3 | None) -> None:
        self._call("push", body, impulse, at)

    def add_joint(self, first: int, second: int, joint: Joint) -> int:
        return int(self._call("addJoint", first, second, vars(joint)))

    def remove_joint(self, joint: int) -> None:
        self._world.removeJoint(joint)

    def overlaps(self, body: int) -> list[tuple[int, Float3, float]]:
        return [(other, _vec3(way_out), float(depth)) for other, way_out, depth in self._call("overlaps", body)]

    def move_character(self, body: int, move: Float3, level: bool, ignore: frozenset[int]) -> Stride:
        moved, grounded, met = self._call("moveCharacter", body, move, level, list(ignore))
        obstacles = [(other, _vec3(normal)) for other, normal, _ in met]
        return Stride(_vec3(moved), grounded, obstacles, [_vec3(point) for _, _, point in met])

    def sweep(
        self, body: int, start: Float3, move: Float3, only: int | None, ignore: frozenset[int]
    ) -> SweepHit | None:
        hit = self._call("sweep", body, start, move, only, list(ignore))
        return SweepHit(hit[0], float(hit[1] or 0), _vec3(hit[2]), _vec3(hit[3])) if hit else None

    def raycast(
        self, origin: Float3, direction: Float3, reach: float, ignore: frozenset[int]
    ) -> tuple[int, float, Float3] | None:
        hit = self._call("raycast", origin, direction, reach, list(ignore))
        return (hit[0], float(hit[1]), _vec3(hit[2])) if hit else None

    def step(self, seconds: float) -> Stepped:
        contacts = [
            Contact(first, second, began, float(speed), _vec3(point), _vec3(normal))
            for first, second, began, speed, point, normal in self._call("step", seconds)
        ]
        rows = np.frombuffer(self._world.awake().to_bytes(), np.float64).reshape(-1, 8)
        return Stepped(rows[:, 0].astype(np.intp), rows[:, 1:], contacts)

    def _stage(self, shape: Shape) -> dict[str, object]:
        """Sends its arrays ahead, and returns the rest."""
        for array in (shape.points, shape.triangles):
            if array is not None:
                self._world.stage(array.ravel())
        return {"kind": shape.kind, "size": shape.size, "centre": shape.centre}

    def _call(self, method: str, *arguments: object) -> Any:
        return json.loads(self._world.call(method, json.dumps(arguments)))


def _vec3(numbers: list[float | None]) -> Float3:
    """JSON has no NaN, and writes null instead."""
    x, y, z = (float(number or 0) for number in numbers)
    return x, y, z
