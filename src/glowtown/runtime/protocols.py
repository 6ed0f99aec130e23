"""What a `Runtime` needs from the layers above it: handles from `api`, and what steers it from `drivers`."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from glowtown.world.actions import Actions
from glowtown.world.events import GameEvent


class Handles(Protocol):
    """Makes the public objects that scripts are given."""

    def game_globals(self) -> Mapping[str, object]: ...
    def client_globals(self) -> Mapping[str, object]: ...
    def entity(self, entity_id: int) -> object: ...
    def player(self, row: int) -> object: ...

    def dispatch(self, events: list[GameEvent]) -> None:
        """Calls the hooks that they concern."""


class Driver(Protocol):
    """Brings about each step of a game: by playing it here, while recording, from a recording or from a server."""

    is_replay: bool
    is_remote: bool
    """Whether a server runs the game's scripts."""

    @property
    def status(self) -> str | None:
        """What to tell the player, unless all is well."""

    @property
    def has_interface(self) -> bool:
        """Whether there is any `on_ui` to run."""

    def begin(self) -> None: ...

    def tick(self, actions: Sequence[Actions]) -> None:
        """`actions` has an entry for each seat; or, once a server is joined, for the local player."""

    def run_ui(self) -> None:
        """Within a frame of the UI."""

    def reload_scripts(self) -> list[str]:
        """Those that have been saved. Returns their paths."""

    def disconnect(self) -> None:
        """Leaves any server, for good."""


class InputSource(Protocol):
    """Who plays at this machine: a person or a bot."""

    @property
    def wants_frame(self) -> bool:
        """Whether `on_ui` should run after this tick, when there is no screen."""

    def actions(self, from_host: Sequence[Actions]) -> Sequence[Actions]: ...
    def close(self) -> None: ...
