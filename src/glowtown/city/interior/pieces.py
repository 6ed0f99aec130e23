"""Partitions and flights of stairs as pieces that break, as those of the outer walls do.

A piece is a number. That of an outer wall is its row. An inner one's packs its floor with its slot, which is its place
in that floor, so it is the same whichever interiors have been made.
"""

import math
from typing import Any, NamedTuple

from glowtown.city.interior.plan import Edge, plan_of
from glowtown.city.interior.stairs import flight_of
from glowtown.city.model import FULL_HEALTH, CityModel, Material, Side
from glowtown.core.arrays import Float3
from glowtown.level.legend import SIDE_LIMITS

_FLOOR_SHIFT = 32
_EDGE_SIDES = int(Side.WEST), int(Side.NORTH)
_WIDEST = SIDE_LIMITS[1]
STAIRS_SLOT = 2 * _WIDEST * _WIDEST
STAIRS_HEALTH = 400
PARTITION_HEALTH = int(FULL_HEALTH[Material.PLASTER])
MOST_BARRICADE_HEALTH = 30_000


class InnerPiece(NamedTuple):
    floor: int
    slot: int

    @staticmethod
    def numbered(piece: int) -> "InnerPiece | None":
        """None for a piece of an outer wall."""
        floor, slot = divmod(piece, 1 << _FLOOR_SHIFT)
        return InnerPiece(floor - 1, slot) if floor > 0 else None

    @staticmethod
    def on(city: CityModel, floor: int, edge: Edge) -> "InnerPiece":
        across, down = edge.x - city.floors.x.item(floor), edge.y - city.floors.y.item(floor)
        return InnerPiece(floor, (down * _WIDEST + across) * 2 + bool(edge.side))

    @property
    def number(self) -> int:
        return (self.floor + 1 << _FLOOR_SHIFT) + self.slot

    @property
    def is_stairs(self) -> bool:
        return self.slot == STAIRS_SLOT

    @property
    def full_health(self) -> int:
        return STAIRS_HEALTH if self.is_stairs else PARTITION_HEALTH

    @property
    def material(self) -> Material:
        return Material.CONCRETE if self.is_stairs else Material.PLASTER

    def edge(self, city: CityModel) -> Edge:
        """Of a partition."""
        down, across = divmod(self.slot // 2, _WIDEST)
        side = Side.NORTH if self.slot % 2 else Side.WEST
        return Edge(city.floors.x.item(self.floor) + across, city.floors.y.item(self.floor) + down, side)

    def exists(self, city: CityModel) -> bool:
        if self.is_stairs:
            return flight_of(city, self.floor) is not None
        return bool((plan := plan_of(city, self.floor)) and plan.has_partition(self.edge(city)))

    def has_doorway(self, city: CityModel) -> bool:
        return bool(not self.is_stairs and (plan := plan_of(city, self.floor)) and plan.partitions[self.edge(city)])

    def state(self, city: CityModel) -> tuple[int, int]:
        """Its health, and that of its barricade, as they were when its floor last stood."""
        return city.inner_damage.get(self.floor, {}).get(self.slot) or (self.full_health, 0)

    def position(self, city: CityModel) -> Float3:
        height = city.level.base_of(city.floors.storey.item(self.floor) + 0.5)
        if self.is_stairs and (flight := flight_of(city, self.floor)):
            left, back, right, front = flight.stairs.well
            return (left + right) / 2, height, (back + front) / 2
        x, y, side = self.edge(city)
        return (x + 0.5 * bool(side)) * city.level.cell_metres, height, (y + 0.5 * (not side)) * city.level.cell_metres


def partitions_of(city: CityModel, floor: int) -> list[InnerPiece]:
    plan = plan_of(city, floor)
    return sorted(InnerPiece.on(city, floor, edge) for edge in (plan.partitions if plan else ()))


def has_stairs(city: CityModel, floor: int) -> bool:
    """Whether a flight still leads up from a floor."""
    return city.stands(floor) and bool(flight_of(city, floor)) and InnerPiece(floor, STAIRS_SLOT).state(city)[0] > 0


def pieces_within(city: CityModel, floors: list[int], centre: Float3, radius: float) -> list[tuple[InnerPiece, float]]:
    """Those of these floors whose middles are that near, and their distances."""
    cell = city.level.cell_metres
    x, y, z = centre
    found = []
    for floor in floors:
        up = city.level.base_of(city.floors.storey.item(floor) + 0.5) - y
        left, back, right, front = city.floors.area(floor).in_metres(cell)
        # No middle is nearer to an outer wall than half a cell, so most blasts in a street need no interior.
        dx, dz = (
            max(low - at, at - high, -cell / 2) + cell / 2 for low, at, high in ((left, x, right), (back, z, front))
        )
        if dx * dx + up * up + dz * dz >= radius * radius or not (plan := plan_of(city, floor)):
            continue
        area = city.floors.area(floor)
        columns = _near(x / cell, radius / cell, area.x, area.width)
        rows = _near(z / cell, radius / cell, area.y, area.height)
        edges = (Edge(column, row, side) for row in rows for column in columns for side in _EDGE_SIDES)
        pieces = [InnerPiece.on(city, floor, edge) for edge in filter(plan.has_partition, edges)]
        for piece in pieces + [InnerPiece(floor, STAIRS_SLOT)] * bool(flight_of(city, floor)):
            i, _, k = piece.position(city)
            if (distance := math.sqrt((i - x) * (i - x) + up * up + (k - z) * (k - z))) < radius:
                found.append((piece, distance))
    return found


def _near(middle: float, reach: float, first: int, count: int) -> range:
    """Of a floor's columns or rows, those that have an edge's middle within reach. All are in cells."""
    return range(math.floor(max(middle - reach, first)), math.floor(min(middle + reach + 1, first + count)))


def set_piece(city: CityModel, piece: InnerPiece, health: int, boards: int) -> None:
    """Every change to one ends here."""
    if piece.state(city) == (health, boards):
        return
    damage = city.inner_damage.setdefault(piece.floor, {})
    damage[piece.slot] = health, boards
    if (health, boards) == (piece.full_health, 0):
        del damage[piece.slot]
    city.floors.revision[piece.floor] += 1
    city.revision += 1
    city.touch(piece.floor)


def damage_piece(city: CityModel, piece: InnerPiece, amount: int) -> bool:
    """Takes whole points: first from any barricade, then from health. Returns whether it fell."""
    if not city.stands(piece.floor):
        return False
    health, boards = piece.state(city)
    left = max(health - max(amount - boards, 0), 0)
    set_piece(city, piece, left, max(boards - amount, 0))
    if has_fallen := health > 0 and not left:
        city.walls_destroyed += 1
        city.newly_broken.append(piece.number)
    return has_fallen


def repair_piece(city: CityModel, piece: InnerPiece, amount: float) -> bool:
    """Returns whether it could be. A rebuilt one replaces the boards in its hole."""
    if not city.stands(piece.floor):
        return False
    health, boards = piece.state(city)
    mended = min(health + math.ceil(amount), piece.full_health)
    set_piece(city, piece, mended, boards if health or not mended else 0)
    return True


def board_up_piece(city: CityModel, piece: InnerPiece, strength: float) -> bool:
    """Returns whether it could be: only a doorway, a hole, or the foot of a flight that stands."""
    health, _ = piece.state(city)
    is_open = health > 0 if piece.is_stairs else not health or piece.has_doorway(city)
    if not is_open or not city.stands(piece.floor):
        return False
    set_piece(city, piece, health, math.ceil(strength))
    return True


def damaged_pieces(city: CityModel) -> list[tuple[InnerPiece, int, int]]:
    """In order, each with its health and boards."""
    floors = city.inner_damage.items()
    return sorted((InnerPiece(floor, slot), *state) for floor, damage in floors for slot, state in damage.items())


def save_inner_damage(city: CityModel) -> list[list[int]]:
    """Floors go by their place, so a save outlasts changes elsewhere on the map."""
    return [
        [*city.floors.area(floor)[:2], city.floors.storey.item(floor), slot, health, boards]
        for (floor, slot), health, boards in damaged_pieces(city)
    ]


def restore_inner_damage(city: CityModel, saved: list[Any]) -> int:
    """To a new city. Returns how many of the pieces it no longer has."""
    lost = 0
    for x, y, storey, slot, health, boards in ([*map(int, values)] for values in saved):
        piece = InnerPiece(city.floor_at(x, y, storey), slot)
        if piece.floor >= 0 and city.floors.area(piece.floor)[:2] == (x, y) and piece.exists(city):
            set_piece(city, piece, min(max(health, 0), piece.full_health), min(max(boards, 0), MOST_BARRICADE_HEALTH))
        else:
            lost += 1
    return lost
