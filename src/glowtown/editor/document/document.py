"""`Document`: one level of a project, open for editing. It checks each edit, and leaves applying it to `State`.

This file has the map, the pins and the settings. Its base classes have the objects, the files and the undo.
"""

import contextlib
import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from glowtown import archive
from glowtown.archive.paths import tidy_path
from glowtown.city.facades import FACADES
from glowtown.city.generate import generate_city
from glowtown.city.interior.stairs import has_interior
from glowtown.city.model import FULL_HEALTH, CityModel
from glowtown.city.pins import find_wall, standing_pins
from glowtown.city.surface import lift_marks
from glowtown.core import checks
from glowtown.core.arrays import Bytes
from glowtown.core.errors import GlowtownError, suggest
from glowtown.core.fields import checked, settings_of
from glowtown.core.limits import MAX_CELLS
from glowtown.editor.document.fields import checked_value, with_setting
from glowtown.editor.document.game_file import with_import_option
from glowtown.editor.document.objects import LevelObjects
from glowtown.editor.document.pictures import MapFile, as_png, blank_png
from glowtown.editor.document.raster import Cell, draw_rectangle
from glowtown.editor.document.records import BuildingInfo, Edit, WallInfo
from glowtown.level.legend import FIRST_BUILDING
from glowtown.level.level import OPENINGS, Level, Pin, WallEdit
from glowtown.level.map_file import read_map
from glowtown.level.objects import ModelSettings
from glowtown.level.project import GAME_FILE, LevelSettings, PondSettings, check_ponds, read_game_settings

WallPlace = tuple[int, int, int]
"""x, y and storey"""

_SUNK_METRES = 0.05
"""How far an object may be below a floor, and still count as standing on it."""


class Document(LevelObjects):
    """It belongs to the main thread. An edit that raises has changed nothing.

    A bad argument raises ValueError or TypeError, and a bad file GlowtownError.
    """

    def __init__(self, folder: Path | str, level: str | None = None, create: bool = False) -> None:
        super().__init__(folder, level, create)
        self._city: CityModel | None = None
        self._standing: tuple[Level, list[Pin]] | None = None
        self._orphans: frozenset[int] = frozenset()

    # Painting. A cell is (x, y), and may lie off the map. `paint` is one of the legend's meanings.

    def paint_rectangle(self, corner: Cell, opposite: Cell, paint: str) -> None:
        """Filled, with both corners."""
        painted, value = self.canvas(paint)
        draw_rectangle(painted, corner, opposite, value)
        self.repaint(f"Paint {paint}", painted)

    def replace_map(self, image: Path) -> None:
        """With a copy of a picture, of any size, read at one pixel to a cell."""
        location = archive.locate(str(image))
        with contextlib.closing(location.mount):
            if location.file is None:
                raise GlowtownError(f"{image}: this is a folder. A map is a picture.")
            data = location.mount.read(location.file)
        paint = read_map(data, str(image), self.legend).paint
        data = data if data.startswith(b"\x89PNG") else as_png(MapFile(data, paint, self.legend, 1))
        path = self.settings.map if self.settings.map.lower().endswith(".png") else self._new_map_path()
        self.take_in("Replace the map", {tidy_path(path): data}, replace(self.settings, map=path, pixel_size=1))

    def start_map(self, width: int = 64, height: int = 64) -> None:
        """Bare ground, for a level that has no map. The sizes are in cells."""
        if self._state.map_file:
            raise ValueError("This level has a map already. Paint over it, or replace it.")
        sides = [checks.whole(side, name, least=1) for side, name in ((width, "width"), (height, "height"))]
        if max(sides) > MAX_CELLS:
            raise ValueError(f"The limit for a map is {MAX_CELLS} x {MAX_CELLS} cells.")
        path = self._new_map_path()
        data = blank_png(sides[0], sides[1], self.legend)
        self.take_in("Start a map", {path: data}, replace(self.settings, map=path, pixel_size=1))

    def _new_map_path(self) -> str:
        stem = posixpath.splitext(tidy_path(self.settings.map) or self.level_path)[0]
        return self.unused_path("map" if stem == "level" else stem, ".png")

    def canvas(self, paint: str) -> tuple[Bytes, int]:
        if self._state.map_file is None:
            raise ValueError("This level has no map to paint. Start one first.")
        if paint not in self.legend.meanings:
            raise ValueError(f'There is no paint "{paint}". {suggest(str(paint), self.legend.meanings)}')
        if paint != "ground" and self.legend.colour_of(paint) is None:
            raise ValueError(f'No colour means "{paint}", so the map can\'t hold it. Give it one in the legend.')
        return self._state.cells.copy(), self.legend.meanings.index(paint)

    def repaint(self, name: str, cells: Bytes) -> None:
        cells.flags.writeable = False
        file = self._state.map_file
        with self.gesture(name):
            if file and file.is_jpeg and not np.array_equal(cells, self._state.cells):
                # A JPEG would smear the new paint, so the level moves to a PNG beside it.
                path = self._new_map_path()
                self.take_in(name, {path: as_png(file)}, replace(self.settings, map=path))
            self._do(name, Edit(values={"cells": cells}))

    # Buildings and wall pieces, which are edited by pinning them

    def level(self) -> Level:
        """What the city is generated from: the same object until that changes."""
        return self._state.level

    def city(self) -> CityModel:
        """That of `level()`, generated once. It isn't for damaging."""
        if self._city is None or self._city.level is not self.level():
            self._city = generate_city(self.level())
        return self._city

    def building_at(self, cell: Cell) -> BuildingInfo | None:
        if (row := self._building_row(*cell)) < 0:
            return None
        table = self.city().buildings
        x, y, width, height = lot = tuple(int(column[row]) for column in (table.x, table.y, table.width, table.height))
        kind = self.level().legend.building_types[table.type[row]]
        material = FACADES[table.facade[row]].material
        pin = next((pin.id for pin in self._standing_pins() if pin.lot == lot), None)
        return BuildingInfo(
            x,
            y,
            width,
            height,
            kind.name,
            int(table.floor_count[row]),
            material.name.lower(),
            pin,
            has_interior(self.city(), row),
        )

    def wall_at(self, place: WallPlace) -> WallInfo | None:
        x, y, storey = place
        city = self.city()
        building = self._building_row(x, y)
        if building < 0 or (row := find_wall(city.buildings, city.floors, city.walls, building, place)) < 0:
            return None
        damage = 1 - int(city.walls.health[row]) / int(FULL_HEALTH[city.walls.material[row]])
        return WallInfo(x, y, storey, OPENINGS[city.walls.opening[row]], round(damage, 2))

    def set_building(self, cell: Cell, field: str, value: Any) -> None:
        """Its type, floors, material or interior. With "" or 0, the generator chooses again.

        The other lots of its group change with it.
        """
        if field not in (fields := ("type", "floors", "material", "interior")):
            raise ValueError(f'A building has no setting "{field}". {suggest(field, fields)}')
        pin = with_setting(self._pin_at(cell), field, value)
        types = [kind.name for kind in self.level().legend.building_types]
        if field == "type" and pin.type not in ("", *types):
            raise ValueError(f'There is no type of building "{pin.type}". {suggest(pin.type, types)}')
        others = [each for each in self.settings.pins if pin.group and each.group == pin.group]
        self._put_pins(f"Set a building's {field}", [pin, *(with_setting(each, field, value) for each in others)])

    def set_wall(self, place: WallPlace, field: str, value: Any) -> None:
        """Its opening (door, window or plain), or its damage (from 0 to 1, which is a hole)."""
        if field not in (fields := ("opening", "damage")):
            raise ValueError(f'A wall piece has no setting "{field}". {suggest(field, fields)}')
        x, y, storey = map(int, place)
        if self.wall_at((x, y, storey)) is None:
            raise ValueError(f"There is no wall piece at {x}, {y} on storey {storey}.")
        pin = self._pin_at((x, y))
        unedited = WallEdit(x, y, storey)
        edits = {edit.place: edit for edit in pin.walls}
        edits[x, y, storey] = with_setting(edits.get((x, y, storey), unedited), field, value)
        walls = tuple(edit for _, edit in sorted(edits.items()) if edit != unedited)
        self._put_pins(f"Set a wall's {field}", [replace(pin, walls=walls)])

    def delete_building(self, cell: Cell) -> None:
        """Its lot is painted as bare ground, and its pin goes."""
        pin = self._pin_at(cell)
        painted, ground = self.canvas("ground")
        painted[pin.y : pin.y + pin.height, pin.x : pin.x + pin.width] = ground
        with self.gesture("Delete a building"):
            self._set_pins("", (each for each in self.settings.pins if each.id != pin.id))
            self.repaint("", painted)

    def unpin(self, pin_id: int) -> None:
        """Its edits go, and its cells are the generator's again."""
        if all(pin.id != pin_id for pin in self.settings.pins):
            raise ValueError(f"There is no pin {pin_id!r}.")
        self._set_pins("Unpin", (pin for pin in self.settings.pins if pin.id != pin_id))

    def orphans(self) -> list[Pin]:
        """The pins whose paint is gone. They stay in the level, and stand again if it comes back."""
        standing = {pin.id for pin in self._standing_pins()}
        return [pin for pin in self.level().pins if pin.id not in standing]

    def _standing_pins(self) -> list[Pin]:
        level = self.level()
        if self._standing is None or self._standing[0] is not level:
            self._standing = level, standing_pins(level.pins, lift_marks(level.paint)) if level.pins else []
        return self._standing[1]

    def _building_row(self, x: int, y: int) -> int:
        rows = self.city().building_at
        return int(rows[y, x]) if 0 <= y < rows.shape[0] and 0 <= x < rows.shape[1] else -1

    def _pin_at(self, cell: Cell) -> Pin:
        if (building := self.building_at(cell)) is None:
            raise ValueError(f"There is no building at {cell[0]}, {cell[1]}.")
        pins = {pin.id: pin for pin in self.settings.pins}
        if building.pin is not None:
            return pins[building.pin]
        return Pin(max(pins, default=0) + 1, building.x, building.y, building.width, building.height)

    def _put_pins(self, name: str, pins: Iterable[Pin]) -> None:
        self._set_pins(name, {each.id: each for each in (*self.settings.pins, *pins)}.values())

    def _set_pins(self, name: str, pins: Iterable[Pin]) -> None:
        self._do(name, Edit(values={"settings": replace(self.settings, pins=tuple(pins))}))

    def _look_round(self, now: float) -> None:
        super()._look_round(now)
        self._report_orphans()

    def _report_orphans(self) -> None:
        orphans = self.orphans()
        if new := [pin for pin in orphans if pin.id not in self._orphans]:
            others = f" So have {len(new) - 1:,} more." if len(new) > 1 else ""
            place = f"{new[0].x}, {new[0].y}"
            self._warn(f"The pinned building at {place} has lost its paint. Paint it back, or unpin it.{others}")
        self._orphans = frozenset(pin.id for pin in orphans)

    # Settings and ponds

    def set_setting(self, field: str, value: Any) -> None:
        """Changing `map`, `legend` or `pixel_size` reads the map again, with any unsaved paint."""
        if field == "generator":
            raise ValueError("generator records what the level was made with, and can't be set.")
        before = self.settings
        with self.gesture(f"Set {field.replace('_', ' ')}"):
            self.take_in("", {}, with_setting(before, field, value))
            if field in ("cell_metres", "floor_metres") and self.cells.size:
                self._keep_places(before)

    def _keep_places(self, before: LevelSettings) -> None:
        """Moves objects and ponds to the same cells, and those in or on buildings to the same storeys."""
        now = self.settings
        stretch = now.cell_metres / before.cell_metres
        depth, width = self.cells.shape

        def moved(position: Sequence[float]) -> tuple[float, ...]:
            x, y, z = position
            column, row = int(x // before.cell_metres), int(z // before.cell_metres)
            if 0 <= column < width and 0 <= row < depth and self.cells[row, column] >= FIRST_BUILDING:
                y += max((y + _SUNK_METRES) // before.floor_metres, 0) * (now.floor_metres - before.floor_metres)
            return x * stretch, y, z * stretch

        poses = {}
        for object_id in (queue := self.children()):
            pose = self.world_pose(object_id)
            poses[object_id] = *moved(pose[:3]), *pose[3:]
            # What an empty object holds may be all over the map, but the parts of a thing must stay together.
            placed = self.get(object_id)
            if not (placed.model or placed.prefab or placed.body or placed.script or object_id == self._top):
                queue += self.children(object_id)
        self.set_world_poses(poses)
        self._set_ponds("", [with_setting(pond, "position", moved(pond.position)) for pond in now.ponds])

    def add_pond(self, position: Sequence[float], radius: float = 4, depth: float = 0.8) -> int:
        """Returns its index in `settings.ponds`."""
        values = {"position": position, "radius": radius, "depth": depth}
        pond = PondSettings(**{key: checked_value(PondSettings, key, value) for key, value in values.items()})
        self._set_ponds("Add a pond", [*self.settings.ponds, pond])
        return len(self.settings.ponds) - 1

    def set_pond(self, index: int, field: str, value: Any) -> None:
        ponds = self._ponds_with(index)
        ponds[index] = with_setting(ponds[index], field, value)
        self._set_ponds(f"Set a pond's {field}", ponds)

    def remove_pond(self, index: int) -> None:
        ponds = self._ponds_with(index)
        del ponds[index]
        self._set_ponds("Remove a pond", ponds)

    def import_options(self, model: str) -> ModelSettings:
        wanted = tidy_path(model).lower()
        models = self.game.models
        return next((options for path, options in models.items() if tidy_path(path) == wanted), ModelSettings())

    def set_import_option(self, model: str, field: str, value: Any) -> None:
        """Its scale, up or repair. They are kept in game.toml, whose comments and layout stay."""
        fields = settings_of(ModelSettings)
        # A scale may be far smaller than anything else, and so isn't rounded.
        value = checked(fields[field], value) if field == "scale" else checked_value(ModelSettings, field, value)
        if value == getattr(self.import_options(model), field):
            return
        data = with_import_option(self._state.files[GAME_FILE] or b"", model, field, value)
        game, _ = read_game_settings(data, self._disk.describe(GAME_FILE))
        self._do(f"Set a model's {field}", Edit(files={GAME_FILE: data}, values={"game": game}))

    def _ponds_with(self, index: int) -> list[PondSettings]:
        if index not in range(len(self.settings.ponds)):
            raise ValueError(f"There is no pond {index!r}.")
        return list(self.settings.ponds)

    def _set_ponds(self, name: str, ponds: list[PondSettings]) -> None:
        self._do(name, Edit(values={"settings": replace(self.settings, ponds=check_ponds(tuple(ponds)))}))
