"""Turns a host's events into camera moves and into each tick's `Actions`."""

import math
from collections.abc import Mapping, Sequence

from glowtown.city.model import CityModel
from glowtown.city.rays import WHOLE, Cut, trace_ray
from glowtown.core.arrays import Float3
from glowtown.core.buttons import FOCUS_LOST, MOUSE_BUTTONS, KeyboardLayout
from glowtown.hosts.camera_control import CameraControl
from glowtown.hosts.events import Button, Drag, Event, FocusLost, LockRefused, Pointer, Stick, Touch, TouchAction, Wheel
from glowtown.render.camera.cameras import roofline
from glowtown.render.camera.view import View
from glowtown.render.overlay import Entry
from glowtown.runtime.input import DEFAULT_BINDINGS, PointerLock, key_directions
from glowtown.world.actions import Actions, InputDevice, PointerState
from glowtown.world.world import EYE_METRES, TICK_SECONDS

_CAMERA_KEYS = ("Digit1", "Digit2", "Digit3")
_STICK_DEGREES_PER_SECOND = math.degrees(2.6)
_MOUSE_DEGREES_PER_PIXEL = math.degrees(0.003)
_FINGER_DEGREES_PER_PIXEL = 2 * _MOUSE_DEGREES_PER_PIXEL
_ZOOM_PER_NOTCH = 0.87


class Controls:
    def __init__(
        self, city: CityModel, aim: Float3, fixed_camera: bool, bindings: Mapping[str, Sequence[str]] = DEFAULT_BINDINGS
    ) -> None:
        """The game may change `bindings` at any time."""
        self._bindings = bindings
        self.use_city(city)
        self.camera = CameraControl(fixed_camera)
        self.wants_pointer_lock = False
        self._keyboard = KeyboardLayout()
        self._asked_lock = PointerLock()
        self._look = (0.0, 0.0)
        self._wheel = 0.0
        """This and the look are since the last tick."""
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

    @property
    def first_person(self) -> bool:
        return self.camera.rig.mode == "first_person"

    @property
    def follows(self) -> bool:
        return self.camera.rig.mode == "follow"

    @property
    def locks_on_click(self) -> bool:
        return self._may_lock and not self.wants_pointer_lock

    def obey_lock(self, asked: PointerLock, has_menu: bool) -> None:
        """Unless the game has asked for a lock, a menu frees the pointer."""
        is_new = asked != self._asked_lock
        self._asked_lock = asked
        if asked.wanted and is_new:
            self.wants_pointer_lock = self.device != "touch"
        elif not self._may_lock or (has_menu and not asked.wanted):
            self.wants_pointer_lock = False

    def hints(self) -> tuple[Entry, ...]:
        follows = self.follows
        can_switch = bool(self.camera.choices)
        if self.device == "touch":
            last = ("Pinch right side", "zoom") if follows else ("Drag right side", "turn")
            return ("Drag left side", "walk"), ("Tap", "blast"), last
        if self.device == "gamepad":
            hints = [
                ("Left stick", "walk"),
                ("Right stick", "aim" if follows else "turn"),
                ("RT", "blast"),
                ("LT", "run"),
                ("B", "jump"),
            ]
            return (*hints, *[("Y", "camera")] * can_switch)
        label = self._keyboard.label
        walking = "".join(map(label, ("KeyW", "KeyA", "KeyS", "KeyD")))
        hints = [(walking, "walk"), ("Shift", "run"), (label("KeyF"), "jump"), ("Click", "blast")]
        if self.camera.rig.can_turn and not self._may_lock:
            hints.append(("Right drag", "turn"))
        hints.append(("Esc", "free mouse") if self._may_lock else ("Wheel", "zoom"))
        return (*hints, *[(label("KeyC"), "camera")] * can_switch, ("F3", "figures"), ("F1", "hide"))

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
                turns = self.wants_pointer_lock or "MouseRight" in self._held
                self._note_look(dx * _MOUSE_DEGREES_PER_PIXEL, -dy * _MOUSE_DEGREES_PER_PIXEL, turns)
            case Stick(name):
                self.sticks[name] = event
            case TouchAction(action, down=False):
                self.touched.discard(action)
            case TouchAction(action):
                self.touched.add(action)
                self._tapped.add(action)
                if action == "camera":
                    self.next_camera()
            case Drag(dx, dy):
                self._note_look(dx * _FINGER_DEGREES_PER_PIXEL, -dy * _FINGER_DEGREES_PER_PIXEL, turns=True)
            case Wheel(notches):
                self._wheel += notches
                self.camera.zoom(_ZOOM_PER_NOTCH ** min(max(notches, -20), 20))
            case KeyboardLayout():
                self._keyboard = event
            case LockRefused():
                self.wants_pointer_lock = False
            case FocusLost():
                self._held.clear()
                self._pressed.add(FOCUS_LOST)
                self.touched.clear()
                self.wants_pointer_lock = False

    def advance(self, seconds: float) -> None:
        """A stick turns the camera for as long as it leans."""
        look = self.sticks["look"]
        turn = _STICK_DEGREES_PER_SECOND * seconds
        self.camera.turn(look.x * turn, look.y * turn)

    def next_camera(self) -> None:
        if choices := self.camera.choices:
            self._choose_camera((choices.index(self.camera.rig.given.mode) + 1) % len(choices))

    def take_actions(self, feet: Float3, view: View, cut: Cut = WHOLE) -> Actions:
        """`view` is fitted to the screen. The pointer sees through the buildings in `cut`, which are drawn open."""
        rig = self.camera.rig
        down = self._held | self._pressed
        self._pressed = set()
        at = (0.0, 0.0) if self.wants_pointer_lock else self._clicked_at or self._pointer
        self._clicked_at = None
        active = frozenset(action for action, names in self._bindings.items() if not down.isdisjoint(names))
        active = active | self.touched | self._tapped
        self._tapped = set()
        stick, look = self.sticks["move"], self.sticks["look"]
        right, ahead = key_directions(active)
        move = rig.on_the_ground(right + stick.x, ahead + stick.y)

        aim = None
        if "TouchTap" in down or any(self._aims(button) for button in MOUSE_BUTTONS if button in down):
            aim = self._aim_at_pointer(view, at, feet, cut)
        elif self.first_person or (self.wants_pointer_lock and rig.can_turn):
            aim = rig.direction
        elif self.follows and (look.x or look.y):
            x, z = rig.on_the_ground(look.x, look.y)
            aim = x, 0, z
        x, z = (aim[0], aim[2]) if aim else move
        if x or z:
            self._facing = math.atan2(x, z)
        # The stick counts by the tick, since frames don't fall evenly between them.
        turn = _STICK_DEGREES_PER_SECOND * TICK_SECONDS
        looked = self._look[0] + look.x * turn, self._look[1] + look.y * turn
        wheel = self._wheel
        self._look = (0.0, 0.0)
        self._wheel = 0.0
        return Actions(
            move,
            aim,
            "run" in active,
            "fire" in active,
            active,
            (view.eye, view.ray(*at)),
            self.device,
            looked,
            wheel,
            rig.given,
            self._pointer_state,
        )

    @property
    def _may_lock(self) -> bool:
        wanted = self._asked_lock.wanted
        return self.first_person if wanted is None else wanted

    @property
    def _pointer_state(self) -> PointerState:
        """A finger or a gamepad has no pointer to lose."""
        if self.wants_pointer_lock:
            return "locked"
        return "escaped" if self._may_lock and self.device == "keys" else "free"

    def _note_look(self, right: float, up: float, turns: bool) -> None:
        self._look = self._look[0] + right, self._look[1] + up
        if turns:
            self.camera.turn(right, up)

    def _aims(self, button: str) -> bool:
        """In the other views the right button turns the camera."""
        return not self.first_person if button == "MouseLeft" else self.follows and self._is_bound(button)

    def _is_bound(self, button: str) -> bool:
        return any(button in names for names in self._bindings.values())

    def _press(self, name: str) -> None:
        if name == "MouseLeft" and self.locks_on_click:
            self.wants_pointer_lock = True
            return
        self._held.add(name)
        self._pressed.add(name)
        if name == "TouchTap" or name in MOUSE_BUTTONS:
            self._clicked_at = self._pointer
        if name == "Escape":
            self.wants_pointer_lock = False
        elif name in self._bindings["camera"]:
            self.next_camera()
        elif name in _CAMERA_KEYS[: len(self.camera.choices)] and not self._is_bound(name):
            self._choose_camera(_CAMERA_KEYS.index(name))

    def _choose_camera(self, index: int) -> None:
        self.camera.choose(self.camera.choices[index], self._facing)
        if self._asked_lock.wanted is None:
            self.wants_pointer_lock = self.first_person and self.device == "keys"

    def _aim_at_pointer(self, view: View, at: tuple[float, float], feet: Float3, cut: Cut) -> Float3:
        """Toward the wall under the pointer. Over bare ground or a roof, a level shot in that direction."""
        ray = view.ray(*at)

        def along_ray(distance: float) -> Float3:
            return (view.eye[0] + ray[0] * distance, view.eye[1] + ray[1] * distance, view.eye[2] + ray[2] * distance)

        skip = max((roofline(self._city) - view.eye[1]) / ray[1], 0) if ray[1] < 0 else 0
        hit = trace_ray(self._city, along_ray(skip), ray, 400, cut, through_windows=False)
        if hit is None:
            return ray
        x, y, z = along_ray(skip + hit.distance)
        if hit.wall < 0 and not self.first_person:
            x, _, z = along_ray((feet[1] - view.eye[1]) / ray[1]) if ray[1] < 0 else (x, y, z)
            y = feet[1] + EYE_METRES
        return x - feet[0], y - feet[1] - EYE_METRES, z - feet[2]
