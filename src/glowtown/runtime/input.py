"""One player's input: which buttons make which actions, and which are on in this tick."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from glowtown.core.api import Vec3, to_vec3
from glowtown.core.errors import suggest
from glowtown.world.actions import IDLE, Actions
from glowtown.world.camera import CameraRig

DEFAULT_BINDINGS = {
    "forward": ("KeyW", "ArrowUp"),
    "back": ("KeyS", "ArrowDown"),
    "left": ("KeyA", "ArrowLeft"),
    "right": ("KeyD", "ArrowRight"),
    "run": ("ShiftLeft", "ShiftRight", "PadLeftTrigger", "PadLeftBumper", "TouchRun"),
    "fire": ("MouseLeft", "Space", "PadRightTrigger", "PadRightBumper", "PadSouth", "TouchTap"),
    "jump": ("KeyF", "PadEast", "TouchJump"),
    "camera": ("KeyC", "PadNorth", "TouchCamera"),
    "quit": ("Escape",),
}
_QUIET_TICKS = 5


class PointerLock(NamedTuple):
    """What a game asks of the mouse."""

    wanted: bool | None = None
    """With None, it locks in first person."""
    requests: int = 0
    """Rises with each new request, which takes back a pointer that the player has freed."""


class InputState:
    """The hosts read the bindings and the pointer lock, and each tick is given its actions."""

    def __init__(self) -> None:
        self.bindings: dict[str, tuple[str, ...]] = dict(DEFAULT_BINDINGS)
        self.pointer_lock = PointerLock()
        self.actions = IDLE
        self.pressed = self.released = frozenset[str]()
        self.motion = Vec3()
        """The look, and then the wheel."""
        self.sent: set[str] = set()
        self.newest_button: str | None = None
        self._unseen_by_ui = frozenset[str](), frozenset[str]()
        self._unseen_motion = self.motion
        self._ticks_since_request = 0

    @property
    def is_pointer_locked(self) -> bool:
        """It goes by what the game wants until the player is known to have freed it, since input may be late."""
        wanted = self.pointer_lock.wanted
        state = self.actions.pointer_state
        return state == "locked" if wanted is None else wanted and state != "escaped"

    def ask_for_pointer_lock(self, wanted: bool | None) -> None:
        """A script that asks in every tick makes one request, or Escape could never free the pointer."""
        if wanted != self.pointer_lock.wanted or self._ticks_since_request > _QUIET_TICKS:
            self.pointer_lock = PointerLock(wanted, self.pointer_lock.requests + 1)
            if wanted:
                self.actions = replace(self.actions, pointer_state="locked")
        self._ticks_since_request = 0

    def begin_tick(self, actions: Actions, camera: CameraRig) -> None:
        """The camera says which way is forward."""
        if self.sent:
            camera = replace(camera, given=actions.camera or camera.given)
            actions = _with_presses(actions, self.sent - actions.held, camera)
        self.pressed = actions.held - self.actions.held | self.sent
        self.released = self.actions.held - actions.held
        self._unseen_by_ui = self._unseen_by_ui[0] | self.pressed, self._unseen_by_ui[1] | self.released
        self.motion = to_vec3((*actions.look, actions.wheel))
        self._unseen_motion += self.motion
        self._ticks_since_request += 1
        self.actions = actions
        self.sent = set()

    def begin_ui(self) -> None:
        """A frame may follow several ticks or none, and must see each press and each movement once."""
        self.pressed, self.released = self._unseen_by_ui
        self._unseen_by_ui = frozenset(), frozenset()
        self.motion = self._unseen_motion
        self._unseen_motion = Vec3()


def key_directions(held: Collection[str]) -> tuple[int, int]:
    """Rightward and ahead."""
    return ("right" in held) - ("left" in held), ("forward" in held) - ("back" in held)


def _with_presses(actions: Actions, presses: set[str], camera: CameraRig) -> Actions:
    x, z = camera.on_the_ground(*key_directions(presses))
    return replace(
        actions,
        move=(actions.move[0] + x, actions.move[1] + z),
        aim=actions.aim or (camera.direction if camera.mode == "first_person" else None),
        run=actions.run or "run" in presses,
        fire=actions.fire or "fire" in presses,
        held=actions.held | presses,
    )


def known_action(action: str, bound: Collection[str]) -> str:
    if action not in bound:
        raise ValueError(f'There is no action "{action}". Make it with game.input.bind. {suggest(str(action), bound)}')
    return action
