"""Client-side prediction with server reconciliation.

The local player moves at once, and each input is kept until the server has acted on it. When the server's position
arrives, the inputs that are left are replayed from there. Any difference fades out over a few ticks.
"""

from collections import deque

import numpy as np

from glowtown.city.model import CityModel
from glowtown.sim.walking import face, stride
from glowtown.world.actions import Actions
from glowtown.world.world import Players

_MOST_UNANSWERED = 60
_SNAP_METRES = 4.0
_KEPT_ERROR = 0.75


class Prediction:
    def __init__(self) -> None:
        self.number = 0
        self._unanswered = deque[tuple[int, Actions]]()
        self._players: Players | None = None
        self._error = np.zeros(3)
        """From where they should be to where they are shown. It fades, so that a correction isn't a jump."""

    @property
    def is_too_far_ahead(self) -> bool:
        return len(self._unanswered) >= _MOST_UNANSWERED

    def correct(self, city: CityModel, told: Players, seat: int, acted_on: int, paused: bool) -> None:
        """Starts again from the server's word, and replays the inputs that it hasn't acted on."""
        while self._unanswered and self._unanswered[0][0] <= acted_on:
            self._unanswered.popleft()
        before = self._players
        self._players = told
        for _, actions in () if paused else self._unanswered:
            self._step(city, seat, actions)
        if before:
            self._error += before.position[seat] - told.position[seat]
            self._error *= np.abs(self._error).max() < _SNAP_METRES

    def forget_place(self) -> None:
        """For a new level."""
        self._players = None
        self._error = np.zeros(3)

    def act(self, city: CityModel, seat: int, actions: Actions, paused: bool) -> None:
        self.number += 1
        self._unanswered.append((self.number, actions))
        if not paused:
            self._step(city, seat, actions)

    def shown(self, seat: int) -> Players | None:
        """Once a tick."""
        if self._players is None:
            return None
        self._error *= _KEPT_ERROR
        players = self._players.copy()
        players.position[seat] += self._error
        return players

    def _step(self, city: CityModel, seat: int, actions: Actions) -> None:
        if self._players and self._players.enabled[seat]:
            face(self._players, seat, actions)
            stride(city, self._players, seat, actions)
