"""The chips and dust that breaking walls and falling floors throw up."""

import numpy as np

from glowtown.city.model import CityModel
from glowtown.city.tables import OUTWARD, Material
from glowtown.core.arrays import Ints
from glowtown.world.falls import Fall
from glowtown.world.particles import Burst

_COLOURS = {
    Material.BRICK: (0.72, 0.42, 0.32),
    Material.PLASTER: (0.93, 0.9, 0.84),
    Material.CONCRETE: (0.76, 0.75, 0.72),
    Material.GLASS: (0.42, 0.6, 0.76),
    Material.METAL: (0.66, 0.7, 0.74),
}
_DUST = (0.8, 0.75, 0.68, 0.62)
_GRAVITY = 14.0
_PIECES_SHOWN_A_TICK = 10


def outline_of(city: CityModel, floor: int) -> tuple[float, float, float, float]:
    """Least x, least z, greatest x and greatest z."""
    table, cell = city.floors, city.level.cell_metres
    x, z = table.x.item(floor) * cell, table.y.item(floor) * cell
    return x, z, x + table.width.item(floor) * cell, z + table.height.item(floor) * cell


def broken_pieces(city: CityModel, walls: Ints) -> list[Burst]:
    walls, bursts = walls[:_PIECES_SHOWN_A_TICK], []
    for wall, (x, y, z) in zip(walls.tolist(), city.wall_positions(walls).tolist(), strict=True):
        out_x, out_z = OUTWARD[city.walls.side[wall]].tolist()
        across = 0.8 * city.level.cell_metres
        extent, outward = (across * abs(out_z), 0.8 * city.level.floor_metres, across * abs(out_x)), (out_x, 1, out_z)
        colour = _colour_of(city, city.walls.floor.item(wall))
        bursts += [
            Burst("chip", (x, y, z), 16, colour, 0.42, 7, 3.2, outward, extent, gravity=_GRAVITY),
            Burst("puff", (x, y, z), 3, _DUST, 1.7, 1.6, 2.5, outward, extent, growth=2.2, gravity=0.5),
        ]
    return bursts


def dust(city: CityModel, fall: Fall, share: float) -> list[Burst]:
    """Squeezed out along each side, where the walls meet what they sink into."""
    left, top, right, bottom = outline_of(city, fall.floor)
    (x, y, z), colour, bursts = fall.base, _colour_of(city, fall.floor), []
    size = min(2.6 + 0.25 * fall.count, 5) * (0.5 + 0.7 * share)
    for out_x, out_z in OUTWARD.tolist():
        place = x + out_x * (right - left) / 2, y + 1.2, z + out_z * (bottom - top) / 2
        extent = abs(out_z) * (right - left), 1.5, abs(out_x) * (bottom - top)
        count, push = int(max(extent) / 6) + 1, 3 + 7 * share
        outward = out_x * push, 1.5 + 2 * share, out_z * push
        thrown = out_x * 2.5, 3.0, out_z * 2.5
        bursts += [
            Burst("puff", place, count, _DUST, size, 1.6 + 2.2 * share, 3, outward, extent, 2.3, -0.4, delay=0.2),
            Burst("chip", place, 5 * count, colour, 0.62, 9, 3.5, thrown, extent, gravity=_GRAVITY, delay=0.2),
        ]
    if share > 0.6:
        lot = (right - left) * 0.8, 1.0, (bottom - top) * 0.8
        count = int(lot[0] * lot[2] / 50) + 2
        bursts.append(Burst("puff", (x, y + 2, z), count, _DUST, size * 1.2, 3.5, 3, (0, 7, 0), lot, 2.2, -0.4))
    return bursts


def _colour_of(city: CityModel, floor: int) -> tuple[float, ...]:
    material = Material(city.walls.material[city.floors.first_wall[floor]])
    return *(np.array(_COLOURS[material]) * city.buildings.tint[city.floors.building[floor]] / 255).tolist(), 1.0
