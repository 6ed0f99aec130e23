"""One player's input: which buttons make which actions, and which are on in this tick."""

from collections.abc import Collection
from dataclasses import replace

from glowtown.core.errors import suggest
from glowtown.world.actions import IDLE, Actions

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
        self.actions = actions
        self.sent = set()

    def begin_ui(self) -> None:
        """A frame may follow several ticks or none, and must see each press once."""
        self.pressed, self.released = self._unseen_by_ui
        self._unseen_by_ui = frozenset(), frozenset()


def known_action(action: str, bound: Collection[str]) -> str:
    if action not in bound:
        raise ValueError(f'There is no action "{action}". Make it with game.input.bind. {suggest(str(action), bound)}')
    return action
