"""One play of a level: a city, a world, and the tick that moves them."""

import hashlib
from collections.abc import Callable, Iterable, Sequence

from glowtown.city import damage
from glowtown.city.collision import Surroundings, is_clear, nearest_clear, slide
from glowtown.city.dressing import state as dressing
from glowtown.city.generate import generate_city
from glowtown.city.interior.pieces import damaged_pieces
from glowtown.city.model import CityModel, Stroke
from glowtown.city.painting import apply_stroke, with_ruins_cleared
from glowtown.city.rays import cast_ray, trace_ray
from glowtown.core.arrays import Float3, float3
from glowtown.core.stopwatch import Stopwatch
from glowtown.level.legend import SIDE_LIMITS
from glowtown.level.level import Level
from glowtown.physics.backends import built_in_physics
from glowtown.physics.interface import Physics
from glowtown.sim.bodies.bodies import Bodies
from glowtown.sim.cameras import Cameras
from glowtown.sim.collapse import Collapses
from glowtown.sim.entity_index import EntityIndex
from glowtown.sim.horde.hordes import HordeRegistry, Hordes
from glowtown.sim.horde.knocks import SLOWEST
from glowtown.sim.rays import RayHit, Rays
from glowtown.sim.scorching import scorch_ground, wipe_scorches
from glowtown.sim.walking import BODY_RADIUS, face, stride
from glowtown.world.actions import Actions
from glowtown.world.camera import CameraSettings
from glowtown.world.events import CITY, Blast, GameEvent
from glowtown.world.snapshot import Snapshot, take_snapshot
from glowtown.world.world import EYE_METRES, TICK_SECONDS, Players, Shot, World

RELOAD_TICKS = 10
SHOT_REACH = 150.0
BLAST_RADIUS = 4.5
BLAST_DAMAGE = 75.0
_SHOT_SHOWN_TICKS = 45
# Where each new player stands, as (x, z) from one who is there already.
_BESIDE = ((-1.2, 1.2), (1.6, 0), (-1.6, 0), (0, 1.6), (0, -1.6), (1.2, 1.2), (-1.2, -1.2), (1.2, -1.2))


class Simulation:
    def __init__(
        self,
        level: Level,
        make_physics: Callable[[], Physics] = built_in_physics,
        horde_registry: HordeRegistry | None = None,
    ) -> None:
        self.city = generate_city(level)
        x, z = ((index + 0.5) * level.cell_metres * bool(level.paint.size) for index in self.city.start)
        players = Players.at([(x, 0.0, z)], _most_open_direction(self.city, (x, EYE_METRES, z)))
        self.world = World(players)
        if not level.paint.size:
            players.enabled[:] = False
            self.world.camera = CameraSettings("placed")
        self.bodies = Bodies(make_physics, self.world, self.city)
        self.horde = Hordes(self.city, self.world, horde_registry or HordeRegistry())
        self.cameras = Cameras(self.city, self.world)
        self.index = EntityIndex(self.world.entities)
        self.rays = Rays(self.city, self.world.entities, self.index, self.bodies, self.horde, self.cameras)
        self.collapses = Collapses(self.city, self.world, self.horde)
        self.crowd_views = self.horde.views
        """On a client, they come from the server's agents instead."""
        self.forget_last_tick()

    def tick(self, actions: Sequence[Actions], stopwatch: Stopwatch | None = None) -> list[GameEvent]:
        """`actions` has an entry for each player. Returns what has happened since the last tick."""
        self.forget_last_tick()
        stopwatch = stopwatch or Stopwatch()
        stopwatch.turn_to("Simulation")
        for player, own in enumerate(actions):
            self.cameras.take_input(player, own)
        playing = [(player, own) for player, own in enumerate(actions) if self.world.players.enabled[player]]
        for player, own in playing:
            face(self.world.players, player, own)
            stride(self.city, self.world.players, player, own)
        self._fire(player for player, own in playing if own.fire)
        self.collapses.step()
        stopwatch.turn_to("Physics")
        self.bodies.step()
        stopwatch.turn_to("Hordes")
        if len(self.horde.agents) and len((hurtling := self.bodies.hurtling(SLOWEST))[0]):
            self.horde.knock_down(*hurtling)
        self.horde.step()
        self.cameras.move_entities()
        self.world.tick += 1
        events = self.world.events.copy()
        self.world.events.clear()
        return events

    def stand_still(self, actions: Sequence[Actions]) -> None:
        """For a tick of a pause, in which players can still look round."""
        for player, own in enumerate(actions):
            self.cameras.take_input(player, own)
        self.forget_last_tick()

    def forget_last_tick(self) -> None:
        """Things are then drawn where they are, and not on their way there."""
        self._before = self.world.players.copy()
        self.cameras.forget_last_tick()
        self.world.entities.begin_tick()
        self.horde.forget_last_tick()
        self._time_is_held = False

    def hold_time(self) -> None:
        """For a tick in which the clock has not moved on: in a pause, or while a server is silent."""
        self._time_is_held = True

    def seat_player(self, row: int, beside: int) -> None:
        """Make a player like another, and stand them close by, on the same side of any wall. `row` may be new."""
        world = self.world
        if row == len(world.players):
            world.players = world.players.with_copy_of(beside)
        for column in vars(world.players).values():
            column[row] = column[beside]
        feet = float3(world.players.position[row])
        dx, dz = _BESIDE[row % len(_BESIDE)]
        place = slide(self.city, feet, dx, dz, BODY_RADIUS)
        has_floor = not feet[1] or Surroundings(self.city, place, BODY_RADIUS).ground(*place) == place[1]
        world.players.position[row] = place if has_floor else feet
        self._before = world.players.copy()

    def show_players(self, players: Players, viewer: int) -> None:
        """For a client. Any who are new, or have been moved far, are drawn where they are."""
        before = self._before if len(self._before) == len(players) else players.copy()
        jumped = (abs(players.position - before.position).max(axis=1) > 10) | ~before.enabled
        before.position[jumped], before.walked[jumped] = players.position[jumped], players.walked[jumped]
        self.world.players = players
        self.world.viewer = viewer
        self._before = before

    def blast(self, blast: Blast) -> int:
        """Hurts walls, dressing and agents, pushes bodies and marks the ground. Returns how many wall pieces fell."""
        self.world.events.append(blast)
        self.bodies.blast(blast.position, blast.radius, blast.damage)
        self.horde.blast(blast)
        dressing.blast(self.city, blast.position, blast.radius, blast.damage)
        if blast.damage:
            scorch_ground(self.city, self.world, blast.position, blast.radius)
        return damage.blast(self.city, blast.position, blast.radius, blast.damage)

    def paint(self, stroke: Stroke) -> None:
        """Whoever is left in water or in a wall is moved to the nearest free place."""
        players = self.world.players
        cell = self.city.level.cell_metres
        near = stroke.area.grown(SIDE_LIMITS[1])
        places = [*map(float3, players.position)]
        were_clear = [
            near.holds(int(x // cell), int(z // cell)) and is_clear(self.city, (x, y, z)) for x, y, z in places
        ]
        for each in with_ruins_cleared(self.city, stroke):
            apply_stroke(self.city, each)
            if isinstance(each.what, str):
                wipe_scorches(self.city, self.world, each.area)
        for row, feet in enumerate(places):
            if were_clear[row] and not is_clear(self.city, feet, BODY_RADIUS / 2):
                players.position[row] = nearest_clear(self.city, feet, BODY_RADIUS)
        if stroke.what == "water":
            self.horde.follow_paint()

    def snapshot(self, blend: float = 1.0) -> Snapshot:
        rig = self.cameras.rig_between(blend)
        seconds = (self.world.tick if self._time_is_held else self.world.tick - 1 + blend) * TICK_SECONDS
        attached = self.cameras.attached_between(blend)
        return take_snapshot(self.world, self._before, rig, seconds, blend, self.crowd_views(blend), attached)

    def state_hash(self) -> str:
        """Equal for two plays if the same city and the same things have happened in them."""
        digest = hashlib.sha256(str((self.world.tick, self.city.surface.shape)).encode())
        digest.update(self.city.surface.tobytes())
        for table in (self.city.buildings, self.city.floors, self.city.walls, self.world.players, self.horde.agents):
            for name, column in vars(table).items():
                if name != "revision":
                    digest.update(column.tobytes())
        digest.update(
            ascii([damaged_pieces(self.city), sorted(self.city.dressing_damage.items()), self.city.strokes]).encode()
        )
        entities = self.world.entities
        digest.update(entities.poses[entities.rows()].tobytes())
        components = [*map(entities.components_of, entities.rows())]
        digest.update(ascii([components, self.world.weather, self.world.ponds, self.bodies.gravity]).encode())
        return digest.hexdigest()[:16]

    def _fire(self, shooters: Iterable[int]) -> None:
        world = self.world
        players = world.players
        world.shots = [shot for shot in world.shots if world.tick - shot.tick < _SHOT_SHOWN_TICKS]
        for player in shooters:
            if not players.armed[player] or world.tick < players.ready_tick[player]:
                continue
            players.ready_tick[player] = world.tick + RELOAD_TICKS
            x, y, z = players.position[player].tolist()
            dx, dy, dz = players.aim[player].tolist()
            y += EYE_METRES
            hit = self._trace_shot(player, (x, y, z), (dx, dy, dz))
            flown = hit.distance if hit else SHOT_REACH
            end = x + dx * flown, y + dy * flown, z + dz * flown
            world.add_shot(Shot(world.tick, (x, y, z), end, hit=hit is not None, radius=BLAST_RADIUS))
            if hit:
                self.blast(Blast(end, BLAST_RADIUS, BLAST_DAMAGE))

    def _trace_shot(self, player: int, eye: Float3, aim: Float3) -> RayHit | None:
        """Without a crosshair, shots are level and meet a wall at its window, so none would hit it a second time.

        Those fly through a broken window only to hit an agent or an entity, and otherwise burst on its frame.
        """
        hit = self.rays.cast(eye, aim, SHOT_REACH)
        if (hit and (hit.agent or hit.object_id != CITY)) or self.cameras.rig(player).mode == "first_person":
            return hit
        frame = trace_ray(self.city, eye, aim, hit.distance if hit else SHOT_REACH, through_windows=False)
        return RayHit(frame.distance, frame.normal, CITY, frame.wall) if frame and frame.wall >= 0 else hit


def _most_open_direction(city: CityModel, eye: Float3) -> Float3:
    """So that play starts with a view down a street, and toward the middle of the map."""
    width, height = city.map_metres
    to_edge: dict[Float3, float] = {
        (0.0, 0.0, -1.0): eye[2],
        (-1.0, 0.0, 0.0): eye[0],
        (0.0, 0.0, 1.0): height - eye[2],
        (1.0, 0.0, 0.0): width - eye[0],
    }
    reach = {direction: min(metres, 60.0) for direction, metres in to_edge.items()}
    return max(reach, key=lambda way: cast_ray(city, eye, way, reach[way]) or reach[way])
