"""Changes the map of a city that is in play, at a cost that depends on the area and not on the map.

The buildings that a stroke touches are taken away, and what is left of their lots is built on afresh. All others keep
their rows, and so their damage and their handles. A city is saved and sent as its strokes.
"""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from glowtown.city.areas import Area
from glowtown.city.dressing.things import place_of
from glowtown.city.generate import Neighbourhood, full_floors, make_buildings, make_floors, make_walls
from glowtown.city.grids import write_collision
from glowtown.city.model import FULL_HEALTH, Buildings, Change, CityModel, Floors, FloorState, Stroke, Walls
from glowtown.core import checks
from glowtown.core.arrays import Bytes
from glowtown.level.legend import FIRST_BUILDING, Paint

Table = TypeVar("Table", Buildings, Floors, Walls)

MOST_STROKES = 20_000
_DOOR_CELLS = 32
"""How far a new building looks for a road to put its door toward."""


def paints_of(city: CityModel) -> list[str]:
    return [name for value, name in enumerate(city.level.legend.meanings) if value != Paint.START]


def checked_stroke(city: CityModel, what: str | float, x: int, y: int, width: int, height: int) -> Stroke:
    """Whatever is beyond the map is left out."""
    corner = checks.whole(x, "x", -(10**6), 10**6), checks.whole(y, "y", -(10**6), 10**6)
    size = checks.whole(width, "width", 0, 10**6), checks.whole(height, "height", 0, 10**6)
    area = Area(*corner, *size).on_map(city.surface.shape)
    if isinstance(what, str):
        return Stroke(checks.choice(what, "paint", paints_of(city)), area)
    return Stroke(checks.number(what, "share", 0, 1), area)


def with_ruins_cleared(city: CityModel, stroke: Stroke) -> list[Stroke]:
    """What a script's stroke comes to: a ruin that it touches goes altogether, instead of rising again."""
    is_ground = isinstance(stroke.what, str) and stroke.what != "spawn"
    ruins = [each for each in city.buildings_in(stroke.area) if is_ground and not city.stands(city.floors_of(each)[0])]
    return [*(Stroke("ground", city.buildings.area(ruin)) for ruin in ruins), stroke]


def apply_stroke(city: CityModel, stroke: Stroke) -> None:
    """Damage has no say in what comes of it, so the same strokes always give the same rows."""
    what, area = stroke
    if not (area.width and area.height):
        return
    if len(city.strokes) >= MOST_STROKES:
        raise ValueError(f"A level can be painted at most {MOST_STROKES:,} times. Paint larger areas at once.")
    if isinstance(what, str):
        _paint(city, city.level.legend.meanings.index(what), area)
    else:
        city.note(Change(area, "things"))
    city.strokes.append(stroke)


def stroke_values(stroke: Stroke) -> list[Any]:
    """What `checked_stroke` takes."""
    return [stroke.what, *stroke.area]


def _paint(city: CityModel, value: int, area: Area) -> None:
    if city.level.paint is city.generated.paint:
        city.level = replace(city.level, paint=city.level.paint.copy())  # the level's own is used again on a restart
    if value == Paint.SPAWN:  # a mark lies on whatever is there
        city.level.paint[area.window] = value
        city.note(Change(area, "paint"))
        return
    touched = city.buildings_in(area)
    whole = area
    for building in touched:
        whole = whole.joined(city.buildings.area(building))
    plots = np.zeros((whole.height, whole.width), np.uint8)

    def within(part: Area) -> tuple[slice, slice]:
        return part.moved(-whole.x, -whole.y).window

    for building in touched:
        plots[within(city.buildings.area(building))] = FIRST_BUILDING + city.buildings.type[building]
        _remove(city, building)
    plots[within(area)] = value
    city.level.paint[area.window] = value
    city.surface[area.window] = value if value < FIRST_BUILDING else Paint.GROUND
    city.rubble[area.window] = 0
    if plots.max() >= FIRST_BUILDING:
        _build(city, plots, whole)
    for part in [area, *map(city.buildings.area, touched)]:
        _forget_wrecks(city, part)
    city.revision += 1
    city.ground_revision += 1
    city.note(Change(whole, "paint"))


def _remove(city: CityModel, building: int) -> None:
    """Its pieces are left as they were built, so that saves and co-op have nothing to say of them."""
    floors = city.floors_of(building)
    rows = slice(floors.start, floors.stop)
    pieces = slice(city.floors.pieces(floors[0]).start, city.floors.pieces(floors[-1]).stop)
    city.floors.state[rows] = FloorState.REMOVED
    city.floors.revision[rows] += 1
    city.walls.health[pieces], city.walls.boards[pieces] = FULL_HEALTH[city.walls.material[pieces]], 0
    window = city.buildings.area(building).window
    city.building_at[window] = city.ground_wall[window] = -1
    city.collision[window] = city.resistance[window] = city.rubble[window] = 0
    for floor in floors:
        city.inner_damage.pop(floor, None)
        city.touch(floor)


def _build(city: CityModel, plots: Bytes, area: Area) -> None:
    buildings, _ = make_buildings(plots, replace(city.level, pins=()), (area.x, area.y))
    if not len(buildings):
        return
    floors = make_floors(buildings, city.level)
    first_building, first_floor, first_wall = len(city.buildings), len(city.floors), len(city.walls)
    near = area.grown(_DOOR_CELLS).on_map(city.surface.shape)
    building_at = city.building_at[near.window].copy()
    for row in range(len(buildings)):
        building_at[buildings.area(row).moved(-near.x, -near.y).window] = first_building + row
    heights = np.concatenate([np.zeros(first_building, np.int16), full_floors(buildings, floors)])
    for other in city.buildings_in(area.grown(1)):
        lot = city.buildings.area(other)
        heights[other] = sum(city.floors.area(floor) == lot for floor in city.floors_of(other))
    around = Neighbourhood(building_at, city.surface[near.window], heights, (near.x, near.y), first_building)
    walls = make_walls(buildings, floors, around)

    buildings.first_floor[:] += first_floor
    floors.building[:] += first_building
    floors.first_wall[:] += first_wall
    walls.floor[:] += first_floor
    # The tables come before the grids that point into them, since jobs on other threads read both.
    city.walls, city.floors, city.buildings = (
        _joined(city.walls, walls),
        _joined(city.floors, floors),
        _joined(city.buildings, buildings),
    )
    city.building_at[near.window] = building_at
    on_the_ground = city.walls_of(first_floor + np.flatnonzero(floors.storey == 0))
    city.ground_wall[city.walls.y[on_the_ground], city.walls.x[on_the_ground]] = on_the_ground
    write_collision(city, on_the_ground)


def _forget_wrecks(city: CityModel, area: Area) -> None:
    left, back, right, front = area.in_metres(city.level.cell_metres)
    for key, (x, _, z) in [(key, place_of(key)) for key in city.dressing_damage]:
        if left <= x < right and back <= z < front:
            del city.dressing_damage[key]


def _joined(table: Table, more: Table) -> Table:
    return type(table)(*map(_extended, vars(table).values(), vars(more).values()))


def _extended(column: NDArray[Any], more: NDArray[Any]) -> NDArray[Any]:
    """A view of a buffer with room to spare, so that most strokes copy nothing."""
    end = len(column) + len(more)
    buffer = column.base
    if not (isinstance(buffer, _Spare) and len(buffer) >= end):
        buffer = _Spare((end + end // 4 + 1024, *column.shape[1:]), column.dtype)
        buffer[: len(column)] = column
    buffer[len(column) : end] = more
    return np.ndarray((end, *column.shape[1:]), column.dtype, buffer)


class _Spare(np.ndarray):
    """A buffer that `_extended` has made."""
