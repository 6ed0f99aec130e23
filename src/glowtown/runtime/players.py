"""Who is playing. A seat is a row of the world's players, and outlasts levels and lost connections."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from glowtown.runtime.input import DEFAULT_BINDINGS, InputState, PointerLock
from glowtown.runtime.messages import Message
from glowtown.sim.cameras import Cameras
from glowtown.sim.simulation import Simulation
from glowtown.world.actions import Actions
from glowtown.world.camera import Angles, CameraSettings


@dataclass(eq=False)
class Seat:
    name: str
    input: InputState = field(default_factory=InputState)
    present: bool = True
    enabled_when_back: bool = False
    values: dict[str, str] = field(default_factory=dict)
    inbox: list[Message] = field(default_factory=list)
    """For their client script."""
    was_taken: bool = False
    has_quit: bool = False
    is_held: bool = False
    """For a player who was cut off, and may come back."""


@dataclass
class SavedPlayer:
    name: str | None
    """None in a game played alone."""
    state: dict[str, Any] | None
    """Their row of the world's players. None once the level that it was in has ended."""
    shared: dict[str, str] | None
    camera: CameraSettings | None
    camera_angles: Angles | None = None
    """Which way they looked, in first person or orbit."""
    camera_entity: int | None = None


class PlayerList:
    """The first seat is there before anybody takes it, so that `game.player` always means someone."""

    def __init__(self) -> None:
        self.seats = [Seat(usual_name(0))]
        self.online = False
        self.values: dict[str, str] = {}
        self.bindings = dict(DEFAULT_BINDINGS)
        self.pointer_lock = PointerLock()
        """A new player starts with this and the bindings."""
        self.awaited: dict[str, SavedPlayer] = {}
        """By name: those in the save that was loaded who haven't joined since."""
        self.viewing: int | None = None
        """On a server: whose `on_ui` is running."""

    def present(self) -> list[int]:
        return [row for row, seat in enumerate(self.seats) if seat.present]

    @property
    def lead(self) -> int:
        """Whom `game.player` and `game.input` mean."""
        if self.viewing is not None:
            return self.viewing
        return 0 if self.seats[0].present else next(iter(self.present()), 0)

    def bindings_in_reach(self) -> list[dict[str, tuple[str, ...]]]:
        """Those that `game.input.bind` changes."""
        if self.viewing is not None:
            return [self.seats[self.viewing].input.bindings]
        return [self.bindings, *(seat.input.bindings for seat in self.seats)]

    def begin_tick(self, simulation: Simulation, actions: Sequence[Actions]) -> None:
        """`actions` has an entry for each seat."""
        for row, (seat, own) in enumerate(zip(self.seats, actions, strict=False)):
            seat.input.begin_tick(own, simulation.cameras.rig(row))

    def fill(self, simulation: Simulation) -> None:
        """Give a new level a player for each seat."""
        while len(simulation.world.players) < len(self.seats):
            simulation.seat_player(len(simulation.world.players), beside=0)

    def enter(self, simulation: Simulation) -> None:
        """That level has come into play."""
        self.fill(simulation)
        for row, seat in enumerate(self.seats):
            simulation.cameras.take_input(row, Actions(camera=seat.input.actions.camera))
            seat.enabled_when_back = False
        for player in self.awaited.values():
            player.state = player.camera = player.camera_angles = player.camera_entity = None
        self.hide_the_absent(simulation)

    def place(self, simulation: Simulation, row: int, player: SavedPlayer) -> None:
        """Give a seat whatever a save holds for that player."""
        seat = self.seats[row]
        if player.state:
            for name, column in vars(simulation.world.players).items():
                column[row] = player.state[name]
            _restore_camera(simulation.cameras, row, player)
        if player.shared is not None:
            seat.values = dict(player.shared)

    def hide_the_absent(self, simulation: Simulation) -> None:
        """A script may enable a player who is away, which takes effect when they are back."""
        enabled = simulation.world.players.enabled
        for row, seat in enumerate(self.seats):
            if not seat.present and enabled[row]:
                seat.enabled_when_back = True
                enabled[row] = False

    def is_enabled(self, simulation: Simulation, row: int) -> bool:
        seat = self.seats[row]
        return bool(simulation.world.players.enabled[row]) or (not seat.present and seat.enabled_when_back)

    def arrive(self, simulation: Simulation, row: int, name: str, is_back: bool) -> int | None:
        """A new player stands beside the first, and is as fast, as armed and as enabled as they are.

        Returns the id of any entity that stood for the camera of whoever had the seat before.
        """
        left_behind = None
        lead = self.lead
        enabled = self.is_enabled(simulation, row if is_back else lead)
        if not is_back:
            others = (seat for other, seat in enumerate(self.seats) if other != row)
            taken = {seat.name for seat in others if seat.present or seat.is_held}
            name = name or usual_name(row)
            while name in taken:
                name = f"{name} ({row + 1})"
            while row >= len(self.seats):
                self.seats.append(Seat(name, present=False))
            self.fill(simulation)
            if lead != row:
                simulation.seat_player(row, beside=lead)
            seat = self.seats[row]
            if row == 0 and not seat.was_taken:  # scripts have had it all along
                seat.name = name
                seat.was_taken = True
            else:
                self.seats[row] = Seat(name, was_taken=True)
                self.seats[row].input.bindings = dict(self.bindings)
                self.seats[row].input.pointer_lock = self.pointer_lock
                left_behind = simulation.cameras.forget(row)
        self.seats[row].present = True
        simulation.world.players.enabled[row] = enabled
        return left_behind

    def leave(self, simulation: Simulation, row: int, is_held: bool) -> None:
        seat = self.seats[row]
        seat.is_held = is_held
        seat.present = False
        seat.enabled_when_back = False
        seat.inbox = []
        self.hide_the_absent(simulation)


def _restore_camera(cameras: Cameras, row: int, player: SavedPlayer) -> None:
    cameras.own.pop(row, None)
    if player.camera:
        cameras.own[row] = player.camera
    if player.camera_entity:
        cameras.entity_ids[row] = player.camera_entity
    if player.camera_angles:
        cameras.turn_to(row, player.camera_angles)


def usual_name(row: int) -> str:
    return f"Player {row + 1}"
