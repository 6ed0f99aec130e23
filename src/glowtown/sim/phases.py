"""What happens in a tick, in order.

Only +, -, *, / and square roots are used: they give the same bits everywhere, and trigonometry does not.
"""

import math
from collections.abc import Callable, Sequence

from glowtown.city.collision import slide
from glowtown.city.damage import blast
from glowtown.city.model import CityModel
from glowtown.city.rays import cast_ray
from glowtown.world.actions import Actions
from glowtown.world.world import EYE_METRES, TICK_SECONDS, Shot, World

WALK_SPEED = 5.5
RUN_SPEED = 11.0
BODY_RADIUS = 0.4
RELOAD_TICKS = 10
SHOT_REACH = 150.0
BLAST_RADIUS = 4.5
BLAST_DAMAGE = 75.0
_SHOT_SHOWN_TICKS = 45


def aim(world: World, city: CityModel, actions: Sequence[Actions]) -> None:
    for player, wish in enumerate(actions):
        x, y, z = wish.aim or (wish.move[0], 0.0, wish.move[1])
        if 0 < (length := math.sqrt(x * x + y * y + z * z)) < math.inf:
            world.players.aim[player] = x / length, y / length, z / length


def walk(world: World, city: CityModel, actions: Sequence[Actions]) -> None:
    players = world.players
    for player, wish in enumerate(actions):
        dx, dz = wish.move
        if not 0 < (length := math.sqrt(dx * dx + dz * dz)) < math.inf:
            continue
        step = (RUN_SPEED if wish.run else WALK_SPEED) * TICK_SECONDS / max(length, 1.0)
        x, _, z = players.position[player].tolist()
        new_x, new_z = slide(city, x, z, dx * step, dz * step, BODY_RADIUS)
        players.position[player, ::2] = new_x, new_z
        players.walked[player] += math.sqrt((new_x - x) * (new_x - x) + (new_z - z) * (new_z - z))


def fire(world: World, city: CityModel, actions: Sequence[Actions]) -> None:
    players = world.players
    world.shots = [shot for shot in world.shots if world.tick - shot.tick < _SHOT_SHOWN_TICKS]
    for player, wish in enumerate(actions):
        if not wish.fire or world.tick < players.ready_tick[player]:
            continue
        players.ready_tick[player] = world.tick + RELOAD_TICKS
        (x, y, z), (dx, dy, dz) = players.position[player].tolist(), players.aim[player].tolist()
        y += EYE_METRES
        distance = cast_ray(city, (x, y, z), (dx, dy, dz), SHOT_REACH)
        flown = SHOT_REACH if distance is None else distance
        end = x + dx * flown, y + dy * flown, z + dz * flown
        world.shots.append(Shot(world.tick, (x, y, z), end, hit=distance is not None))


def apply_damage(world: World, city: CityModel, actions: Sequence[Actions]) -> None:
    for shot in world.shots:
        if shot.hit and shot.tick == world.tick:
            blast(city, shot.end, BLAST_RADIUS, BLAST_DAMAGE)


PHASES: tuple[Callable[[World, CityModel, Sequence[Actions]], None], ...] = (aim, walk, fire, apply_damage)
