"""The `client` that a client script sees. It gives out copies, so that such a script can't change the world."""

from typing import get_args

from glowtown.api.input import Input
from glowtown.api.sight import Sight
from glowtown.api.sound import Sound
from glowtown.core import checks
from glowtown.core.api import Data
from glowtown.runtime import messages
from glowtown.runtime.client_script import QualitySetting
from glowtown.runtime.runtime import Runtime

_MOST_UNSENT = 256


class Client(Sight):
    """One player's own machine, for their HUD, menus and settings. It can look at the world, but not change it."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._input = Input(runtime.input)
        self._sound = Sound(runtime.sound)

    @property
    def online(self) -> bool:
        """Whether the game is on a server, and not played alone."""
        return self._runtime.players.online

    @property
    def input(self) -> Input:
        """This player's named actions, read with no network delay. What is bound here is theirs alone."""
        return self._input

    @property
    def sound(self) -> Sound:
        """The effects and music that only this player hears, and their volumes."""
        return self._sound

    @property
    def time_of_day(self) -> float:
        """The game's time of day in hours, from 0 up to 24."""
        return self._runtime.simulation.world.weather.hour

    @property
    def paused(self) -> bool:
        """Whether the game is paused."""
        return self._runtime.paused

    @property
    def quality(self) -> QualitySetting:
        """This player's picture quality. It starts as "auto": their `--quality`, or else what suits their machine."""
        return self._runtime.client_script.quality

    @quality.setter
    def quality(self, value: QualitySetting) -> None:
        checks.choice(value, "quality", get_args(QualitySetting))
        self._runtime.client_script.quality = value

    def shake(self, strength: float) -> None:
        """Jolt the picture, for under a second: 0.1 suits a shot, and 1, the most, a blast close by. Aim is steady."""
        script = self._runtime.client_script
        script.shake = max(script.shake, min(checks.amount(strength, "strength"), 1.0))

    def send(self, name: str, data: Data = None) -> None:
        """Send a named message to `on_message` in the game's scripts. Up to two go in a tick, and the rest wait."""
        outbox = self._runtime.client_script.outbox
        message = messages.message(name, data)
        if len(outbox) < _MOST_UNSENT:
            outbox.append(message)
        elif not self._runtime.driver.status:
            raise ValueError(f"{_MOST_UNSENT} messages are waiting to go. Send at most 60 a second.")

    def store(self, key: str, value: Data = None) -> None:
        """Keep a value on this machine from one run to the next, such as a setting."""
        self._runtime.storage.store(key, value)

    def stored(self, key: str, default: Data = None) -> Data:
        """The value that `client.store` last kept under `key` on this machine, or else `default`."""
        return self._runtime.storage.stored(key, default)

    def quit(self) -> None:
        """Leave the game. On a server, the other players carry on."""
        self._runtime.has_quit = True
