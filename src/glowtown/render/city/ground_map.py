"""The city from above, as a texture for lighting: how built-up each place is, its lamplight, and its roofs' height."""

import numpy as np

from glowtown.city.dressing.placement import lanterns
from glowtown.city.model import CityModel, FloorState
from glowtown.core.arrays import Bytes, Floats
from glowtown.core.jobs import Job, JobRunner, Pending
from glowtown.gpu.device import Device, upload_texture

_FINEST_SIDE = 2048
_ROWS_AT_ONCE = 128
_LAMP_REACH_METRES = 10.0


class GroundMap:
    """It is blank until it is first wanted, since a plain picture by day has no use for it."""

    def __init__(self, device: Device, city: CityModel, jobs: JobRunner) -> None:
        self._device = device
        self._jobs = jobs
        self.texture = upload_texture(device, np.zeros((1, 1, 1, 4), np.uint8), "linear", clamp=True)
        self.use_city(city)

    def use_city(self, city: CityModel) -> None:
        """The last one's picture stays until this one's is painted."""
        self._city = city
        self._zoom = 2 if 2 * max(city.surface.shape) <= _FINEST_SIDE else 1
        self._painting: Pending[Bytes] | None = None
        self._lamplight: Bytes | None = None
        self._state = city.floors.state.copy()
        self._floors_lost = city.floors_lost

    def update(self, wait: bool) -> None:
        if self._lamplight is not None:
            self._follow_collapses(self._lamplight)
        elif self._city.surface.size:
            self._painting = self._painting or self._jobs.submit(self._paint_all())
            if wait or self._painting.done():
                pixels = self._painting.result()
                self._painting = None
                self._lamplight = pixels[..., 1].copy()
                self._device.destroy(self.texture)
                self.texture = upload_texture(self._device, pixels[None], "linear", clamp=True)

    def _follow_collapses(self, lamplight: Bytes) -> None:
        floors = self._city.floors
        if self._floors_lost == self._city.floors_lost:
            return
        changed = np.flatnonzero((self._state == FloorState.STANDING) & (floors.state != FloorState.STANDING))
        self._state = floors.state.copy()
        self._floors_lost = self._city.floors_lost
        if len(changed):
            top, bottom = max(int(floors.y[changed].min()) - 2, 0), int((floors.y + floors.height)[changed].max()) + 2
            pixels = self._paint_rows(top, min(bottom, len(self._city.surface)))
            pixels[..., 1] = lamplight[top * self._zoom :][: len(pixels)]
            self._device.write_texture(self.texture, pixels[None], top * self._zoom)

    def _paint_all(self) -> Job[Bytes]:
        city = self._city
        bands = []
        lamps = []
        for top in range(0, len(city.surface), _ROWS_AT_ONCE):
            bands.append(self._paint_rows(top, min(top + _ROWS_AT_ONCE, len(city.surface))))
            yield top / len(city.surface)
            lamps.append(lanterns(city, top, _ROWS_AT_ONCE))
            yield top / len(city.surface)
        pixels = np.concatenate(bands)
        yield from _add_lamplight(pixels[..., 1], np.concatenate(lamps), city.level.cell_metres / self._zoom)
        return pixels

    def _paint_rows(self, top: int, bottom: int) -> Bytes:
        city = self._city
        zoom = self._zoom
        standing = np.bincount(city.floors.building[city.floors.state == 0], minlength=len(city.buildings) + 1)
        metres = np.minimum(city.level.base_of(standing), 255).astype(np.uint8)
        heights = np.pad(metres[city.building_at[max(top - 1, 0) : bottom + 1]], ((top == 0, 1), (1, 1)))
        heights = heights[: bottom - top + 2].repeat(zoom, axis=0).repeat(zoom, axis=1)
        built = (heights > 0).astype(np.uint8) * np.uint8(15)
        for _ in range(2):
            built = (built[:-2] + 2 * built[1:-1] + built[2:]).T
            heights = np.maximum(np.maximum(heights[:-2], heights[2:]), heights[1:-1]).T
        inner = np.s_[zoom - 1 : len(built) - zoom + 1, zoom - 1 : built.shape[1] - zoom + 1]
        pixels = np.zeros((*built[inner].shape, 4), np.uint8)
        pixels[..., 0], pixels[..., 2] = built[inner], heights[inner]
        # What is at the edge is also what is read for all that lies beyond the map.
        pixels[:, [0, -1]] = pixels[[0] * (top == 0) + [-1] * (bottom == len(city.surface))] = 0
        return pixels


def _add_lamplight(light: Bytes, lamps: Floats, texel_metres: float) -> Job[None]:
    """`lamps` is (n, 2): x and z. Where pools overlap, the brighter counts."""
    reach = int(_LAMP_REACH_METRES / texel_metres) + 1
    x, z = lamps.T / texel_metres
    for down in range(-reach, reach + 1):
        for across in range(-reach, reach + 1):
            row = (z.astype(np.intp) + down).clip(1, max(light.shape[0] - 2, 1)) % light.shape[0]
            column = (x.astype(np.intp) + across).clip(1, max(light.shape[1] - 2, 1)) % light.shape[1]
            squared = ((row + 0.5 - z) ** 2 + (column + 0.5 - x) ** 2) * (texel_metres / _LAMP_REACH_METRES) ** 2
            pool = np.maximum(1 - squared, 0) / (1 + 2.2 * squared) * 200
            light[row, column] = np.maximum(light[row, column], pool.astype(np.uint8))
        yield 1.0
