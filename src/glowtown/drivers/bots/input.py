"""What a bot has asked for, and the `Actions` that come of it."""

import math

from glowtown.core.arrays import Float3
from glowtown.drivers.bots.walker import STILL, Walker
from glowtown.runtime.runtime import Runtime
from glowtown.world.actions import Actions
from glowtown.world.camera import CameraSettings
from glowtown.world.world import EYE_METRES

_POINTER_METRES = 40.0
_DOWN = (0.0, -1.0, 0.0)


class BotInput:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.walker = Walker(runtime)
        self.move: tuple[float, float] | None = STILL
        """None while the walker leads."""
        self.run = False
        self.target: Float3 | None = None
        self.held: set[str] = set()
        self.presses: set[str] = set()
        self._last_pressed: set[str] = set()

    def take_actions(self) -> Actions:
        # A button must come up between two presses, or the game would see one.
        pressed = self._last_pressed = self.presses - self._last_pressed
        self.presses -= pressed
        move = self.walker.step(self.run or "run" in self.held) if self.move is None else self.move
        held = frozenset(self.held | pressed | ({"run"} if self.run and move != STILL else set()))
        aim = pointer = None
        if self.target:
            world = self._runtime.simulation.world
            x, y, z = self.target
            feet = world.players.position[world.viewer].tolist()
            aim = x - feet[0], y - feet[1] - EYE_METRES if abs(y - feet[1]) > 0.01 else 0.0, z - feet[2]
            pointer = _ray_onto(self.target, world.camera)
        return Actions(move, aim, "run" in held, "fire" in held, held, pointer)


def _ray_onto(target: Float3, camera: CameraSettings) -> tuple[Float3, Float3]:
    """As a person's pointer would be. Only a placed camera's eye is known here, and the others mostly look down."""
    x, y, z = target
    dx, dy, dz = x - camera.eye[0], y - camera.eye[1], z - camera.eye[2]
    if camera.mode == "placed" and (length := math.sqrt(dx * dx + dy * dy + dz * dz)):
        return camera.eye, (dx / length, dy / length, dz / length)
    return (x, y + _POINTER_METRES, z), _DOWN
