"""A game's sound: its volumes, and the voice manager that plays what is asked for, unless sound is left out."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from glowtown.archive.mount import Mount
from glowtown.core.arrays import Float3

if TYPE_CHECKING:
    from glowtown.sound.backend import SoundBackend
    from glowtown.sound.voices import Cue, VoiceManager


class SoundSystem:
    def __init__(self, backend: "SoundBackend | bool", files: Mount, warn: Callable[[str], None]) -> None:
        self.volumes: dict[str, float] = {}
        self.voices: VoiceManager | None = None
        self._is_built_in = backend is True
        if backend is not False:
            from glowtown.sound import library, voices

            own = None if backend is True else backend
            self.voices = voices.VoiceManager(own, files, library.this_platform(), self.volumes, warn)

    def play(self, name: str, volume: float = 1.0, group: str = "effects", **options: Any) -> "Cue | None":
        """`options` are the other fields of a `Cue`."""
        if not self.voices:
            return None
        from glowtown.sound.voices import Cue

        self.voices.play(cue := Cue(name, volume, group, **options))
        return cue

    def switch_on(self) -> None:
        """For hosts with a window. The device is opened when something first plays."""
        if self.voices:
            self.voices.audible = True

    def update(self, position: Float3 = (0, 0, 0), right: Float3 = (1, 0, 0)) -> None:
        """Once a frame, with the listener's place and right-hand direction; or once a tick, if there are no frames."""
        if self.voices:
            self.voices.update(position, right)

    def stop_effects(self) -> None:
        """For a change of level. The music carries on."""
        if self.voices:
            self.voices.stop_effects()

    def close(self) -> None:
        """Ends every sound. The built-in back end can be switched on again, for another window; a user's own can't."""
        if self.voices:
            self.voices.close()
        if not self._is_built_in:
            self.voices = None
