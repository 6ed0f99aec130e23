"""How a built-in player turns and walks. A client runs this too, to predict its own player.

Only +, -, *, / and square roots are used: they give the same bits everywhere, and trigonometry does not.
"""

import math

from glowtown.city.collision import slide, speed_factor
from glowtown.city.model import CityModel
from glowtown.world.actions import Actions
from glowtown.world.world import TICK_SECONDS, Players

BODY_RADIUS = 0.4


def face(players: Players, player: int, actions: Actions) -> None:
    x, y, z = actions.aim or (actions.move[0], 0.0, actions.move[1])
    if 0 < (length := math.sqrt(x * x + y * y + z * z)) < math.inf:
        players.aim[player] = x / length, y / length, z / length


def stride(city: CityModel, players: Players, player: int, actions: Actions) -> None:
    """One tick of a walk."""
    dx, dz = actions.move
    if not 0 < (length := math.sqrt(dx * dx + dz * dz)) < math.inf:
        return
    step = players.speed.item(player) * (2 if actions.run else 1) * TICK_SECONDS / max(length, 1.0)
    x, _, z = players.position[player].tolist()
    step *= speed_factor(city, x, z)
    dx, dz = dx * step, dz * step
    new_x, new_z = slide(city, x, z, dx, dz, BODY_RADIUS)
    players.position[player, ::2] = new_x, new_z
    players.walked[player] += math.sqrt((new_x - x) * (new_x - x) + (new_z - z) * (new_z - z))
