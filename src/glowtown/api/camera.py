"""The public handle onto the camera."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, get_args

from glowtown.api.entity import Entity, row_of
from glowtown.core import checks
from glowtown.core.api import Point
from glowtown.runtime.players import Seat
from glowtown.world.camera import CameraMode, CameraSettings

if TYPE_CHECKING:
    from glowtown.api.player import Player
    from glowtown.runtime.runtime import Runtime


class Camera:
    """Where the picture is taken from. Each level starts it afresh."""

    __slots__ = ("_row", "_runtime")

    def __init__(self, runtime: "Runtime", row: int | None = None) -> None:
        """Without a player's `row`, it is everyone's."""
        self._runtime, self._row = runtime, row

    @property
    def mode(self) -> CameraMode:
        """With "any", the player switches between the next three. `place` sets "placed"."""
        return self._wish.mode

    @mode.setter
    def mode(self, value: CameraMode) -> None:
        self._change(mode=checks.choice(value, "camera mode", get_args(CameraMode)))

    def follow(self, subject: "Entity | Player | None" = None, *, distance: float | None = None) -> None:
        """Watch an entity or a player, from `distance` metres. With neither, each player watches themselves.

        A placed camera becomes an orbiting one.
        """
        from glowtown.api.player import Player  # which imports this module

        ids = self._runtime.entities.ids
        player = subject.number - 1 if isinstance(subject, Player) else None
        self._change(
            mode="orbit" if self.mode == "placed" else self.mode,
            subject=None if subject is None or isinstance(subject, Player) else int(ids[row_of(subject, "subject")]),
            player=player,
            distance=None if distance is None else checks.number(distance, "distance", 0.5, 5000),
        )

    def place(self, eye: Point, target: Point, *, degrees: float = 50) -> None:
        """Look from `eye` at `target`. `degrees` is the view's height. Calls in each tick give a smooth move."""
        start, end = checks.point(eye, "eye"), checks.point(target, "target")
        if start == end:
            raise ValueError("The camera's eye and target must be different points.")
        self._change(mode="placed", eye=start, target=end, degrees=checks.number(degrees, "degrees", 1, 150))

    @property
    def _wish(self) -> CameraSettings:
        seat = self._seat
        return (seat and seat.camera) or self._runtime.simulation.world.camera

    @property
    def _seat(self) -> Seat | None:
        party = self._runtime.party
        row = party.viewing if self._row is None else self._row
        return party.seats[row] if party.online and row is not None else None

    def _change(self, **changes: Any) -> None:
        if seat := self._seat:
            seat.camera = replace(self._wish, **changes)
            return
        self._runtime.simulation.world.camera = replace(self._wish, **changes)
        for seat in self._runtime.party.seats:
            seat.camera = seat.camera and replace(seat.camera, **changes)
