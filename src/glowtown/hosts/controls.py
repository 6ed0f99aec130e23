"""Turns a host's events into camera moves and into each tick's `Actions`."""

import math
from collections.abc import Mapping, Sequence

from glowtown.city.model import CityModel
from glowtown.city.rays import cast_ray
from glowtown.core.arrays import Float3
from glowtown.core.buttons import MOUSE_BUTTONS
from glowtown.hosts.events import Button, Drag, Event, FocusLost, Pointer, Stick, Touch, TouchAction, Wheel
from glowtown.render.camera import cameras
from glowtown.render.camera.view import View
from glowtown.render.overlay import Entry
from glowtown.runtime.input import DEFAULT_BINDINGS
from glowtown.world.actions import Actions, InputDevice
from glowtown.world.world import EYE_METRES

_CAMERA_KEYS = ("Digit1", "Digit2", "Digit3")
_STICK_RADIANS_PER_SECOND = 2.6
_RADIANS_PER_PIXEL = 0.003
_ZOOM_PER_NOTCH = 0.87


class Controls:
    def __init__(
        self, city: CityModel, aim: Float3, fixed_camera: bool, bindings: Mapping[str, Sequence[str]] = DEFAULT_BINDINGS
    ) -> None:
        """The game may change `bindings` at any time."""
        self._bindings = bindings
        self.use_city(city)
        self.rig = cameras.CameraRig(fixed_camera)
        self.wants_pointer_lock = False
        self._facing = math.atan2(aim[0], aim[2])
        self._held: set[str] = set()
        self._pressed: set[str] = set()
        """Since the last tick, so that a tap between two ticks still counts."""
        self.touched: set[str] = set()
        """The actions whose touch buttons are held."""
        self._tapped: set[str] = set()
        self._pointer = (0.0, 0.0)
        self._clicked_at: tuple[float, float] | None = None
        """Since the last tick, so that a click lands where it was made, though the pointer has moved on."""
        self.device: InputDevice = "keys"
        """Whichever was used last."""
        self.sticks = {"move": Stick("move", 0, 0), "look": Stick("look", 0, 0)}

    def use_city(self, city: CityModel) -> None:
        self._city = city
        self._roofline = cameras.roofline(city)

    @property
    def camera(self) -> cameras.Camera:
        return self.rig.camera

    @property
    def first_person(self) -> bool:
        return isinstance(self.camera, cameras.FirstPersonCamera)

    @property
    def follows(self) -> bool:
        return isinstance(self.camera, cameras.FollowCamera)

    def hints(self) -> tuple[Entry, ...]:
        follows = self.follows
        can_switch = len(self.rig.choices) > 1
        if self.device == "touch":
            last = ("Pinch right side", "zoom") if follows else ("Drag right side", "turn")
            return ("Drag left side", "walk"), ("Tap", "blast"), last
        if self.device == "gamepad":
            hints = [
                ("Left stick", "walk"),
                ("Right stick", "aim" if follows else "turn"),
                ("RT", "blast"),
                ("LT", "run"),
            ]
            return (*hints, *[("Y", "camera")] * can_switch)
        hints = [("WASD", "walk"), ("Shift", "run"), ("Click", "blast")]
        if isinstance(self.camera, cameras.OrbitCamera):
            hints.append(("Right drag", "turn"))
        hints.append(("Esc", "free mouse") if self.first_person else ("Wheel", "zoom"))
        return (*hints, *[("C", "camera")] * can_switch, ("F3", "figures"), ("F1", "hide"))

    def note_device(self, event: Event) -> None:
        """For every event, even one that a menu takes."""
        match event:
            case Button(name, down=True):
                self.device = "gamepad" if name.startswith("Pad") else "touch" if name.startswith("Touch") else "keys"
            case Stick(_, x, y, anchor) if x or y:
                self.device = "touch" if anchor else "gamepad"
            case Touch():
                self.device = "touch"

    def handle(self, event: Event) -> None:
        self.note_device(event)
        match event:
            case Button(name, down=False):
                self._held.discard(name)
            case Button(name):
                self._press(name)
            case Pointer(x, y, dx, dy):
                self._pointer = x, y
                if self.wants_pointer_lock or "MouseRight" in self._held:
                    self.camera.turn(-dx * _RADIANS_PER_PIXEL, -dy * _RADIANS_PER_PIXEL)
            case Stick(name):
                self.sticks[name] = event
            case TouchAction(action, down=False):
                self.touched.discard(action)
            case TouchAction(action):
                self.touched.add(action)
                self._tapped.add(action)
                if action == "camera":
                    self._next_camera()
            case Drag(dx, dy):
                self.camera.turn(-dx * _RADIANS_PER_PIXEL * 2, -dy * _RADIANS_PER_PIXEL * 2)
            case Wheel(notches):
                self.camera.zoom(_ZOOM_PER_NOTCH ** min(max(notches, -20), 20))
            case FocusLost():
                self._held.clear()
                self.touched.clear()
                self.wants_pointer_lock = False

    def advance(self, seconds: float) -> None:
        """A stick turns the camera for as long as it leans."""
        look = self.sticks["look"]
        turn = _STICK_RADIANS_PER_SECOND * seconds
        self.camera.turn(-look.x * turn, look.y * turn)

    def take_actions(
        self, feet: Float3, size: tuple[int, int], cut: frozenset[int] = frozenset(), watched: Float3 | None = None
    ) -> Actions:
        """`cut` is the buildings that are drawn as an open ground floor, through which the pointer sees.

        `watched` is the camera's subject, if that isn't the player.
        """
        view = self.camera.view(watched or feet).fitted(size)
        down = self._held | self._pressed
        self._pressed = set()
        at = self._clicked_at or self._pointer
        self._clicked_at = None
        active = frozenset(action for action, names in self._bindings.items() if not down.isdisjoint(names))
        active = active | self.touched | self._tapped
        self._tapped = set()
        stick, look = self.sticks["move"], self.sticks["look"]
        right = ("right" in active) - ("left" in active) + stick.x
        move = self._on_the_ground(right, ("forward" in active) - ("back" in active) + stick.y)

        aim = None
        if "TouchTap" in down or any(self._aims(button) for button in MOUSE_BUTTONS if button in down):
            aim = self._aim_at_pointer(view, at, feet, cut)
        elif isinstance(self.camera, cameras.FirstPersonCamera):
            aim = cameras.heading(self.camera.yaw, self.camera.pitch)
        elif isinstance(self.camera, cameras.FollowCamera) and (look.x or look.y):
            x, z = self._on_the_ground(look.x, look.y)
            aim = x, 0, z
        x, z = (aim[0], aim[2]) if aim else move
        if x or z:
            self._facing = math.atan2(x, z)
        pointer = view.eye, view.ray(*((0, 0) if self.wants_pointer_lock else at))
        return Actions(move, aim, "run" in active, "fire" in active, active, pointer, self.device)

    def _aims(self, button: str) -> bool:
        """In the other views the right button turns the camera."""
        return not self.first_person if button == "MouseLeft" else self.follows and self._is_bound(button)

    def _is_bound(self, button: str) -> bool:
        return any(button in names for names in self._bindings.values())

    def _on_the_ground(self, right: float, ahead: float) -> tuple[float, float]:
        """A direction on the screen, as the world's (x, z)."""
        sin, cos = math.sin(self.camera.yaw), math.cos(self.camera.yaw)
        return ahead * sin - right * cos, ahead * cos + right * sin

    def _press(self, name: str) -> None:
        if name == "MouseLeft" and self.first_person and not self.wants_pointer_lock:
            self.wants_pointer_lock = True
            return
        self._held.add(name)
        self._pressed.add(name)
        if name == "TouchTap" or name in MOUSE_BUTTONS:
            self._clicked_at = self._pointer
        if name == "Escape":
            self.wants_pointer_lock = False
        elif name in self._bindings["camera"]:
            self._next_camera()
        elif name in _CAMERA_KEYS[: len(self.rig.choices)] and not self._is_bound(name):
            self._choose_camera(_CAMERA_KEYS.index(name))

    def _next_camera(self) -> None:
        if len(choices := self.rig.choices) > 1:
            self._choose_camera((choices.index(self.camera) + 1) % len(choices))

    def _choose_camera(self, index: int) -> None:
        self.rig.camera = self.rig.choices[index]
        if not isinstance(self.camera, cameras.FollowCamera):
            self.camera.yaw = self._facing
        self.wants_pointer_lock = self.first_person and self.device == "keys"

    def _aim_at_pointer(self, view: View, at: tuple[float, float], feet: Float3, cut: frozenset[int]) -> Float3:
        """Toward the wall under the pointer. Over bare ground or a roof, a level shot in that direction."""
        ray = view.ray(*at)

        def along_ray(distance: float) -> Float3:
            return (view.eye[0] + ray[0] * distance, view.eye[1] + ray[1] * distance, view.eye[2] + ray[2] * distance)

        skip = max((self._roofline - view.eye[1]) / ray[1], 0) if ray[1] < 0 else 0
        hit = cast_ray(self._city, along_ray(skip), ray, reach=400, cut=cut)
        if hit is None:
            return ray
        x, y, z = along_ray(skip + hit)
        storeys = y / self._city.level.floor_metres
        if abs(storeys - round(storeys)) < 1e-6 and not self.first_person:
            x, _, z = along_ray((feet[1] - view.eye[1]) / ray[1]) if ray[1] < 0 else (x, y, z)
            y = feet[1] + EYE_METRES
        return x - feet[0], y - feet[1] - EYE_METRES, z - feet[2]
