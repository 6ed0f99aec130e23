"""The part of `Document` that edits buildings and wall pieces, by pinning them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from glowtown.city.facades import FACADES
from glowtown.city.generate import generate_city
from glowtown.city.model import CityModel
from glowtown.city.pins import find_wall, standing_pins
from glowtown.city.surface import lift_marks
from glowtown.city.tables import FULL_HEALTH
from glowtown.core.errors import suggest
from glowtown.editor.document.base import DocumentBase
from glowtown.editor.document.fields import with_setting
from glowtown.editor.document.painting import Cell
from glowtown.editor.document.records import Edit
from glowtown.level.level import Level
from glowtown.level.pins import OPENINGS, Pin, WallEdit

WallPlace = tuple[int, int, int]
"""x, y and storey"""


@dataclass(frozen=True)
class BuildingInfo:
    x: int
    y: int
    width: int
    height: int
    type: str
    floors: int
    material: str
    pin: int | None


@dataclass(frozen=True)
class WallInfo:
    x: int
    y: int
    storey: int
    opening: str
    damage: float


class Pinning(DocumentBase):
    _city: CityModel | None = None
    _standing: tuple[Level, list[Pin]] | None = None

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
        kind, material = self.level().legend.building_types[table.type[row]], FACADES[table.facade[row]].material
        pin = next((pin.id for pin in self._standing_pins() if pin.lot == lot), None)
        return BuildingInfo(x, y, width, height, kind.name, int(table.floor_count[row]), material.name.lower(), pin)

    def wall_at(self, place: WallPlace) -> WallInfo | None:
        (x, y, storey), city = place, self.city()
        building = self._building_row(x, y)
        if building < 0 or (row := find_wall(city.buildings, city.floors, city.walls, building, place)) < 0:
            return None
        damage = 1 - int(city.walls.health[row]) / int(FULL_HEALTH[city.walls.material[row]])
        return WallInfo(x, y, storey, OPENINGS[city.walls.opening[row]], round(damage, 2))

    def set_building(self, cell: Cell, field: str, value: Any) -> None:
        """Its type, floors or material. With "" or 0, the generator chooses again."""
        if field not in (fields := ("type", "floors", "material")):
            raise ValueError(f'A building has no setting "{field}". {suggest(field, fields)}')
        pin = with_setting(self._pin_at(cell), field, value)
        types = [kind.name for kind in self.level().legend.building_types]
        if field == "type" and pin.type not in ("", *types):
            raise ValueError(f'There is no type of building "{pin.type}". {suggest(pin.type, types)}')
        self._put_pin(f"Set a building's {field}", pin)

    def set_wall(self, place: WallPlace, field: str, value: Any) -> None:
        """Its opening (door, window or plain), or its damage (from 0 to 1, which is a hole)."""
        if field not in (fields := ("opening", "damage")):
            raise ValueError(f'A wall piece has no setting "{field}". {suggest(field, fields)}')
        x, y, storey = map(int, place)
        if self.wall_at((x, y, storey)) is None:
            raise ValueError(f"There is no wall piece at {x}, {y} on storey {storey}.")
        pin, unedited = self._pin_at((x, y)), WallEdit(x, y, storey)
        edits = {edit.place: edit for edit in pin.walls}
        edits[x, y, storey] = with_setting(edits.get((x, y, storey), unedited), field, value)
        walls = tuple(edit for _, edit in sorted(edits.items()) if edit != unedited)
        self._put_pin(f"Set a wall's {field}", replace(pin, walls=walls))

    def unpin(self, pin_id: int) -> None:
        """Its edits go, and its cells are the generator's again."""
        pins = self._state.settings.pins
        if all(pin.id != pin_id for pin in pins):
            raise ValueError(f"There is no pin {pin_id!r}.")
        self._set_pins("Unpin", (pin for pin in pins if pin.id != pin_id))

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
        pins = {pin.id: pin for pin in self._state.settings.pins}
        if building.pin is not None:
            return pins[building.pin]
        return Pin(max(pins, default=0) + 1, building.x, building.y, building.width, building.height)

    def _put_pin(self, name: str, pin: Pin) -> None:
        self._set_pins(name, ({each.id: each for each in self._state.settings.pins} | {pin.id: pin}).values())

    def _set_pins(self, name: str, pins: Iterable[Pin]) -> None:
        self._do(name, Edit(values={"settings": replace(self._state.settings, pins=tuple(pins))}))
