"""The part of `Game` that is about having several players."""

from glowtown.api.player import Player
from glowtown.core.api import Data
from glowtown.runtime import messages
from glowtown.runtime.runtime import Runtime


class PartyCalls:
    _runtime: Runtime

    @property
    def players(self) -> list[Player]:
        """Those who are connected, by number. In a game played alone there is one."""
        return [Player(self._runtime, row) for row in self._runtime.party.present()]

    @property
    def online(self) -> bool:
        """Whether the game is being served, and not played alone."""
        return self._runtime.party.online

    def send(self, name: str, data: Data = None) -> None:
        """Call `on_message` in every player's client script."""
        party, message = self._runtime.party, messages.message(name, data)
        for row in party.present():
            party.seats[row].inbox.append(message)

    def share(self, key: str, value: Data = None) -> None:
        """Set a value that every client script can read, even one that joins later. Share nothing to remove it."""
        messages.share(self._runtime.party.values, key, value)

    def shared(self, key: str, default: Data = None) -> Data:
        """What `share` last set."""
        return messages.shared(key, default, self._runtime.party.values)
