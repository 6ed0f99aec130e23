"""Puts what a level describes into a world, for play, the editor and the export alike. It starts no body or script."""

from collections.abc import Callable

from glowtown.core import checks
from glowtown.core.poses import Pose, to_world
from glowtown.level.components import plain_look
from glowtown.level.objects import PlacedObject
from glowtown.level.project import LevelSettings
from glowtown.world.entities import Entities
from glowtown.world.playback import Playback
from glowtown.world.ponds import Basin
from glowtown.world.weather import Weather
from glowtown.world.world import World


def spawn(
    entities: Entities,
    placed: PlacedObject,
    model_named: Callable[[str], object],
    parent: int | None = None,
    seconds: float = 0.0,
    pose: Pose | None = None,
) -> list[int]:
    """Makes a resolved object and its children, or else none of them. Returns their rows, parents first.

    Their animations start at `seconds`. A `pose` replaces the object's own.
    """
    pose = pose or placed.pose
    model = model_named(placed.model) if placed.model else None
    components = placed.components()
    is_plain = components.get("look") is plain_look(placed.model)
    if is_plain:
        del components["look"]
    in_world = pose if parent is None else to_world(entities.poses[parent].tolist(), pose)
    row = entities.add(model, in_world, named=placed.model if is_plain else "")
    rows = [row]
    try:
        if parent is not None:
            entities.set_parent(row, parent)
            entities.children[parent][row] = pose
        for name, settings in components.items():
            entities.set(row, name, settings)
        if placed.animation:
            entities.play(row, Playback(placed.animation, seconds))
        for child in placed.children:
            rows += spawn(entities, child, model_named, row, seconds)
    except Exception:
        for each in rows:
            entities.remove(each)
        raise
    return rows


def apply_settings(world: World, settings: LevelSettings) -> None:
    """The level's hour, fog, sky and ponds."""
    world.weather = Weather(settings.time_of_day, settings.fog, settings.sky, settings.ambient)
    world.ponds = tuple(
        Basin(checks.point(pond.position, "position"), pond.radius, pond.depth) for pond in settings.ponds
    )
