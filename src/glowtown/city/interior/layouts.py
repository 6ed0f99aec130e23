"""Divides a floor among rooms that suit its building. `plan` then adds the partitions and doorways.

A layout is a list of rooms, each a kind and a rectangle of the floor's own cells. A later one covers an earlier one.
"""

import itertools
from dataclasses import dataclass
from random import Random

from glowtown.city.areas import Area
from glowtown.city.model import Side

Layout = list[tuple[str, Area]]

_DOWNSTAIRS = "living_room", "kitchen", "bedroom", "dining_room", "bedroom", "bathroom"
_UPSTAIRS = "bedroom", "bedroom", "living_room", "bedroom", "kitchen", "bathroom"
_OFFICES = "meeting_room", "office", "office", "office", "office", "store"
_ROOM_METRES = 6.0
"""The usual side of a room."""


@dataclass(frozen=True)
class Shell:
    """What a layout must fit."""

    width: int
    height: int
    cell_metres: float
    is_ground: bool
    hall: Area | None
    """The stairs, with the cells that lead to them."""
    lane: Area | None
    entrance: Side

    @property
    def whole(self) -> Area:
        return Area(0, 0, self.width, self.height)

    @property
    def room_cells(self) -> int:
        return max(round(_ROOM_METRES / self.cell_metres), 1)


def lay_out(style: str, shell: Shell, random: Random) -> Layout:
    if style == "factory":
        return _factory(shell, random)
    if style == "office":
        return _offices(shell, random)
    if style == "shop" and shell.is_ground:
        return _shop(shell)
    return _along_a_hallway(shell, _DOWNSTAIRS if shell.is_ground else _UPSTAIRS, "hallway", random)


def _along_a_hallway(shell: Shell, kinds: tuple[str, ...], hallway: str, random: Random) -> Layout:
    width, height = shell.width, shell.height
    lane = shell.lane or (Area(0, height // 2, width, 1) if width >= height else Area(width // 2, 0, 1, height))
    if lane.height == 1:
        corridor = Area(0, lane.y, width, 1)
        bands = Area(0, 0, width, lane.y), Area(0, lane.y + 1, width, height - lane.y - 1)
    else:
        corridor = Area(lane.x, 0, 1, height)
        bands = Area(0, 0, lane.x, height), Area(lane.x + 1, 0, width - lane.x - 1, height)
    parts = [part for band in bands for part in _without(band, shell.hall)]
    rooms = [room for part in parts for room in _divided(part, shell.room_cells, random)]
    return [*_named(rooms, kinds), (hallway, corridor), *([(hallway, shell.hall)] if shell.hall else [])]


def _offices(shell: Shell, random: Random) -> Layout:
    """A ring of them, round an open floor that holds the core. A narrow floor has only the core between them."""
    depth = min(shell.room_cells, (min(shell.width, shell.height) - 3) // 2)
    if depth < 1:
        return _along_a_hallway(shell, _OFFICES, "core", random)
    inner = shell.whole.grown(-depth)
    rooms = [room for part in _without(shell.whole, inner) for room in _divided(part, shell.room_cells, random)]
    layout = [*_named(rooms, _OFFICES), ("lobby" if shell.is_ground else "open_office", inner)]
    return layout + ([("core", shell.hall)] if shell.hall else [])


def _shop(shell: Shell) -> Layout:
    """The store is at the back."""
    width, height = shell.width, shell.height
    depth = max((height if shell.entrance % 2 else width) // 4, 1)
    backs = {
        Side.WEST: Area(width - depth, 0, depth, height),
        Side.SOUTH: Area(0, 0, width, depth),
        Side.EAST: Area(0, 0, depth, height),
        Side.NORTH: Area(0, height - depth, width, depth),
    }
    return [("shop", shell.whole), ("store", backs[shell.entrance])]


def _factory(shell: Shell, random: Random) -> Layout:
    """An office in one corner, and in a large one a store in the opposite corner."""
    width, height = (min(shell.room_cells, max(side // 3, 1)) for side in (shell.width, shell.height))
    spare_x, spare_y = shell.width - width, shell.height - height
    x, y = spare_x * (random.random() < 0.5), spare_y * (random.random() < 0.5)
    layout = [("factory_hall", shell.whole), ("office", Area(x, y, width, height))]
    return layout + [("store", Area(spare_x - x, spare_y - y, width, height))] * (max(spare_x, spare_y) > 4)


def _without(area: Area, hole: Area | None) -> list[Area]:
    """Up to four rectangles that cover the rest."""
    parts = [area]
    if hole and area.meets(hole):
        x, y, width, height = area
        left, top = max(hole.x, x), max(hole.y, y)
        right, bottom = min(hole.x + hole.width, x + width), min(hole.y + hole.height, y + height)
        parts = [Area(x, y, left - x, height), Area(right, y, x + width - right, height)]
        parts += [Area(left, y, right - left, top - y), Area(left, bottom, right - left, y + height - bottom)]
    return [part for part in parts if part.width > 0 and part.height > 0]


def _divided(area: Area, side: int, random: Random) -> list[Area]:
    """By binary space partitioning, into rooms that are about `side` cells each way."""
    x, y, width, height = area
    longest = max(width, height)
    if longest <= side or (longest == side + 1 and min(width, height) > 1 and random.random() < 0.6):
        return [area]
    least = side if longest >= 2 * side else 1
    cut = least + int(random.random() * (longest - 2 * least + 1))
    if width >= height:
        halves = Area(x, y, cut, height), Area(x + cut, y, width - cut, height)
    else:
        halves = Area(x, y, width, cut), Area(x, y + cut, width, height - cut)
    return [room for half in halves for room in _divided(half, side, random)]


def _named(rooms: list[Area], kinds: tuple[str, ...]) -> Layout:
    """The larger take the kinds in turn, and the smallest take the last kind."""
    rooms = sorted(rooms, key=lambda room: -room.width * room.height)
    small = (len(rooms) + len(kinds) - 3) // len(kinds) or (kinds is _UPSTAIRS and len(rooms) > 1)
    names = [*itertools.islice(itertools.cycle(kinds[:-1]), len(rooms) - small), *[kinds[-1]] * small]
    return [*zip(names, rooms, strict=True)]
