"""The `bot` that a bot's script sees."""

import math

import numpy as np

from glowtown.api.sight import Sight
from glowtown.city.rays import cast_ray
from glowtown.core import checks
from glowtown.core.api import Point, Vec3, to_vec3
from glowtown.core.arrays import Float3
from glowtown.drivers.bots.input import BotInput
from glowtown.runtime.input import known_action
from glowtown.runtime.runtime import Runtime
from glowtown.world.crowd import AGENT_METRES
from glowtown.world.world import EYE_METRES

_CHEST_METRES = 1.0
_FURTHEST_SEEN = 1000.0


class Bot(Sight):
    """A player's eyes and hands, for a script that plays the game. What it asks for lasts until it asks again."""

    def __init__(self, runtime: Runtime, bot_input: BotInput) -> None:
        self._runtime = runtime
        self._input = bot_input

    @property
    def paused(self) -> bool:
        """Whether the game is paused. A bot's `on_tick` still runs, so that it can work a menu."""
        return self._runtime.paused

    @property
    def buttons(self) -> list[str]:
        """The labels of the buttons that `bot.click` could press when the game's UI last ran."""
        return list(self._runtime.ui.buttons)

    @property
    def map_size(self) -> Vec3:
        """The map's size in metres, as the position of the corner that is furthest from the origin."""
        width, depth = self._runtime.simulation.city.map_metres
        return Vec3(width, 0, depth)

    def nearest_agent(self, radius: float) -> Vec3 | None:
        """The position of the living agent nearest to the bot, or nothing if none is within `radius` metres."""
        places = self._agent_places()
        radius = checks.amount(radius, "radius")
        squares = _squared_distances(places, self.player.position)
        if not len(squares) or squares[nearest := squares.argmin()] > radius * radius:
            return None
        return to_vec3(places[nearest].tolist())

    def count_near(self, position: Point, radius: float) -> int:
        """How many living agents are within `radius` metres of a place."""
        centre = checks.point(position, "position")
        radius = checks.amount(radius, "radius")
        return int(np.count_nonzero(_squared_distances(self._agent_places(), centre) <= radius * radius))

    def can_see(self, position: Point) -> bool:
        """Whether a place is within 1,000 m of the bot's eyes, with no wall between. A floor means chest height."""
        city = self._runtime.simulation.city
        x, y, z = checks.point(position, "position")
        feet = self.player.position
        eye = feet[0], feet[1] + EYE_METRES, feet[2]
        dx, dy, dz = x - eye[0], y + _CHEST_METRES * (abs(y - feet[1]) < 0.01 or not y) - eye[1], z - eye[2]
        if (length := math.sqrt(dx * dx + dy * dy + dz * dz)) > _FURTHEST_SEEN:
            return False
        if not length or not city.surface.size:
            return True
        return cast_ray(city, eye, (dx / length, dy / length, dz / length), length - 1e-6) is None

    def find_path(self, goal: Point) -> list[Vec3] | None:
        """The corners of a walk from the bot to `goal`, as `game.find_path` gives them; or nothing."""
        corners = self._input.walker.find_path(checks.point(goal, "goal"))
        return None if corners is None else [*map(to_vec3, corners)]

    def move(self, direction: Point, *, run: bool = False) -> None:
        """Walk the bot in a direction, cancelling any `bot.go_to`. A length under 1 is slower, and 0 stands still."""
        x, _, z = checks.point(direction, "direction")
        length = max(math.sqrt(x * x + z * z), 1.0)
        self._input.move = (x / length, z / length)
        self._input.run = bool(run)
        self._input.walker.stop()

    def go_to(self, position: Point, *, run: bool = False) -> bool:
        """Walk the bot to a place over the coming ticks. Returns whether there is a path. Asking again is free."""
        goal = checks.point(position, "position")
        self._input.move = None
        self._input.run = bool(run)
        return self._input.walker.go_to(goal)

    def aim(self, position: Point | None = None) -> None:
        """Face the bot at a place, with the pointer over it; level, if that is at its feet. With none, look ahead."""
        self._input.target = None if position is None else checks.point(position, "position")

    def hold(self, action: str, on: bool = True) -> None:
        """Hold an action's button down, or with `on` false let it go."""
        (self._input.held.add if on else self._input.held.discard)(self._known(action))

    def press(self, action: str) -> None:
        """Hold an action's button down for one tick."""
        self._input.presses.add(self._known(action))

    def click(self, label: str) -> bool:
        """Press the button of this label, if the UI shows it when it next runs. Returns whether it last showed."""
        label = checks.text(label, "label")
        self._runtime.ui.click = label
        return label in self._runtime.ui.buttons

    def _known(self, action: str) -> str:
        return known_action(checks.text(action, "action"), self._runtime.input.bindings)


def _squared_distances(places: np.ndarray, centre: Float3) -> np.ndarray:
    """To the nearest part of each agent, from its feet to its head."""
    dx, dz = places[:, 0] - centre[0], places[:, 2] - centre[2]
    dy = centre[1] - places[:, 1]
    dy -= dy.clip(0, AGENT_METRES)
    squares: np.ndarray = dx * dx + dy * dy + dz * dz
    return squares
