"""What stands between a game and everything outside it, to record that or to play it back."""

from collections.abc import Callable, Sequence
from typing import Protocol

from glowtown.runtime.storage_backends import StorageBackend
from glowtown.world.actions import Actions


class Tape(Protocol):
    is_playback: bool

    def begin(self, begin: Callable[[], None]) -> None: ...
    def tick(self, actions: Sequence[Actions]) -> None: ...
    def frame(self) -> None: ...
    def storage(self, real: StorageBackend) -> StorageBackend: ...
    def note_reload(self, path: str) -> None: ...
