"""Players in a saved game. Each gets their own place back by name, even if they join after it is loaded."""

from dataclasses import asdict, replace

import numpy as np

from glowtown.city.collision import is_clear, nearest_clear
from glowtown.core import checks
from glowtown.level.settings_file import Values
from glowtown.runtime import messages
from glowtown.runtime.players import PlayerList, SavedPlayer
from glowtown.sim.horde.targets import EVERY_PLAYER
from glowtown.sim.simulation import Simulation
from glowtown.sim.walking import BODY_RADIUS
from glowtown.world.camera import CameraSettings, checked_camera, read_angles


def save_players(seating: PlayerList, simulation: Simulation) -> list[Values]:
    """One for each seat, and then those of an earlier save who haven't come back yet."""
    players = simulation.world.players
    cameras = simulation.cameras
    seated = []
    for row, seat in enumerate(seating.seats):
        state = {name: column[row].tolist() for name, column in vars(players).items()}
        state["enabled"] = seating.is_enabled(simulation, row)
        name = seat.name if seating.online and seat.was_taken else None
        # Someone else has taken the name of a player who left.
        if not seat.present and any(other.present and other.name == name for other in seating.seats):
            name = None
        rig = cameras.rig(row)
        angles = rig.angles if rig.can_turn else None
        seated.append(SavedPlayer(name, state, seat.values, cameras.own.get(row), angles, cameras.entity_ids.get(row)))
    names = {player.name for player in seated}
    awaited = [player for name, player in seating.awaited.items() if name not in names]
    return [asdict(player) | {"was_clear": _is_clear(simulation, player.state)} for player in seated + awaited]


def read_players(saved: list[Values], simulation: Simulation) -> list[SavedPlayer]:
    """Raises for damaged values. Whoever stood where there is now water or a wall is moved."""
    players = []
    for values in saved:
        state = values["state"] and {
            name: np.array(values["state"][name], column.dtype).reshape(column.shape[1:]).tolist()
            for name, column in vars(simulation.world.players).items()
        }
        if state and values["was_clear"] and not _is_clear(simulation, state):
            state["position"] = [*nearest_clear(simulation.city, state["position"], BODY_RADIUS)]
        name = None if values["name"] is None else str(values["name"])
        camera = values["camera"] and read_camera(values["camera"])
        angles = read_angles(values.get("camera_angles"))
        entity = values.get("camera_entity") and checks.whole(values["camera_entity"], "camera_entity")
        players.append(SavedPlayer(name, state, read_shared(values["shared"]), camera, angles, entity))
    if not players[0].state:
        raise ValueError("its first player has no place")
    return players


def read_shared(saved: dict[str, str] | None) -> dict[str, str] | None:
    return None if saved is None else dict(messages.received(*item) for item in saved.items())


def read_camera(values: Values) -> CameraSettings:
    return checked_camera(**values)


def restore_players(seating: PlayerList, simulation: Simulation, players: list[SavedPlayer]) -> None:
    """Into the level in play. Those whom the save doesn't know stand beside its first player."""
    rows = _seats_for(seating, players)
    seating.place(simulation, 0, SavedPlayer(None, players[0].state, None, None))
    for row in range(1, len(seating.seats)):
        simulation.seat_player(row, beside=0)
    if rows.get(0, 0) != 0 and 0 not in rows.values():
        simulation.seat_player(0, beside=0)
    _renumber(simulation, players, rows)
    for index, row in rows.items():
        seating.place(simulation, row, players[index])
    here = {seating.seats[row].name for row in seating.present()} if seating.online else {players[0].name}
    seating.awaited = {player.name: player for player in players if player.name and player.name not in here}
    seating.hide_the_absent(simulation)


def _seats_for(seating: PlayerList, players: list[SavedPlayer]) -> dict[int, int]:
    """From a place in the save to a seat. It goes by number only where one side or the other has no names."""
    if not seating.online or not any(player.name for player in players):
        return {row: row for row in range(min(len(players), len(seating.seats)))}
    seats = sorted((seat.present, row, seat.name) for row, seat in enumerate(seating.seats) if seat.was_taken)
    rows = {name: row for _, row, name in seats}
    return {index: rows[player.name] for index, player in enumerate(players) if player.name in rows}


def _renumber(simulation: Simulation, players: list[SavedPlayer], rows: dict[int, int]) -> None:
    """Hordes and cameras follow their players to their new seats."""
    spare = iter(sorted(set(range(len(players) + len(rows))).difference(rows.values())))
    moves = {index: rows[index] if index in rows else next(spare) for index in range(len(players))}

    def following(camera: CameraSettings) -> CameraSettings:
        return camera if camera.player is None else replace(camera, player=moves.get(camera.player, camera.player))

    simulation.world.camera = following(simulation.world.camera)
    for player in players:
        player.camera = player.camera and following(player.camera)
    for orders in simulation.horde.orders.values():
        target_ids = (
            -1 - moves.get(-1 - each, -1 - each) if EVERY_PLAYER < each < 0 else each for each in orders.target_ids
        )
        orders.target_ids = sorted(target_ids)


def _is_clear(simulation: Simulation, state: Values | None) -> bool:
    return state is None or is_clear(simulation.city, state["position"])
