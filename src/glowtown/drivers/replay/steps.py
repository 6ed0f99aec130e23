"""A tick's actions as plain data, and the quick check of what came of them."""

import zlib
from collections.abc import Mapping
from typing import Any, cast, get_args

import numpy as np

from glowtown.core import checks
from glowtown.runtime.runtime import Runtime
from glowtown.world.actions import Actions, InputDevice, PointerState
from glowtown.world.camera import CameraInput, ChosenMode

_DEVICES = get_args(InputDevice)
_POINTER_STATES = get_args(PointerState)
_CAMERA_MODES = get_args(ChosenMode)


def action_values(actions: Actions) -> dict[str, Any]:
    camera = actions.camera
    return {
        "move": [*map(float, actions.move)],
        "aim": None if actions.aim is None else [*map(float, actions.aim)],
        "run": bool(actions.run),
        "fire": bool(actions.fire),
        "held": sorted(actions.held),
        "eye": None if actions.pointer is None else [*map(float, actions.pointer[0])],
        "ray": None if actions.pointer is None else [*map(float, actions.pointer[1])],
        "device": actions.device,
        "look": [*map(float, actions.look)],
        "wheel": float(actions.wheel),
        "camera": camera and [camera.mode, float(camera.yaw), float(camera.pitch), float(camera.zoom)],
        "lock": actions.pointer_state,
    }


def changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """By their text, since 0.0 equals -0.0 and may yet lead elsewhere."""
    return {name: value for name, value in new.items() if repr(value) != repr(old[name])}


def actions_from(values: Mapping[str, Any]) -> Actions:
    """Raises TypeError or ValueError."""
    x, z = (checks.number(part, "move") for part in values["move"])
    aim = None if values["aim"] is None else checks.point(values["aim"], "aim")
    ray = None if values["ray"] is None else (checks.point(values["eye"], "eye"), checks.point(values["ray"], "ray"))
    held = frozenset(checks.text(name, "held") for name in values["held"])
    device = cast(InputDevice, checks.choice(values["device"], "device", _DEVICES))
    right, up = (checks.number(part, "look") for part in values["look"])
    return Actions(
        (x, z),
        aim,
        bool(values["run"]),
        bool(values["fire"]),
        held,
        ray,
        device,
        (right, up),
        checks.number(values["wheel"], "wheel"),
        None if values["camera"] is None else _camera_from(*values["camera"]),
        cast(PointerState, checks.choice(values["lock"], "lock", _POINTER_STATES)),
    )


def _camera_from(mode: Any, *numbers: Any) -> CameraInput:
    yaw, pitch, zoom = (checks.number(part, "camera") for part in numbers)
    return CameraInput(cast(ChosenMode, checks.choice(mode, "camera", _CAMERA_MODES)), yaw, pitch, zoom)


def quick_check(runtime: Runtime) -> int:
    """Of all that moves, and counts of the other changes. It costs the same in a city of any size."""
    world = runtime.simulation.world
    city = runtime.simulation.city
    agents = runtime.simulation.horde.agents
    counts = world.tick, city.revision, city.walls_destroyed, world.entities.revision, runtime.levels, runtime.paused
    check = zlib.crc32(" ".join(str(int(count)) for count in counts).encode())
    poses = world.entities.poses[world.entities.rows()]
    for column in (*vars(world.players).values(), agents.position, agents.health, agents.state, poses):
        check = zlib.crc32(np.ascontiguousarray(column).data, check)
    return check
