"""The public handle onto a running game."""

import functools
import math
import os
import posixpath
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar, cast

from glowtown.api.city import City, Wall
from glowtown.api.entity import Carrier, Entity, check_bone, entity_at, row_of, row_of_parent
from glowtown.api.group import Group
from glowtown.api.hooks import ScriptHandles
from glowtown.api.horde import Agent, Horde
from glowtown.api.input import Input, LeadInput
from glowtown.api.model import Model, asset_of
from glowtown.api.physics import GamePhysics
from glowtown.api.player import Camera, Player
from glowtown.api.playtest import Playtest
from glowtown.api.ponds import Pond
from glowtown.api.sound import Sound
from glowtown.api.targets import Target, place_of
from glowtown.api.ui import Ui
from glowtown.city.rays import cast_ray
from glowtown.core import checks
from glowtown.core.api import Colour, Data, Point, Rotation, Vec3, python_only, to_vec3
from glowtown.core.colour import parse_colour
from glowtown.core.fields import checked, settings_of
from glowtown.core.limits import LARGEST_NUMBER, LONGEST_RAY_METRES, MOST_PONDS
from glowtown.core.poses import IDENTITY, POSITION, ROTATION, SCALE
from glowtown.core.variety import fraction
from glowtown.level.components import SHAPES
from glowtown.level.objects import PlacedObject, checked_object, unit_rotation
from glowtown.level.project import LevelSettings
from glowtown.mesh.made import MadeMesh
from glowtown.project.models import model_name
from glowtown.runtime import messages, saves
from glowtown.runtime.runtime import Runtime
from glowtown.runtime.timers import ScheduledCall
from glowtown.scripting import HOOKS
from glowtown.sim.horde.hordes import HordeOrders
from glowtown.world.actions import IDLE
from glowtown.world.crowd import LOOKS, Kind
from glowtown.world.events import Blast
from glowtown.world.particles import LONGEST_LIFE_SECONDS, MOST_IN_A_BURST, Burst
from glowtown.world.ponds import Basin
from glowtown.world.world import EYE_METRES, TICK_SECONDS, TICKS_PER_SECOND, Shot

_LEVEL = settings_of(LevelSettings)
_SCALE = settings_of(PlacedObject)["scale"]
_ORIGIN = IDENTITY[POSITION]
_UNTURNED = IDENTITY[ROTATION]
_NATURAL_SIZE = IDENTITY[SCALE]
_MOST_KINDS = 200
_KIND_RANGES = {
    "speed": (0, 15), "health": (0.01, 1e6), "damage": (0, 1e6), "wall_damage": (0, 1e4), "attack_seconds": (0.15, 600),
    "sight": (0, 200), "size": (0.1, 10), "weight": (0.01, 1e6),
}  # fmt: skip
_WHIM_TICKS = 3 * TICKS_PER_SECOND
F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Hit:
    """Where a ray met something. With no entity, wall or agent, that is the ground, a slab or a roof."""

    position: Vec3
    """The point that the ray met, in metres."""
    normal: Vec3
    """The direction that the surface faces at the point that the ray met, of unit length."""
    distance: float
    """How far the hit is from the ray's origin, in metres."""
    entity: Entity | None
    """The entity that the ray met, or nothing if it met something else."""
    wall: Wall | None
    """The wall piece that the ray met, or nothing if it met something else."""
    agent: Agent | None = None
    """The horde agent that the ray met, or nothing if it met something else."""


class Timer:
    """A call that is waiting to be made. It ends with the script that asked for it, and isn't in saved games."""

    __slots__ = ("_call",)

    def __init__(self, call: ScheduledCall) -> None:
        self._call = call

    def cancel(self) -> None:
        """Stop the timer from making any more calls. Doing it twice, or after the call, is harmless."""
        self._call.callback = None


def _with_shortcut(spawn: F) -> F:
    """Makes a shape or a model that has only a pose without describing it first, which is several times quicker."""

    @functools.wraps(spawn)
    def choose(
        self: "Game", what: Any = None, *, position: Any = None, rotation: Any = None, scale: Any = None, **others: Any
    ) -> Any:
        if others or not ((type(what) is str and what in SHAPES) or what is None or type(what) is Model):
            return spawn(self, what, position=position, rotation=rotation, scale=scale, **others)
        runtime = self._runtime
        asset = None
        if isinstance(what, Model):
            name = model_name(asset := asset_of(what))
        elif name := what or "":
            asset = runtime.models.shape(name)
        pose = (
            *(_ORIGIN if position is None else checks.point(position, "position")),
            *(_UNTURNED if rotation is None else unit_rotation(checks.rotation(rotation))),
            *(_NATURAL_SIZE if scale is None else checked(_SCALE, scale)),
        )
        entities = runtime.entities
        entity = Entity(runtime, entities.next_id)
        entities.add(asset, pose, None, name)
        return entity

    return cast(F, choose)


class Game:
    """A game in play: its level, entities, hordes and players. It needs no display or GPU."""

    def __init__(self, runtime: Runtime) -> None:
        """It begins at once. `hosts.game` has the constructor that programs call."""
        self._runtime = runtime
        self._camera = Camera(runtime)
        self._physics = GamePhysics(runtime)
        self._playtest = Playtest(runtime)
        self._sound = Sound(runtime.sound)
        self._ui = Ui(runtime.ui)
        self._input = Input(runtime.input) if runtime.driver.is_remote else LeadInput(runtime.players)
        runtime.begin(ScriptHandles(runtime, self, self._ui))

    @property
    def city(self) -> City:
        """The map and buildings of the level in play. In a level with no map, the city has no cells."""
        return City(self._runtime)

    @property
    def player(self) -> Player:
        """The built-in player. On a server it is the first of `game.players`, and in `on_ui` whoever is looking."""
        runtime = self._runtime
        return Player(runtime, runtime.simulation.world.viewer if runtime.driver.is_remote else runtime.players.lead)

    @property
    def camera(self) -> Camera:
        """The camera that the picture is taken from. On a server, changing it outside `on_ui` changes everyone's."""
        return self._camera

    @property
    def input(self) -> Input:
        """The named actions of `game.player`, and the buttons that are bound to them."""
        return self._input

    @property
    def physics(self) -> GamePhysics:
        """The settings that all physics bodies share, such as gravity."""
        return self._physics

    @property
    def sound(self) -> Sound:
        """The game's sound effects, music and volumes."""
        return self._sound

    @property
    def ui(self) -> Ui:
        """The game's menus, panels and HUD: the same object as a script's global `ui`."""
        return self._ui

    @property
    def playtest(self) -> Playtest:
        """Where the game reports wins, losses, marks and measures to `glowtown playtest`."""
        return self._playtest

    @property
    def ticks(self) -> int:
        """How many ticks have been played, at 30 to a second. The count stands still while the game is paused."""
        return self._runtime.simulation.world.tick

    @property
    def time(self) -> float:
        """How long the game has been played, in seconds: `game.ticks` divided by 30."""
        return self.ticks * TICK_SECONDS

    @property
    def seed(self) -> int:
        """The random seed that the level in play was generated from."""
        return self._runtime.simulation.city.level.seed

    @property
    def level(self) -> str:
        """The name of the level in play."""
        return self._runtime.level_name

    @property
    def paused(self) -> bool:
        """Whether the game is paused. While it is, the world stands still and only `on_ui` runs."""
        return self._runtime.paused

    @paused.setter
    def paused(self, value: bool) -> None:
        self._runtime.paused = bool(value)

    @property
    def show_hints(self) -> bool:
        """Whether the built-in player's controls are listed on the screen."""
        return self._runtime.show_hints

    @show_hints.setter
    def show_hints(self, value: bool) -> None:
        self._runtime.show_hints = bool(value)

    def after(self, seconds: float, callback: Callable[[], object]) -> Timer:
        """Call a function once, after `seconds` of play, and no sooner than the next tick."""
        return self._add_timer(seconds, callback, repeat=False)

    def every(self, seconds: float, callback: Callable[[], object]) -> Timer:
        """Call a function every `seconds` of play, and at most once a tick, until the timer is cancelled."""
        return self._add_timer(seconds, callback, repeat=True)

    def load_level(self, name: str) -> None:
        """Go to levels/NAME.json or a map, levels/NAME.png, once this hook ends. The game script carries on."""
        self._runtime.change_level(self._runtime.prepare_level(checks.text(name, "name")))

    def save(self, slot: str = "quick") -> bool:
        """Save the level as it stands in a named slot, with what each script's `on_save` returns.

        Returns false, and leaves the slot as it was, if an `on_save` fails or a script that has one has stopped.
        """
        return saves.save_game(self._runtime, slot)

    def load(self, slot: str = "quick") -> bool:
        """Go back to the game that is saved in a slot, once this hook ends. Returns whether there was one."""
        return saves.load_game(self._runtime, slot)

    def saves(self) -> list[str]:
        """The names of the slots that hold a saved game, sorted."""
        return self._runtime.storage.names("save")

    def delete_save(self, slot: str = "quick") -> None:
        """Delete the saved game in a slot. An empty slot is not an error."""
        self._runtime.storage.delete("save", slot)

    def store(self, key: str, value: Data = None) -> None:
        """Keep a value from one run to the next, such as a best score or a setting. Storing nothing deletes it."""
        self._runtime.storage.store(key, value)

    def stored(self, key: str, default: Data = None) -> Data:
        """The value that `game.store` last kept under `key`, in this run or an earlier one, or else `default`."""
        return self._runtime.storage.stored(key, default)

    def quit(self) -> None:
        """End the game. From `on_ui` on a server, only the player who is looking leaves."""
        players = self._runtime.players
        (self._runtime if players.viewing is None else players.seats[players.viewing]).has_quit = True

    @python_only
    def step(self, ticks: int = 1) -> None:
        """Advance the game by `ticks` with no input, at full speed. A script's error raises `GlowtownError`."""
        self._runtime.raise_failures()
        for _ in range(checks.whole(ticks, "ticks", least=0)):
            if not self._runtime.has_quit:
                self._runtime.tick_unseen([IDLE])
        self._runtime.models.manager.update()

    @python_only
    def hook(self, function: F) -> F:
        """A decorator that adds a function as the hook of its name, such as `on_tick`. `on_start` runs at once."""
        name = checks.choice(function.__name__, "hook", HOOKS)
        self._runtime.add_game_script(self._runtime.scripts.attach_functions({name: function}))
        return function

    @python_only
    def close(self) -> None:
        """Free the game's files, scripts and sound device now, instead of when Python collects it."""
        self._runtime.close()

    # Entities, rays and blasts

    def load_model(self, source: str | os.PathLike[str], *, priority: float = 0) -> Model:
        """Start loading a model, and return at once. A higher `priority` starts sooner. Asking again shares a load."""
        asset = self._runtime.load_model(os.fspath(source), checks.number(priority, "priority"))
        return Model(self._runtime, asset)

    def make_model(
        self,
        positions: Iterable[Point] | Iterable[float],
        triangles: Iterable[Iterable[int]] | Iterable[int],
        *,
        colours: Iterable[Colour] | Iterable[float] | None = None,
        uvs: Iterable[Iterable[float]] | Iterable[float] | None = None,
        texture: str | os.PathLike[str] | None = None,
    ) -> Model:
        """Make a model from arrays or lists. A triangle names three positions, anticlockwise as seen from the front.

        They count from 1 in Lua, and from 0 in Python. `colours` and `uvs` have one for each position.
        """
        picture = "" if texture is None else checks.text(self._runtime.file_name(texture), "texture")
        mesh = MadeMesh.checked(positions, triangles, colours, uvs, picture, first=int(self._runtime.is_in_lua))
        return Model(self._runtime, self._runtime.models.made.add(mesh))

    @_with_shortcut
    def spawn(
        self,
        what: Model | str | os.PathLike[str] | None = None,
        *,
        position: Point | None = None,
        rotation: Rotation | None = None,
        scale: float | Point | None = None,
        colour: Colour | None = None,
        visible: bool | None = None,
        opacity: float | None = None,
        glow: float | None = None,
        shadow: bool | None = None,
        billboard: bool | None = None,
        texture: str | os.PathLike[str] | None = None,
        crisp: bool | None = None,
        region: Sequence[float] | None = None,
        tiling: Sequence[float] | None = None,
        text: str | None = None,
        font: str | os.PathLike[str] | None = None,
        shader: str | os.PathLike[str] | None = None,
        shader_values: Data = None,
        hidden_parts: Sequence[str] | str | None = None,
        morphs: Data = None,
        animation: str | None = None,
        name: str | None = None,
        tags: Sequence[str] | str | None = None,
        parent: Entity | Carrier | None = None,
        bone: str | None = None,
        body: Data = None,
        light: Data = None,
        sound: Data = None,
        script: str | None = None,
        data: Data = None,
    ) -> Entity:
        """Make an entity from a shape (box, sphere, cylinder, capsule, quad), a model, a prefab's name, or nothing.

        `body`, `light` and `sound` are tables of settings, as in a level. With a `parent`, the pose is within it,
        or within its `bone`. The other options are as the entity's properties of the same names.
        """
        # Every option but the parent is a key of an object in a level.
        given = {
            key: value for key, value in locals().items() if value is not None and key not in ("self", "what", "parent")
        }
        runtime = self._runtime
        for key in given.keys() & ("texture", "font", "shader"):
            given[key] = runtime.file_name(given[key])
        asset = None
        if isinstance(what, Model):
            asset = asset_of(what)
        elif what is not None:
            source = os.fspath(what)
            if source in SHAPES:
                asset = runtime.models.shape(source)
            elif posixpath.splitext(source)[1] not in ("", ".json") or "://" in source:
                asset = runtime.load_model(source)
            else:
                given["prefab"] = source
        if asset:
            given["model"] = model_name(asset)
        placed = runtime.prefabs.resolved(checked_object(given))
        parent_row = row_of_parent(parent)
        if bone:
            check_bone(runtime, parent_row, bone)
        ids, scripts = runtime.spawner.spawn([placed], parent_row, asset)
        if placed.text:
            runtime.fonts.check(placed.text, placed.font)
        entity = Entity(runtime, ids[0])
        for each in scripts:
            each.call("on_start")
        return entity

    def find(self, name: str) -> Entity | None:
        """The first entity to have been given this name, or nothing if no entity has it."""
        rows = self._runtime.entities.names.rows.get(checks.text(name, "name"), ())
        return next((entity_at(self._runtime, row) for row in rows), None)

    def tagged(self, tag: str) -> list[Entity]:
        """A list of every entity that has this tag."""
        return [
            entity_at(self._runtime, row) for row in self._runtime.entities.tags.rows.get(checks.text(tag, "tag"), ())
        ]

    def group(self, members: str | Iterable[Entity]) -> Group:
        """A group of these entities, or of those that have this tag now, for moving thousands in one call."""
        return Group(self._runtime, self.tagged(members) if isinstance(members, str) else members)

    def near(self, position: Point, radius: float, tag: str | None = None) -> list[Entity]:
        """The entities whose positions are within `radius` metres, nearest first; with a `tag`, only those with it."""
        runtime = self._runtime
        radius = checks.amount(radius, "radius")
        tagged = None if tag is None else runtime.entities.tags.rows.get(checks.text(tag, "tag"), ())
        rows = runtime.simulation.index.near(checks.point(position, "position"), radius, tagged)
        return [entity_at(runtime, row) for row in rows]

    def raycast(
        self,
        origin: Point,
        direction: Point,
        reach: float = 1000,
        *,
        ignore: Entity | Player | Sequence[Entity | Player] | None = None,
        through_windows: bool = True,
    ) -> Hit | None:
        """The first part of the city, agent or entity that a ray meets within `reach` metres, or nothing.

        An entity is hit on its body, or else on the box round its model. `reach` is at most 100,000.
        The ray passes through whatever is in `ignore`, and through all of its children. It passes through broken
        windows too, unless `through_windows` is false, as suits a tool that is meant to break the wall.
        """
        start = checks.point(origin, "origin")
        way = checks.direction(direction, "direction")
        runtime = self._runtime
        ids: set[int] = set()
        for each in [ignore] if isinstance(ignore, (Entity, Player)) else ignore or ():
            if not isinstance(each, Player):
                ids.update(map(runtime.entities.ids.item, runtime.entities.family(row_of(each, "ignore"))))
        reach = checks.number(reach, "reach", 0, LONGEST_RAY_METRES)
        hit = runtime.simulation.rays.cast(start, way, reach, ids, bool(through_windows))
        if hit is None:
            return None
        position = to_vec3(way) * hit.distance + start
        wall = Wall(runtime.simulation.city, hit.wall) if hit.wall >= 0 else None
        entity = Entity(runtime, hit.object_id) if hit.object_id > 0 else None
        agent = Agent(runtime, hit.agent) if hit.agent else None
        return Hit(position, to_vec3(hit.normal), hit.distance, entity, wall, agent)

    def blast(self, position: Point, radius: float, damage: float) -> int:
        """Set off an explosion that hurts walls, dressing, entities and agents, and throws bodies.

        `damage` fades to nothing at `radius` metres. Returns how many wall pieces fell.
        """
        centre = checks.point(position, "position")
        simulation = self._runtime.simulation
        blast = Blast(centre, checks.amount(radius, "radius"), checks.amount(damage, "damage"))
        simulation.world.add_shot(Shot(simulation.world.tick, centre, centre, hit=True, radius=blast.radius))
        return simulation.blast(blast)

    def tracer(self, start: Point, finish: Point) -> None:
        """Draw a bullet's streak between two points, with a muzzle flash at `start`. It is silent and harmless."""
        world = self._runtime.simulation.world
        ends = (checks.point(start, "start"), checks.point(finish, "finish"))
        world.add_shot(Shot(world.tick, *ends, hit=False, only_seen=True))

    # The hour, the sky and particles

    @property
    def time_of_day(self) -> float:
        """The time of day in hours, from 0 up to 24, where it wraps round. Sunrise is at 5.5 and sunset at 18.5."""
        return self._runtime.simulation.world.weather.hour

    @time_of_day.setter
    def time_of_day(self, value: float) -> None:
        world = self._runtime.simulation.world
        world.weather = replace(world.weather, hour=checks.number(value, "time_of_day") % 24)

    @property
    def sun_direction(self) -> Vec3:
        """The direction toward the sun, of unit length. At night it points below the ground."""
        return to_vec3(self._runtime.simulation.world.weather.to_sun)

    @property
    def fog(self) -> float:
        """How thick the fog is: from 0, for clear air, to 1, for a few metres of sight."""
        return self._runtime.simulation.world.weather.fog

    @fog.setter
    def fog(self, value: float) -> None:
        world = self._runtime.simulation.world
        world.weather = replace(world.weather, fog=checks.number(value, "fog", 0, 1))

    @property
    def sky(self) -> Colour | None:
        """What lies behind everything: a colour, a panorama's file, or nothing for the sky of the hour."""
        return self._runtime.simulation.world.weather.sky or None

    @sky.setter
    def sky(self, value: Colour | os.PathLike[str] | None) -> None:
        world = self._runtime.simulation.world
        sky = self._runtime.file_name("" if value is None else value)
        world.weather = replace(world.weather, sky=checked(_LEVEL["sky"], sky))

    @property
    def ambient(self) -> Colour | None:
        """The colour of the light that comes from all round, besides the sun's, or nothing for that of the hour."""
        return self._runtime.simulation.world.weather.ambient or None

    @ambient.setter
    def ambient(self, value: Colour | None) -> None:
        world = self._runtime.simulation.world
        world.weather = replace(world.weather, ambient=checked(_LEVEL["ambient"], "" if value is None else value))

    def particles(
        self,
        position: Point,
        *,
        kind: Literal["puff", "chip"] = "puff",
        count: int = 12,
        colour: Colour = "white",
        size: float = 0.5,
        seconds: float = 1,
        speed: float = 3,
        velocity: Point = (0, 0, 0),
        extent: Point = (0, 0, 0),
        growth: float = 1,
        gravity: float | None = None,
        glow: float = 0,
        floor: float = 0,
        texture: str | os.PathLike[str] | None = None,
        crisp: bool = False,
    ) -> None:
        """Emit up to 2,000 soft puffs, or solid chips that tumble down to the height `floor`. They touch nothing.

        Each starts in a box of size `extent`, with `velocity` and up to `speed` more in any direction, and ends
        `growth` times its `size`. `gravity` is 10 for chips and 0 for puffs. With a `glow` of 1 they need no light.
        With a `texture`, a puff is a card of that picture, and a chip a cube.
        """
        checks.choice(kind, "kind of particle", ("puff", "chip"))
        burst = Burst(
            kind,
            checks.point(position, "position"),
            checks.whole(count, "count", 0, MOST_IN_A_BURST),
            parse_colour(colour),
            checks.number(size, "size", 0, 100),
            checks.number(seconds, "seconds", 0.01, LONGEST_LIFE_SECONDS),
            checks.number(speed, "speed", 0, 1000),
            checks.point(velocity, "velocity"),
            checks.point(extent, "extent"),
            checks.number(growth, "growth", 0, 100),
            10.0 * (kind == "chip") if gravity is None else checks.number(gravity, "gravity", -1000, 1000),
            checks.number(glow, "glow", 0, 4),
            checks.number(floor, "floor"),
            texture="" if texture is None else checks.text(self._runtime.file_name(texture), "texture"),
            crisp=bool(crisp),
        )
        self._runtime.simulation.world.add_bursts([burst])

    # Ponds

    def add_pond(self, position: Point, radius: float = 4, *, depth: float = 0.8) -> Pond:
        """Add a round pond in which light bodies float. `radius` is 0.5 to 200 metres, and `depth` 0.2 to 50."""
        world = self._runtime.simulation.world
        if len(world.ponds) >= MOST_PONDS:
            raise ValueError(f"A level can have at most {MOST_PONDS} ponds. Remove one first.")
        world.ponds += (basin := Basin.checked(checks.point(position, "position"), radius, depth),)
        return Pond(self._runtime, basin)

    @property
    def ponds(self) -> list[Pond]:
        """The ponds of the level in play, oldest first."""
        return [Pond(self._runtime, basin) for basin in self._runtime.simulation.world.ponds]

    # Hordes

    def spawn_horde(
        self,
        count: int,
        *,
        at: Point | Sequence[Point] | None = None,
        spread: float | None = None,
        kind: str = "walker",
    ) -> Horde:
        """Make a horde that wanders until it is told to chase: at the map's spawn marks, or shared among points.

        Each agent stands within `spread` metres of its point. Without that, each group takes the room that it needs.
        """
        hordes = self._runtime.simulation.horde
        horde_id = hordes.registry.next_horde
        hordes.orders[horde_id] = HordeOrders()
        horde = Horde(self._runtime, horde_id)
        try:
            horde.spawn(count, at=at, spread=spread, kind=kind)
        except Exception:
            del hordes.orders[horde_id]
            raise
        hordes.registry.next_horde += 1
        return horde

    @property
    def hordes(self) -> list[Horde]:
        """The hordes of the level in play, oldest first."""
        return [Horde(self._runtime, horde_id) for horde_id in self._runtime.simulation.horde.orders]

    def define_kind(
        self,
        name: str,
        *,
        like: str | None = None,
        look: Literal["walker", "runner", "brute"] | None = None,
        speed: float | None = None,
        health: float | None = None,
        damage: float | None = None,
        wall_damage: float | None = None,
        attack_seconds: float | None = None,
        sight: float | None = None,
        size: float | None = None,
        weight: float | None = None,
    ) -> None:
        """Add a kind of agent, or change one, for the rest of the game. The living change too, apart from health.

        Whatever is left out is as for `like`; or else as it was; or else as for a walker. `speed` is in m/s (up to
        15), `sight` in metres (up to 200), `size` is a scale (0.1 to 10), and `weight` divides knock-back.
        """
        hordes = self._runtime.simulation.horde
        known: dict[str, Kind] = {kind.name: kind for kind in hordes.kinds}
        if checks.text(name, "name") not in known and len(known) >= _MOST_KINDS:
            raise ValueError(f"A game can have at most {_MOST_KINDS} kinds of agent.")
        base = known.get(name, known["walker"]) if like is None else known[checks.choice(like, "kind of agent", known)]
        given = zip(
            _KIND_RANGES, (speed, health, damage, wall_damage, attack_seconds, sight, size, weight), strict=True
        )
        numbers = {key: checks.number(value, key, *_KIND_RANGES[key]) for key, value in given if value is not None}
        chosen_look = base.look if look is None else checks.choice(look, "look", LOOKS)
        hordes.define(replace(base, name=name, look=chosen_look, **numbers))

    def noise(self, position: Point, radius: float) -> None:
        """Attract the wandering agents within `radius` metres to a place. Blasts do this by themselves."""
        self._runtime.simulation.horde.noise(
            checks.point(position, "position"), min(checks.amount(radius, "radius"), LARGEST_NUMBER)
        )

    # Single characters

    def find_path(
        self, start: Target, goal: Target, reach: float = 1000, *, through_walls: bool = False
    ) -> list[Vec3] | None:
        """The corners of a walk through doors and holes, up stairs and round obstacles, ending under `goal`.

        Nothing if there is no such walk within about `reach` metres. With `through_walls`, it is the way that a chasing
        horde takes, which breaks through walls and obstacles wherever that is cheaper than going round.
        """
        ends = place_of(start, "start"), place_of(goal, "goal")
        corners = self._runtime.simulation.horde.link().find_path(
            *ends, checks.amount(reach, "reach"), bool(through_walls)
        )
        return None if corners is None else [*map(to_vec3, corners)]

    def line_of_sight(self, a: Target, b: Target) -> bool:
        """Whether no part of a building lies between two players, entities or points. A player looks from the eyes."""
        city = self._runtime.simulation.city
        start = _eye_of(a, "a")
        end = _eye_of(b, "b")
        if (length := math.dist(start, end)) > LONGEST_RAY_METRES:
            raise ValueError(f"a and b must be within 100,000 m of each other, not {length:,.0f}.")
        if not length or not city.surface.size:
            return True
        x, y, z = ((to - at) / length for at, to in zip(start, end, strict=True))
        return cast_ray(city, start, (x, y, z), length - 1e-6) is None

    def seek(self, mover: Target, target: Target, speed: float, *, slow_within: float = 1) -> Vec3:
        """A horizontal velocity toward a target, in m/s, for `entity.walk`. It slows within `slow_within` metres."""
        dx, dz, distance = _way(mover, target, "target")
        scale = checks.amount(speed, "speed") / max(distance, checks.amount(slow_within, "slow_within"), 1e-9)
        return Vec3(dx * scale, 0, dz * scale)

    def flee(self, mover: Target, threat: Target, speed: float, *, safe_at: float | None = None) -> Vec3:
        """A horizontal velocity away from a threat, in m/s, for `entity.walk`. It is zero from `safe_at` metres off."""
        (dx, dz, distance), speed = _way(mover, threat, "threat"), checks.amount(speed, "speed")
        if safe_at is not None and distance >= checks.amount(safe_at, "safe_at"):
            return Vec3()
        return Vec3(-dx * speed / distance, 0, -dz * speed / distance) if distance else Vec3(speed, 0, 0)

    def wander(self, mover: Entity, speed: float) -> Vec3:
        """A horizontal velocity in m/s, for `entity.walk`, that drifts smoothly and differently for each entity."""
        if not isinstance(mover, Entity):
            raise TypeError(f"mover must be an entity, not {mover!r}.")
        simulation = self._runtime.simulation
        speed = checks.amount(speed, "speed")
        whim, part = divmod(simulation.world.tick + mover._id * 37, _WHIM_TICKS)
        whims = fraction("wander", simulation.city.level.seed, mover._id, [[whim], [whim + 1]], [0, 1]) - 0.5
        x, z = (old + (new - old) * part / _WHIM_TICKS for old, new in whims.T.tolist())
        # Where one whim cancels the next, it slows down to turn round.
        scale = speed / max(math.sqrt(x * x + z * z), 0.15)
        return Vec3(x * scale, 0, z * scale)

    # Several players

    @property
    def players(self) -> list[Player]:
        """The players who are connected, in order of number. In a game played alone there is one."""
        return [Player(self._runtime, row) for row in self._runtime.players.present()]

    @property
    def online(self) -> bool:
        """Whether the game is being served, and not played alone."""
        return self._runtime.players.online

    def send(self, name: str, data: Data = None) -> None:
        """Send a named message to every player's client script, which gets it in `on_message`."""
        players = self._runtime.players
        message = messages.message(name, data)
        for row in players.present():
            players.seats[row].inbox.append(message)

    def share(self, key: str, value: Data = None) -> None:
        """Set a value that every client script can read, even one that joins later. Share nothing to remove it."""
        messages.share(self._runtime.players.values, key, value)

    def shared(self, key: str, default: Data = None) -> Data:
        """The value that `game.share` last set under `key`, or else `default`."""
        return messages.shared(key, default, self._runtime.players.values)

    def _add_timer(self, seconds: float, callback: Callable[[], object], repeat: bool) -> Timer:
        if not callable(callback):
            raise TypeError(f"callback must be a function, not {callback!r}.")
        scripts = self._runtime.scripts
        owner = scripts.current
        seconds = checks.amount(seconds, "seconds")
        timers = self._runtime.timers
        return Timer(timers.add(seconds, scripts.guard(callback), repeat, lambda: not (owner and owner.detached)))


def _eye_of(target: Target, name: str) -> Vec3:
    x, y, z = place_of(target, name)
    return Vec3(x, y + EYE_METRES * isinstance(target, Player), z)


def _way(mover: Target, other: Target, name: str) -> tuple[float, float, float]:
    x, _, z = place_of(mover, "mover")
    to_x, _, to_z = place_of(other, name)
    dx, dz = to_x - x, to_z - z
    return dx, dz, math.sqrt(dx * dx + dz * dz)
