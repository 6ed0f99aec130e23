"""The picture under a minimap: a patch of the city from above, painted again only when it is left or has changed."""

import math

import numpy as np

from glowtown.city.model import CityModel
from glowtown.core.arrays import Bytes
from glowtown.level.legend import Paint
from glowtown.ui.backend import UiImage

_MOST_PIXELS = 400
_MOST_PIXELS_TO_A_CELL = 5
_BUILDING, _OUTLINE, _RUIN, _BEYOND = range(len(Paint), len(Paint) + 4)
_INKS = {
    Paint.GROUND: "222937", Paint.ROAD: "4b566b", Paint.WATER: "1d4f7c", Paint.PARK: "25483a",
    _BUILDING: "8d97ab", _OUTLINE: "161b26", _RUIN: "6b4a36", _BEYOND: "0b0f17",
}  # fmt: skip
_PALETTE = np.frombuffer(
    b"".join(bytes.fromhex(_INKS.get(ink, _INKS[Paint.GROUND]) + "ff") for ink in range(_BEYOND + 1)), np.uint32
)


class MapPatch:
    """A square that holds all within `reach` metres of (x, z), with room to walk about in."""

    def __init__(self, city: CityModel, x: float, z: float, reach: float) -> None:
        metres = city.level.cell_metres
        cells = 2 * math.ceil(1.5 * reach / metres) + 4
        step = -(-cells // _MOST_PIXELS)
        first = np.floor(np.array([z, x]) / metres).astype(np.int64) - cells // 2
        rows, columns = (np.arange(start, start + cells, step) for start in first)
        self.left = int(columns[0]) * metres
        self.top = int(rows[0]) * metres
        self.side = len(rows) * step * metres
        """In metres."""
        on_map = [(at >= 0) & (at < side) for at, side in zip((rows, columns), city.surface.shape, strict=True)]
        self._city = city
        self._cells = np.ix_(rows[on_map[0]], columns[on_map[1]])
        self._strokes = len(city.strokes)
        self._revision = city.ground_revision
        self._rubble = city.rubble[self._cells]

        inks = np.full((len(rows),) * 2, _BEYOND, np.uint8)
        lots = np.full((len(rows),) * 2, -1, np.int32)
        inks[np.ix_(*on_map)] = np.where(self._rubble, _RUIN, city.surface[self._cells])
        lots[np.ix_(*on_map)] = np.where(self._rubble, -1, city.building_at[self._cells])
        inks[lots >= 0] = _BUILDING
        pixels = _enlarged(inks, lots, min(_MOST_PIXELS // len(rows), _MOST_PIXELS_TO_A_CELL))
        self.image = UiImage(len(pixels), len(pixels), _PALETTE.take(pixels).tobytes(), mipmaps=False)

    def serves(self, city: CityModel, x: float, z: float, reach: float) -> bool:
        holds = all(reach <= at - edge <= self.side - reach for at, edge in ((x, self.left), (z, self.top)))
        if city is not self._city or not holds or len(city.strokes) != self._strokes:
            return False
        # The revision rises with every blow on a wall, and only a fall changes the picture.
        if city.ground_revision != self._revision and np.array_equal(city.rubble[self._cells], self._rubble):
            self._revision = city.ground_revision
        return city.ground_revision == self._revision


def _enlarged(inks: Bytes, lots: np.ndarray, times: int) -> Bytes:
    """With a line round each building, if there is room, so that a terrace isn't one block."""
    pixels = inks.repeat(times, axis=0).repeat(times, axis=1)
    if times >= 3:
        for picture, rows in ((pixels, lots), (pixels.T, lots.T)):
            picture[times::times][(rows[1:] != rows[:-1]).repeat(times, axis=1)] = _OUTLINE
    return pixels
