"""What happens in a tick, in order.

Only +, -, *, / and square roots are used: they give the same bits everywhere, and trigonometry does not.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from glowtown.city.collision import footing, slide
from glowtown.city.model import CityModel
from glowtown.core.stopwatch import Module
from glowtown.world.actions import Actions
from glowtown.world.events import Blast
from glowtown.world.world import EYE_METRES, TICK_SECONDS, Players, Shot

if TYPE_CHECKING:
    from glowtown.sim.simulation import Simulation

BODY_RADIUS = 0.4
RELOAD_TICKS = 10
SHOT_REACH = 150.0
BLAST_RADIUS = 4.5
BLAST_DAMAGE = 75.0
_SHOT_SHOWN_TICKS = 45


def aim(play: "Simulation", actions: Sequence[Actions]) -> None:
    for player, wish in _wishes(play, actions):
        face(play.world.players, player, wish)


def walk(play: "Simulation", actions: Sequence[Actions]) -> None:
    for player, wish in _wishes(play, actions):
        stride(play.city, play.world.players, player, wish)


def face(players: Players, player: int, wish: Actions) -> None:
    x, y, z = wish.aim or (wish.move[0], 0.0, wish.move[1])
    if 0 < (length := math.sqrt(x * x + y * y + z * z)) < math.inf:
        players.aim[player] = x / length, y / length, z / length


def stride(city: CityModel, players: Players, player: int, wish: Actions) -> None:
    """One tick of a walk. A client runs this too, to predict its own player."""
    dx, dz = wish.move
    if not 0 < (length := math.sqrt(dx * dx + dz * dz)) < math.inf:
        return
    step = players.speed.item(player) * (2 if wish.run else 1) * TICK_SECONDS / max(length, 1.0)
    x, _, z = players.position[player].tolist()
    step *= footing(city, x, z)
    dx, dz = dx * step, dz * step
    new_x, new_z = slide(city, x, z, dx, dz, BODY_RADIUS) if city.surface.size else (x + dx, z + dz)
    players.position[player, ::2] = new_x, new_z
    players.walked[player] += math.sqrt((new_x - x) * (new_x - x) + (new_z - z) * (new_z - z))


def fire(play: "Simulation", actions: Sequence[Actions]) -> None:
    world, players = play.world, play.world.players
    world.shots = [shot for shot in world.shots if world.tick - shot.tick < _SHOT_SHOWN_TICKS]
    for player, wish in _wishes(play, actions):
        if not (wish.fire and players.armed[player]) or world.tick < players.ready_tick[player]:
            continue
        players.ready_tick[player] = world.tick + RELOAD_TICKS
        (x, y, z), (dx, dy, dz) = players.position[player].tolist(), players.aim[player].tolist()
        y += EYE_METRES
        hit = play.rays.cast((x, y, z), (dx, dy, dz), SHOT_REACH)
        flown = hit.distance if hit else SHOT_REACH
        end = x + dx * flown, y + dy * flown, z + dz * flown
        world.add_shot(Shot(world.tick, (x, y, z), end, hit=hit is not None, radius=BLAST_RADIUS))
        if hit:
            play.blast(Blast(end, BLAST_RADIUS, BLAST_DAMAGE))


def collapse(play: "Simulation", actions: Sequence[Actions]) -> None:
    play.collapses.step()


def move_bodies(play: "Simulation", actions: Sequence[Actions]) -> None:
    play.bodies.step()


def move_hordes(play: "Simulation", actions: Sequence[Actions]) -> None:
    play.horde.step()


def _wishes(play: "Simulation", actions: Sequence[Actions]) -> Iterator[tuple[int, Actions]]:
    return ((player, wish) for player, wish in enumerate(actions) if play.world.players.enabled[player])


PHASES: tuple[tuple[Module, Callable[["Simulation", Sequence[Actions]], None]], ...] = (
    ("Simulation", aim),
    ("Simulation", walk),
    ("Simulation", fire),
    ("Simulation", collapse),
    ("Physics", move_bodies),
    ("Hordes", move_hordes),
)
