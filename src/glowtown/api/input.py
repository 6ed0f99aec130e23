"""The public handle onto a player's named actions."""

from collections.abc import Sequence
from dataclasses import dataclass

from glowtown.core import checks
from glowtown.core.api import Vec3, to_vec3
from glowtown.core.buttons import BUTTONS
from glowtown.core.errors import suggest
from glowtown.runtime.input import DEFAULT_BINDINGS, InputState, PointerLock, known_action
from glowtown.runtime.players import PlayerList
from glowtown.world.actions import InputDevice

_SPELLINGS = {spelling.lower(): name for name in BUTTONS for spelling in (name, name.removeprefix("Key"))}


@dataclass(frozen=True)
class Ray:
    """A line from a point in one direction, as `game.raycast` takes."""

    origin: Vec3
    """The point that the ray starts from, in metres."""
    direction: Vec3
    """The direction that the ray runs in, of unit length."""


class Input:
    """A player's named actions. Built in: forward, back, left, right, run, fire, camera and quit."""

    __slots__ = ("_own",)

    def __init__(self, state: InputState) -> None:
        self._own = state

    def bind(self, action: str, buttons: Sequence[str] | str) -> None:
        """Make an action, or replace its buttons. They are taken from any built-in action that had them."""
        names = tuple(map(checked_button, [buttons] if isinstance(buttons, str) else buttons))
        checks.text(action, "action")
        for bindings in self._bindings_in_reach():
            for built_in in DEFAULT_BINDINGS:
                bindings[built_in] = tuple(name for name in bindings[built_in] if name not in names)
            bindings[action] = names

    def buttons(self, action: str) -> list[str]:
        """The names of the buttons that are bound to an action."""
        return list(self._state.bindings[self._known(action)])

    def held(self, action: str) -> bool:
        """Whether an action is held down now."""
        return self._known(action) in self._state.actions.held

    def pressed(self, action: str) -> bool:
        """Whether an action has just been pressed. Each press is seen by one tick, and by one `on_ui`."""
        return self._known(action) in self._state.pressed

    def released(self, action: str) -> bool:
        """Whether an action has just been let go."""
        return self._known(action) in self._state.released

    def press(self, action: str) -> None:
        """Hold an action for the next tick, as its button would: "forward" takes a step, and "fire" shoots."""
        self._state.sent.add(self._known(action))

    @property
    def move(self) -> Vec3:
        """Where the keys or the stick lead, in the world, allowing for the camera. Its length is at most 1."""
        x, z = self._state.actions.move
        length = max((x * x + z * z) ** 0.5, 1.0)
        return Vec3(x / length, 0, z / length)

    @property
    def look(self) -> Vec3:
        """How far the mouse, the right stick or a finger has just moved, in degrees: `x` rightward, and `y` upward."""
        right, up, _ = self._state.motion
        return Vec3(right, up, 0)

    @property
    def wheel(self) -> float:
        """How many notches the wheel has just turned away from the player. Toward them is negative."""
        return self._state.motion[2]

    @property
    def pointer_locked(self) -> bool:
        """Whether the mouse is hidden, and moves without end. Escape frees it, and a click locks it again.

        In a page, it may take a click to lock it at all. Until this is set, or once it is set to nothing, a click locks
        it in first person.
        """
        return self._state.is_pointer_locked

    @pointer_locked.setter
    def pointer_locked(self, value: bool | None) -> None:
        self._ask_for_pointer_lock(None if value is None else bool(value))

    @property
    def pointer(self) -> Ray | None:
        """The ray under the mouse or the last finger that fired, for `game.raycast`. With no window, there is none."""
        ray = self._state.actions.pointer
        return Ray(*map(to_vec3, ray)) if ray else None

    @property
    def device(self) -> InputDevice:
        """The kind of device that the player last used, for showing the right prompts. The mouse counts as "keys"."""
        return self._state.actions.device

    @property
    def newest_button(self) -> str | None:
        """In `on_ui`, the name of a button that has just gone down, or nothing: for a menu that rebinds actions."""
        return self._state.newest_button

    @property
    def _state(self) -> InputState:
        return self._own

    def _bindings_in_reach(self) -> list[dict[str, tuple[str, ...]]]:
        return [self._own.bindings]

    def _ask_for_pointer_lock(self, wanted: bool | None) -> None:
        self._own.ask_for_pointer_lock(wanted)

    def _known(self, action: str) -> str:
        return known_action(action, self._state.bindings)


class LeadInput(Input):
    """`game.input`, which reads whoever `game.player` is, and binds and locks the pointer for everyone."""

    __slots__ = ("_players",)

    def __init__(self, players: PlayerList) -> None:
        self._players = players

    @property
    def _state(self) -> InputState:
        return self._players.seats[self._players.lead].input

    def _bindings_in_reach(self) -> list[dict[str, tuple[str, ...]]]:
        return self._players.bindings_in_reach()

    def _ask_for_pointer_lock(self, wanted: bool | None) -> None:
        players = self._players
        if players.viewing is None:
            players.pointer_lock = PointerLock(wanted)
        for seat in players.seats if players.viewing is None else [players.seats[players.viewing]]:
            seat.input.ask_for_pointer_lock(wanted)


def checked_button(name: str) -> str:
    written = checks.text(name, "A button").lower()
    if found := _SPELLINGS.get(written) or _SPELLINGS.get(f"digit{written}"):
        return found
    fix = suggest(written, [button.lower() for button in BUTTONS])
    raise ValueError(f'There is no button "{name}". {fix}')
