"""How a built-in player turns, walks, jumps and falls. A client runs this too, to predict its own player.

Only +, -, *, / and square roots are used: they give the same bits everywhere, and trigonometry does not.
"""

import math

from glowtown.city.collision import BODY_METRES, Surroundings, speed_factor
from glowtown.city.model import CityModel
from glowtown.city.ruins import heap_height
from glowtown.core.arrays import float3
from glowtown.world.actions import Actions
from glowtown.world.crowd import STEP_METRES
from glowtown.world.world import NO_LEDGE, TICK_SECONDS, Players

BODY_RADIUS = 0.4
FASTEST_FALL = 45.0


def face(players: Players, player: int, actions: Actions) -> None:
    x, y, z = actions.aim or (actions.move[0], 0.0, actions.move[1])
    if 0 < (length := math.sqrt(x * x + y * y + z * z)) < math.inf:
        players.aim[player] = x / length, y / length, z / length


def stride(city: CityModel, players: Players, player: int, actions: Actions) -> None:
    """One tick of a walk, a jump or a fall."""
    feet = x, y, z = float3(players.position[player])
    gravity = players.gravity.item(player)
    is_grounded = bool(players.grounded[player])
    climb = players.climb.item(player)
    if is_grounded and "jump" in actions.held and (climb := math.sqrt(2 * gravity * players.jump_height.item(player))):
        is_grounded = False
    dx, dz = actions.move
    if 0 < (length := math.sqrt(dx * dx + dz * dz)) < math.inf:
        step = players.speed.item(player) * (2 if actions.run else 1) * TICK_SECONDS / max(length, 1.0)
        step *= speed_factor(city, feet)
        dx, dz = dx * step, dz * step
    elif is_grounded and not y and not heap_height(city, x, z):
        return
    else:
        dx = dz = 0.0
    rise = (climb - gravity * TICK_SECONDS / 2) * TICK_SECONDS
    around = Surroundings(city, feet, max(abs(dx), abs(dz)) + 2 * BODY_RADIUS, abs(rise))
    ledge = players.ledge.item(player)
    new_x, y, new_z = around.walk(feet, dx, dz, BODY_RADIUS, is_grounded and gravity > 0 and ledge < y - STEP_METRES)
    ground = max(around.ground(new_x, y, new_z), ledge)
    if is_grounded and gravity and y - ground <= STEP_METRES:
        y = ground
    elif gravity and (ground > NO_LEDGE or climb > 0):
        headroom = around.ceiling(new_x, y, new_z, BODY_RADIUS) - BODY_METRES - y
        climb = 0.0 if rise > headroom else max(climb - gravity * TICK_SECONDS, -FASTEST_FALL)
        y = max(y + min(rise, headroom), ground)
    players.grounded[player] = is_grounded = y <= ground and climb <= 0
    players.climb[player] = 0 if is_grounded or not gravity else climb
    players.position[player] = new_x, y, new_z
    players.walked[player] += math.sqrt((new_x - x) * (new_x - x) + (new_z - z) * (new_z - z))
