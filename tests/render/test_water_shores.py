"""The shape of beds and banks."""

import numpy as np
import pytest
from support import paint, simulate

from glowtown.city.geometry.bed import bed_heights, mesh_bed, wet_cells
from glowtown.city.geometry.ground import BED_LEVEL, WATER_LEVEL, mesh_ground
from glowtown.city.tiles import Tile
from glowtown.core.jobs import drain
from glowtown.mesh.quads import join


def heights_of(wet):
    """[y, x, 3, 3], with grass all round."""
    heights = np.zeros((*wet.shape, 3, 3))
    heights[wet] = bed_heights(wet, ~wet, *np.nonzero(wet))
    return heights


@pytest.mark.parametrize("seed", range(6))
def test_banks_meet_each_other_and_the_grass(seed):
    random = np.random.default_rng(seed)
    heights = heights_of(random.random((8, 8)).repeat(1 + seed, 0).repeat(1 + seed % 3, 1) < 0.6)
    assert heights[:-1, :, 2] == pytest.approx(heights[1:, :, 0], abs=1e-4)
    assert heights[:, :-1, :, 2] == pytest.approx(heights[:, 1:, :, 0], abs=1e-4)


@pytest.mark.parametrize("width", range(1, 7))
def test_a_stream_of_any_width_holds_water_all_the_way_into_a_lake(width):
    wet = np.zeros((24, 24), bool)
    wet[12:], wet[:, 9 : 9 + width] = True, True
    assert (heights_of(wet)[:, 9 : 9 + width].min(axis=(1, 3)) < WATER_LEVEL - 0.1).all()


def test_a_slanting_shore_has_no_steps():
    y, x = np.mgrid[:24, :60]
    heights = heights_of(y > 4 + x // 5)[:, :, :2, :2].transpose(0, 2, 1, 3).reshape(48, 120)
    waterline = [np.interp(-WATER_LEVEL, np.maximum.accumulate(-line), np.arange(48)) for line in heights.T]
    assert np.abs(np.diff(waterline)).max() < 0.6  # in half cells, where the map steps by two


def test_only_paving_has_a_quay_wall_and_it_reaches_the_bed():
    quads = join(drain(mesh_ground(simulate("### ... ~~~ ~~~ ~~~ ...").city, drained=True)))
    walls = quads[quads["tile"][:, 0] == Tile.QUAY]["position"]
    assert set(walls[..., 2].ravel()) == {6}
    assert walls[..., 1].min() == pytest.approx(BED_LEVEL)
    assert Tile.WATER not in quads["tile"]


@pytest.mark.parametrize("drawing", ["~", "#~#~#", "# ~ #", "~. .~", "..##.. ~~##~~ ~~##~~ ..##..", '"~. ~~~ "~H'])
def test_the_bed_covers_the_water_exactly_once_and_runs_on_beyond_the_map(drawing):
    city = simulate(drawing).city
    *inside, beyond = drain(mesh_bed(city))
    corner = join(inside)["position"].astype(float)
    from_above = np.cross(corner[:, 2] - corner[:, 0], corner[:, 3] - corner[:, 1])[:, 1] / 2
    assert from_above.min() > -1e-6
    assert from_above.sum() == pytest.approx(9 * wet_cells(city).sum())
    assert np.abs(beyond["position"]).max() > 1000 + paint(drawing).size
    assert (beyond["normal"][..., 1] > 0).all()
