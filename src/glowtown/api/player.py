"""The public handles onto the built-in player, and onto the camera that watches."""

import math
from typing import Any, get_args

from glowtown.api.entity import Carrier, Entity, entity_at, row_of
from glowtown.api.input import Input
from glowtown.core import checks
from glowtown.core.api import Data, Point, Vec3, to_vec3
from glowtown.runtime import messages
from glowtown.runtime.players import Seat
from glowtown.runtime.runtime import Runtime
from glowtown.sim.cameras import Cameras
from glowtown.world.camera import (
    DISTANCE_LIMITS,
    PLACED_DEGREES,
    CameraMode,
    CameraSettings,
    angles_of,
    checked_degrees,
)
from glowtown.world.world import Players, player_colour


class Camera(Carrier):
    """Where the picture is taken from. It can be an entity's parent. Each level starts it afresh."""

    __slots__ = ("_row", "_runtime")

    def __init__(self, runtime: Runtime, row: int | None = None) -> None:
        """Without a player's `row`, it reads `game.player`'s, and changes everyone's."""
        self._runtime = runtime
        self._row = row

    @property
    def mode(self) -> CameraMode:
        """How the camera moves. "any" lets the player switch among all but "placed", which `game.camera.place` sets."""
        return self._settings.mode

    @mode.setter
    def mode(self, value: CameraMode) -> None:
        self._change(mode=checks.choice(value, "camera mode", get_args(CameraMode)), held_eye=None)

    @property
    def position(self) -> Vec3:
        """Where the eye is, in metres. Set it, and the eye stays there until `follow` is called or `mode` is set."""
        return to_vec3(self._cameras.eye(self._viewer))

    @position.setter
    def position(self, value: Point) -> None:
        eye = checks.point(value, "position")
        if self.mode == "placed":
            self._change(eye=eye, target=to_vec3(self._settings.target) - self._settings.eye + eye)
        else:
            self._change(held_eye=eye)

    @property
    def direction(self) -> Vec3:
        """The direction that the camera looks in, of unit length. Set it, and the player turns on from there."""
        return to_vec3(self._cameras.rig(self._viewer).direction)

    @direction.setter
    def direction(self, value: Point) -> None:
        direction = checks.direction(value, "direction")
        rig = self._cameras.rig(self._viewer)
        if rig.mode == "placed":
            eye, target = rig.settings.eye, rig.settings.target
            self._change(target=to_vec3(direction) * max((to_vec3(target) - eye).length(), 1) + eye)
        elif not rig.can_turn:
            self._change(follow_direction=direction)
        self._cameras.turn_to(self._changed, angles_of(direction))

    @property
    def degrees(self) -> float:
        """The height of the view, from 1 to 150 degrees. Set it to nothing for each mode's usual one."""
        return self._cameras.rig(self._viewer).degrees

    @degrees.setter
    def degrees(self, value: float | None) -> None:
        chosen = None if value is None else checked_degrees(value, "degrees")
        self._change(chosen_degrees=chosen, degrees=chosen or PLACED_DEGREES)

    @property
    def entity(self) -> Entity:
        """An entity with no model, which goes with the camera and is the parent of all that it carries."""
        return entity_at(self._runtime, self._cameras.entity_row(self._viewer))

    def follow(self, subject: "Entity | Player | None" = None, *, distance: float | None = None) -> None:
        """Watch an entity or a player, from `distance` metres (0.5 to 5,000). By default, players watch themselves.

        A placed camera becomes an orbiting one.
        """
        ids = self._runtime.entities.ids
        player = subject.number - 1 if isinstance(subject, Player) else None
        self._change(
            mode="orbit" if self.mode == "placed" else self.mode,
            subject=None if subject is None or isinstance(subject, Player) else int(ids[row_of(subject, "subject")]),
            player=player,
            held_eye=None,
            **({} if distance is None else {"distance": checks.number(distance, "distance", *DISTANCE_LIMITS)}),
        )

    def place(self, eye: Point, target: Point, *, degrees: float | None = None) -> None:
        """Look from `eye` at `target`. Calls in each tick give a smooth move.

        The view is `degrees` high (1 to 150); or else as the camera's `degrees` was set; or else 50.
        """
        start, end = checks.point(eye, "eye"), checks.point(target, "target")
        if not math.dist(start, end) > 1e-100:
            raise ValueError("The camera's eye and target must be different points.")
        degrees = self._settings.chosen_degrees if degrees is None else checked_degrees(degrees, "degrees")
        self._change(mode="placed", eye=start, target=end, degrees=degrees or PLACED_DEGREES, held_eye=None)

    @property
    def _cameras(self) -> Cameras:
        return self._runtime.simulation.cameras

    @property
    def _viewer(self) -> int:
        """The player whose camera is read."""
        runtime = self._runtime
        if self._row is not None:
            return self._row
        return runtime.simulation.world.viewer if runtime.driver.is_remote else runtime.players.lead

    @property
    def _changed(self) -> int | None:
        """The player whose camera is changed. None is everyone."""
        players = self._runtime.players
        if not players.online:
            return None
        return players.viewing if self._row is None else self._row

    @property
    def _settings(self) -> CameraSettings:
        return self._cameras.settings(self._changed if self._runtime.players.online else self._viewer)

    def _change(self, **changes: Any) -> None:
        self._cameras.change(self._changed, **changes)


class Player:
    """The figure that walks the city, indoors and out, and blasts its walls. Each level starts it afresh."""

    __slots__ = ("_row", "_runtime")

    def __init__(self, runtime: Runtime, row: int) -> None:
        self._runtime = runtime
        self._row = row

    @property
    def position(self) -> Vec3:
        """The position of the player's feet, in metres."""
        return to_vec3(self._table.position[self._row].tolist())

    @position.setter
    def position(self, value: Point) -> None:
        self._table.put(self._row, checks.point(value, "position"))

    @property
    def grounded(self) -> bool:
        """Whether the player stands on something, and so can jump."""
        return bool(self._table.grounded[self._row])

    @property
    def jump_height(self) -> float:
        """How high the "jump" action lifts the player, in metres, from 0 to 100. It starts at 1."""
        return float(self._table.jump_height[self._row])

    @jump_height.setter
    def jump_height(self, value: float) -> None:
        self._table.jump_height[self._row] = checks.number(value, "jump_height", 0, 100)

    @property
    def gravity(self) -> float:
        """How fast the player gathers speed in a fall, in m/s², from 0 to 100. It starts at 20. At 0 they can fly."""
        return float(self._table.gravity[self._row])

    @gravity.setter
    def gravity(self, value: float) -> None:
        self._table.gravity[self._row] = checks.number(value, "gravity", 0, 100)

    @property
    def aim(self) -> Vec3:
        """The direction that the player faces, of unit length."""
        return to_vec3(self._table.aim[self._row].tolist())

    @property
    def speed(self) -> float:
        """The player's walking speed, in metres a second, from 0 to 100. A run is twice as fast."""
        return float(self._table.speed[self._row])

    @speed.setter
    def speed(self, value: float) -> None:
        self._table.speed[self._row] = checks.number(value, "speed", 0, 100)

    @property
    def armed(self) -> bool:
        """Whether the player's "fire" action shoots the built-in blaster. Switch it off to write your own weapons."""
        return bool(self._table.armed[self._row])

    @armed.setter
    def armed(self, value: bool) -> None:
        self._table.armed[self._row] = bool(value)

    @property
    def enabled(self) -> bool:
        """Whether the player is in the world at all. In a level with no city, they start out of it."""
        return self._runtime.players.is_enabled(self._runtime.simulation, self._row)

    @enabled.setter
    def enabled(self, value: bool) -> None:
        self._table.enabled[self._row] = bool(value) and self._seat.present
        self._seat.enabled_when_back = bool(value)

    @property
    def number(self) -> int:
        """The player's number, from 1. Once a player has gone for good, a new one may get theirs."""
        return self._row + 1

    @property
    def name(self) -> str:
        """The name that the player gave, as a short line of text that no other player has."""
        return self._seat.name

    @property
    def colour(self) -> Vec3:
        """The colour of the player's figure: red, green and blue from 0 to 1."""
        return to_vec3(player_colour(self._row))

    @property
    def connected(self) -> bool:
        """Whether the player is connected to the game. While they aren't, they are out of the world."""
        return self._seat.present

    @property
    def input(self) -> Input:
        """This player's own actions, and the buttons that are bound to them."""
        return Input(self._seat.input)

    @property
    def camera(self) -> Camera:
        """This player's own camera. `game.camera` changes everyone's."""
        return Camera(self._runtime, self._row)

    def send(self, name: str, data: Data = None) -> None:
        """Send a named message to `on_message` in this player's client script. It is lost if they aren't connected."""
        message = messages.message(name, data)
        if self._seat.present:
            self._seat.inbox.append(message)

    def share(self, key: str, value: Data = None) -> None:
        """Set a value that only this player's client script can read. Share nothing to remove it."""
        messages.share(self._seat.values, key, value)

    def shared(self, key: str, default: Data = None) -> Data:
        """The value shared under `key` with this player, or else with everyone, or else `default`."""
        return messages.shared(key, default, self._seat.values, self._runtime.players.values)

    @property
    def _seat(self) -> Seat:
        return self._runtime.players.seats[self._row]

    @property
    def _table(self) -> Players:
        return self._runtime.simulation.world.players

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Player) and other._row == self._row and other._runtime is self._runtime

    def __hash__(self) -> int:
        return -2 - self._row

    def __repr__(self) -> str:
        return f"<Player {self._row + 1}>"
