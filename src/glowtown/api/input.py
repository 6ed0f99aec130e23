"""Named actions: which buttons make them, and which are on in this tick."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from glowtown.core import checks
from glowtown.core.api import Vec3
from glowtown.core.buttons import BUTTONS
from glowtown.core.errors import suggest
from glowtown.world.actions import IDLE, Actions, InputDevice

if TYPE_CHECKING:
    from glowtown.runtime.players import Party

DEFAULT_BINDINGS = {
    "forward": ("KeyW", "ArrowUp"),
    "back": ("KeyS", "ArrowDown"),
    "left": ("KeyA", "ArrowLeft"),
    "right": ("KeyD", "ArrowRight"),
    "run": ("ShiftLeft", "ShiftRight", "PadLeftTrigger", "PadLeftBumper", "TouchRun"),
    "fire": ("MouseLeft", "Space", "PadRightTrigger", "PadRightBumper", "PadSouth", "TouchTap"),
    "camera": ("KeyC", "PadNorth", "TouchCamera"),
    "quit": ("Escape",),
}
_SPELLINGS = {spelling.lower(): name for name in BUTTONS for spelling in (name, name.removeprefix("Key"))}


class InputState:
    """The hosts read the bindings, and each tick is given its actions."""

    def __init__(self) -> None:
        self.bindings: dict[str, tuple[str, ...]] = dict(DEFAULT_BINDINGS)
        self.actions = IDLE
        self.pressed = self.released = frozenset[str]()
        self.sent: set[str] = set()
        self.newest_button: str | None = None
        self._unseen_by_ui = frozenset[str](), frozenset[str]()

    def begin_tick(self, actions: Actions) -> None:
        if self.sent:
            actions = replace(actions, held=actions.held | self.sent)
        self.pressed = actions.held - self.actions.held | self.sent
        self.released = self.actions.held - actions.held
        self._unseen_by_ui = self._unseen_by_ui[0] | self.pressed, self._unseen_by_ui[1] | self.released
        self.actions, self.sent = actions, set()

    def begin_ui(self) -> None:
        """A frame may follow several ticks or none, and must see each press once."""
        self.pressed, self.released = self._unseen_by_ui
        self._unseen_by_ui = frozenset(), frozenset()


@dataclass(frozen=True)
class Ray:
    """A line from a point."""

    origin: Vec3
    direction: Vec3


class Input:
    """Named actions. Built in: forward, back, left, right, run, fire, camera and quit."""

    __slots__ = ("_own",)

    def __init__(self, state: InputState) -> None:
        self._own = state

    def bind(self, action: str, buttons: Sequence[str] | str) -> None:
        """Make an action, or replace its buttons. They are taken from any built-in action that had them."""
        names = tuple(map(_button, [buttons] if isinstance(buttons, str) else buttons))
        checks.text(action, "action")
        for bindings in self._bindings_in_reach():
            for built_in in DEFAULT_BINDINGS:
                bindings[built_in] = tuple(name for name in bindings[built_in] if name not in names)
            bindings[action] = names

    def buttons(self, action: str) -> list[str]:
        """Those that are bound to an action."""
        return list(self._state.bindings[self._known(action)])

    def held(self, action: str) -> bool:
        """Whether it is on."""
        return self._known(action) in self._state.actions.held

    def pressed(self, action: str) -> bool:
        """Whether it has just come on. Each press is seen by one tick, and by one `on_ui`."""
        return self._known(action) in self._state.pressed

    def released(self, action: str) -> bool:
        """Whether it has just gone off."""
        return self._known(action) in self._state.released

    def press(self, action: str) -> None:
        """Hold an action for the next tick, as a button would."""
        self._state.sent.add(self._known(action))

    @property
    def move(self) -> Vec3:
        """Where the keys or the stick lead, in the world, allowing for the camera. Its length is at most 1."""
        x, z = self._state.actions.move
        length = max((x * x + z * z) ** 0.5, 1.0)
        return x / length, 0.0, z / length

    @property
    def pointer(self) -> Ray | None:
        """The ray under the mouse or the last finger that fired, for `game.raycast`. With no window, there is none."""
        ray = self._state.actions.pointer
        return Ray(*ray) if ray else None

    @property
    def device(self) -> InputDevice:
        """The one last used, for showing the right prompts. The mouse counts as "keys"."""
        return self._state.actions.device

    @property
    def newest_button(self) -> str | None:
        """In `on_ui`: a button that has just gone down, for a menu that rebinds actions."""
        return self._state.newest_button

    @property
    def _state(self) -> InputState:
        return self._own

    def _bindings_in_reach(self) -> list[dict[str, tuple[str, ...]]]:
        return [self._own.bindings]

    def _known(self, action: str) -> str:
        return known_action(action, self._state.bindings)


class PartyInput(Input):
    """`game.input`, which reads whoever `game.player` is, and binds for everyone."""

    __slots__ = ("_party",)

    def __init__(self, party: "Party") -> None:
        self._party = party

    @property
    def _state(self) -> InputState:
        return self._party.seats[self._party.lead].input

    def _bindings_in_reach(self) -> list[dict[str, tuple[str, ...]]]:
        return self._party.bindings_in_reach()


def known_action(action: str, bound: Collection[str]) -> str:
    if action not in bound:
        raise ValueError(f'There is no action "{action}". Make it with game.input.bind. {suggest(str(action), bound)}')
    return action


def _button(name: str) -> str:
    written = checks.text(name, "A button").lower()
    if found := _SPELLINGS.get(written) or _SPELLINGS.get(f"digit{written}"):
        return found
    fix = suggest(written, [button.lower() for button in BUTTONS])
    raise ValueError(f'There is no button "{name}". {fix}')
