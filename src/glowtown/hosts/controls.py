"""Turns a host's events into camera moves and into each tick's `Actions`."""

import math

from glowtown.city.model import CityModel
from glowtown.city.rays import cast_ray
from glowtown.core.arrays import Vec3
from glowtown.hosts.events import Button, Event, FocusLost, Pointer, Wheel
from glowtown.render.cameras import Camera, FirstPersonCamera, FollowCamera, OrbitCamera, heading, roofline
from glowtown.render.overlay import Entry
from glowtown.render.view import View
from glowtown.world.actions import Actions
from glowtown.world.world import EYE_METRES

_BINDINGS = {
    "forward": {"KeyW", "ArrowUp"},
    "back": {"KeyS", "ArrowDown"},
    "left": {"KeyA", "ArrowLeft"},
    "right": {"KeyD", "ArrowRight"},
    "run": {"ShiftLeft", "ShiftRight"},
    "fire": {"MouseLeft", "Space"},
}
_CAMERA_KEYS = ("Digit1", "Digit2", "Digit3")
_RADIANS_PER_PIXEL = 0.003
_ZOOM_PER_NOTCH = 0.87


class Controls:
    def __init__(self, city: CityModel, aim: Vec3, fixed_camera: bool) -> None:
        self._city, self._roofline = city, roofline(city)
        self._cameras: list[Camera] = [FollowCamera()]
        if not fixed_camera:
            self._cameras += [FirstPersonCamera(), OrbitCamera()]
        self.camera = self._cameras[0]
        self.wants_pointer_lock = False
        self._facing = math.atan2(aim[0], aim[2])
        self._held: set[str] = set()
        self._pressed: set[str] = set()
        """Since the last tick, so that a tap between two ticks still counts."""
        self._pointer = (0.0, 0.0)

    @property
    def first_person(self) -> bool:
        return isinstance(self.camera, FirstPersonCamera)

    def hints(self) -> tuple[Entry, ...]:
        hints = [("WASD", "walk"), ("Shift", "run"), ("Click", "blast")]
        if isinstance(self.camera, OrbitCamera):
            hints.append(("Right drag", "turn"))
        hints.append(("Esc", "free mouse") if self.first_person else ("Wheel", "zoom"))
        if len(self._cameras) > 1:
            hints.append(("C", "camera"))
        return tuple(hints)

    def handle(self, event: Event) -> None:
        match event:
            case Button(name, down=False):
                self._held.discard(name)
            case Button("MouseLeft") if self.first_person and not self.wants_pointer_lock:
                self.wants_pointer_lock = True
            case Button("Escape"):
                self.wants_pointer_lock = False
            case Button("KeyC"):
                self._choose_camera((self._cameras.index(self.camera) + 1) % len(self._cameras))
            case Button(name) if name in _CAMERA_KEYS[: len(self._cameras)]:
                self._choose_camera(_CAMERA_KEYS.index(name))
            case Button(name):
                self._held.add(name)
                self._pressed.add(name)
            case Pointer(x, y, dx, dy):
                self._pointer = x, y
                if self.wants_pointer_lock or "MouseRight" in self._held:
                    self.camera.turn(-dx * _RADIANS_PER_PIXEL, -dy * _RADIANS_PER_PIXEL)
            case Wheel(notches):
                self.camera.zoom(_ZOOM_PER_NOTCH ** min(max(notches, -20), 20))
            case FocusLost():
                self._held.clear()
                self.wants_pointer_lock = False

    def take_actions(self, feet: Vec3, size: tuple[int, int]) -> Actions:
        down, self._pressed = self._held | self._pressed, set()
        active = {action for action, names in _BINDINGS.items() if names & down}
        ahead = ("forward" in active) - ("back" in active)
        right = ("right" in active) - ("left" in active)
        sin, cos = math.sin(self.camera.yaw), math.cos(self.camera.yaw)
        move = ahead * sin - right * cos, ahead * cos + right * sin

        aim = None
        if isinstance(self.camera, FirstPersonCamera):
            aim = heading(self.camera.yaw, self.camera.pitch)
        elif "MouseLeft" in down:
            aim = self._aim_at_pointer(self.camera.view(feet).fitted(size), feet)
        x, z = (aim[0], aim[2]) if aim else move
        if x or z:
            self._facing = math.atan2(x, z)
        return Actions(move, aim, run="run" in active, fire="fire" in active)

    def _choose_camera(self, index: int) -> None:
        self.camera = self._cameras[index]
        if not isinstance(self.camera, FollowCamera):
            self.camera.yaw = self._facing
        self.wants_pointer_lock = self.first_person

    def _aim_at_pointer(self, view: View, feet: Vec3) -> Vec3:
        """Toward the wall under the pointer. Over bare ground or a roof, a level shot in that direction."""
        ray = view.ray(*self._pointer)

        def along_ray(distance: float) -> Vec3:
            return (view.eye[0] + ray[0] * distance, view.eye[1] + ray[1] * distance, view.eye[2] + ray[2] * distance)

        skip = max((self._roofline - view.eye[1]) / ray[1], 0) if ray[1] < 0 else 0
        hit = cast_ray(self._city, along_ray(skip), ray, reach=400)
        if hit is None:
            return ray
        x, y, z = along_ray(skip + hit)
        storeys = y / self._city.level.floor_metres
        if abs(storeys - round(storeys)) < 1e-6:
            x, _, z = along_ray((feet[1] - view.eye[1]) / ray[1]) if ray[1] < 0 else (x, y, z)
            y = feet[1] + EYE_METRES
        return x - feet[0], y - feet[1] - EYE_METRES, z - feet[2]
