"""Edits to a map that go beyond paint: the start, dressing, moving a region and resizing. Each is one step."""

import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from glowtown.archive.paths import tidy_path
from glowtown.city.areas import Area
from glowtown.city.geometry.ground import NOTHING, rectangles
from glowtown.city.surface import lift_marks
from glowtown.core import checks
from glowtown.core.arrays import Bytes
from glowtown.core.limits import MAX_CELLS
from glowtown.editor.document.document import Document
from glowtown.editor.document.pictures import MapFile, Margins, resized_picture, with_margins
from glowtown.editor.document.raster import Cell
from glowtown.level.image import MAX_SIDE
from glowtown.level.legend import Paint
from glowtown.level.level import Density, DressingArea, Pin
from glowtown.level.map_file import read_map
from glowtown.level.project import PondSettings, check_ponds


def move_start(document: Document, cell: Cell) -> None:
    """Any other start gives way to what it seems to have been painted on. A cell off the map changes nothing."""
    cells, value = document.canvas("start")
    if _whole_map(document).holds(*cell):
        cells = np.where(cells == value, lift_marks(cells), cells)
        cells[cell[::-1]] = value
        document.repaint("Paint start", cells)


def set_densities(document: Document, name: str, densities: Bytes) -> None:
    """`densities` is like `Level.densities`."""
    if not np.array_equal(densities, document.level().densities):
        document.take_in(name, {}, replace(document.settings, dressing_areas=_areas_of(densities)))


class RegionMove:
    """Moves a rectangle of the map, with all that is on it, from where it was when this was made."""

    def __init__(self, document: Document, area: Area) -> None:
        self._document = document
        self._area = area = area.on_map(document.cells.shape)
        self._cells = document.cells
        self._densities = document.level().densities
        self._settings = document.settings
        inside = [each for each in document.ids() if self._covers(document.world_pose(each))]
        if opened := document.open_prefab:  # moving one of its parts would change every instance
            parts = {each for each in inside if document.topmost([opened.root, each]) == [opened.root]}
            inside = [each for each in inside if each == opened.root or each not in parts]
        self._poses = {each: document.world_pose(each) for each in document.topmost(inside)}
        self._pins = _with_furnished_pinned(document, inside, area)

    def by(self, across: int, down: int) -> Area:
        """It stops at the map's edge, and leaves bare ground behind. Returns where it now is."""
        document = self._document
        area = self._area
        height, width = self._cells.shape
        across = min(max(across, -area.x), width - area.x - area.width)
        down = min(max(down, -area.y), height - area.y - area.height)
        if not (across or down):
            return area
        target = area.moved(across, down)
        offset = across * self._settings.cell_metres, down * self._settings.cell_metres

        def moved(grid: Bytes, fill: int) -> Bytes:
            copy = grid.copy()
            copy[area.window] = fill
            copy[target.window] = grid[area.window]
            return copy

        # Those that move come last, since the later of two pins stands.
        pins = [pin for pin in self._pins if not _is_within(pin, area)]
        pins += [_moved_pin(pin, across, down) for pin in self._pins if _is_within(pin, area)]
        ponds = (_moved_pond(pond, *offset) if self._covers(pond.position) else pond for pond in self._settings.ponds)
        areas = _areas_of(moved(self._densities, Density.USUAL)) if self._settings.dressing_areas else ()
        with document.gesture("Move a region"):
            document.repaint("", moved(self._cells, Paint.GROUND))
            settings = replace(document.settings, pins=tuple(pins), ponds=check_ponds((*ponds,)), dressing_areas=areas)
            document.take_in("", {}, settings)
            document.set_world_poses({each: _shifted(pose, *offset) for each, pose in self._poses.items()})
        return target

    def _covers(self, position: Sequence[float]) -> bool:
        return self._area.holds(*_cell_of(self._document, position))


def resize_map(document: Document, margins: Margins) -> int:
    """Everything keeps its place on the map. Returns how many pins were cut off, and so removed."""
    if not document.cells.size:
        raise ValueError("This level has no map to resize. Start one first.")
    margins = Margins(*(checks.whole(side, name) for name, side in margins._asdict().items()))
    old = document.settings
    height, width = document.cells.shape
    resized = Area(0, 0, margins.left + width + margins.right, margins.top + height + margins.bottom)
    most = min(MAX_CELLS, MAX_SIDE // old.pixel_size)
    if not (1 <= resized.width <= most and 1 <= resized.height <= most):
        raise ValueError(f"The map would be {resized.width} x {resized.height} cells. Keep each side from 1 to {most}.")
    if not any(margins):
        return 0
    path = tidy_path(old.map)
    data = document.file(path) or b""
    file = MapFile(data, read_map(data, path, document.legend, old.pixel_size).paint, document.legend, old.pixel_size)
    name = document.unused_path(posixpath.splitext(path)[0], ".png") if file.is_jpeg else old.map

    left, top = margins[:2]
    offset = left * old.cell_metres, top * old.cell_metres
    before = _with_furnished_pinned(document, document.ids(), _whole_map(document)) if left or top else old.pins
    pins = tuple(pin for each in before if _is_within(pin := _moved_pin(each, left, top), resized))
    ponds = check_ponds(tuple(_moved_pond(pond, *offset) for pond in old.ponds))
    areas = _areas_of(with_margins(document.level().densities, margins, Density.USUAL))
    poses = {each: _shifted(document.world_pose(each), *offset) for each in document.children() if left or top}
    with document.gesture("Resize the map"):
        files: dict[str, bytes | None] = {tidy_path(name): resized_picture(file, document.cells, margins)}
        document.take_in("", files, replace(old, map=name, pins=pins, ponds=ponds, dressing_areas=areas))
        document.set_world_poses(poses)
    return len({pin.id for pin in old.pins} - {pin.id for pin in pins})


def _with_furnished_pinned(document: Document, objects: Iterable[int], area: Area) -> tuple[Pin, ...]:
    """The level's pins, with the floors and material fixed of each building in `area` that holds one of the objects.

    A building's height follows from its place, so moving it would otherwise leave them in the air, or inside a roof.
    """
    pins = {pin.id: pin for pin in document.settings.pins}
    cells = sorted({_cell_of(document, document.world_pose(each)) for each in objects})
    for building in filter(None, dict.fromkeys(map(document.building_at, cells))):
        lot = building.x, building.y, building.width, building.height
        pin = Pin(max(pins, default=0) + 1, *lot) if building.pin is None else pins[building.pin]
        if _is_within(pin, area) and not pin.group:  # a group's variety doesn't follow from its place
            pins[pin.id] = replace(pin, floors=building.floors, material=building.material)
    return tuple(pins.values())


def _areas_of(densities: Bytes) -> tuple[DressingArea, ...]:
    if not densities.any():
        return ()
    corners, values = rectangles(np.where(densities == Density.USUAL, np.uint8(NOTHING), densities), 1, MAX_CELLS)
    low = corners[..., ::2].min(axis=1)
    rows = np.column_stack([values, low, corners[..., ::2].max(axis=1) - low]).astype(int)
    rows = rows[np.lexsort(low.T)]
    return tuple(DressingArea(Density(value), *rectangle) for value, *rectangle in rows.tolist())


def _whole_map(document: Document) -> Area:
    return Area(0, 0, *document.cells.shape[::-1])


def _cell_of(document: Document, position: Sequence[float]) -> Cell:
    metres = document.settings.cell_metres
    return int(position[0] // metres), int(position[2] // metres)


def _is_within(pin: Pin, area: Area) -> bool:
    return area.holds(pin.x, pin.y) and area.holds(pin.x + pin.width - 1, pin.y + pin.height - 1)


def _moved_pin(pin: Pin, across: int, down: int) -> Pin:
    # An edit beyond its lot names no piece, and moving it could take it off the map.
    own = [wall for wall in pin.walls if Area(*pin.lot).holds(wall.x, wall.y)]
    walls = tuple(replace(wall, x=wall.x + across, y=wall.y + down) for wall in own)
    return replace(pin, x=pin.x + across, y=pin.y + down, walls=walls)


def _moved_pond(pond: PondSettings, x: float, z: float) -> PondSettings:
    return replace(pond, position=_shifted(pond.position, x, z))


def _shifted(pose: Sequence[float], x: float, z: float) -> tuple[float, ...]:
    """A position, or a pose that begins with one."""
    return round(pose[0] + x, 6), pose[1], round(pose[2] + z, 6), *pose[3:]
