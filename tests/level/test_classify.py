import dataclasses
import itertools

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image, ImageFilter
from support import MAPS, ONE_HOUSE, ROOT, TOWN, VILLAGE, colours, encode, paint

from glowtown.level.legend import DEFAULT_LEGEND, Paint
from glowtown.level.map_file import read_map

AREAS = [value for value in range(10) if value not in (Paint.START, Paint.SPAWN)]
SHOP = 7


def read(pixels, file_format="PNG", pixel_size=1, **options):
    return read_map(encode(pixels, file_format, **options), "map.png", DEFAULT_LEGEND, pixel_size)


def village():
    return read_map(VILLAGE.read_bytes(), "", DEFAULT_LEGEND).paint


@pytest.mark.parametrize("ramp", [[0.5], [0.3], [0.33, 0.67], [0.25, 0.5, 0.75], [0.5, 0.5]], ids=str)
def test_a_blend_of_any_two_colours_becomes_one_of_them_without_a_warning(ramp):
    for left, right in itertools.combinations(AREAS, 2):
        share = np.array([0] * 5 + ramp + [1] * 5)[:, None]
        row = np.rint(colours(left) * (1 - share) + colours(right) * share).astype(np.uint8)
        result = read(np.tile(row, (8, 1, 1)))
        assert set(result.paint.ravel()) == {left, right}
        assert (result.paint[:, share[:, 0] < 0.4] == left).all()
        assert (result.paint[:, share[:, 0] > 0.6] == right).all()
        assert result.warnings == []


def test_a_blurred_map_has_no_meaning_where_it_was_not_painted():
    large = np.kron(village(), np.ones((4, 4), np.uint8))
    result = read(Image.fromarray(colours(large)).filter(ImageFilter.GaussianBlur(1)))
    nearby = sliding_window_view(np.pad(large, 1, "edge"), (3, 3))
    assert (nearby == result.paint[..., None, None]).any(axis=(2, 3)).all()


def test_an_ordinary_jpeg_is_unsmeared_and_gets_a_warning():
    large = np.kron(village(), np.ones((4, 4), np.uint8))
    result = read(colours(large), "JPEG", quality=85)
    assert np.array_equal(result.paint, large)
    assert "Prefer PNG" in result.warnings[0]


def test_a_patch_of_unknown_colour_takes_the_nearest_and_is_reported():
    pixels = colours(paint(ONE_HOUSE))
    pixels[2:7, 4:9] = 200, 40, 40
    result = read(pixels)
    assert np.array_equal(result.paint, paint(ONE_HOUSE))
    [warning] = result.warnings
    for fact in ("map.png", "#c82828", "25 pixels", "x=4, y=2", "#ff0000", "house"):
        assert fact in warning


def test_a_thin_smudge_is_reported_too():
    pixels = np.full((20, 20, 3), 255, np.uint8)
    pixels[4:6, 3:10] = 60, 60, 60
    result = read(pixels)
    assert (result.paint == Paint.ROAD).sum() == 14
    assert "#3c3c3c is not in the legend (14 pixels, the first at x=3, y=4)" in result.warnings[0]


def test_a_mark_is_kept_beside_the_colours_that_could_blend_into_it():
    cells = paint("HHH.SSS HHH.SSS HHH.SSS ...@... #######")
    assert np.array_equal(read(colours(cells)).paint, cells)


@pytest.mark.parametrize("is_soft", [False, True])
@pytest.mark.parametrize(
    "drawing",
    [
        "HHH#SSS HHH@SSS HHH#SSS",
        "HHH@SSS HHHSSSS HHHSSSS",
        "HH##SS HH@@SS HH@@SS HH##SS",
        "~~zFF ~~.FF ~~zFF ~~zFF ~~.FF",
        "HH... HH... ..@.. ...SS ...SS",
    ],
)
def test_an_exact_mark_is_kept_between_the_colours_that_could_blend_into_it(drawing, is_soft):
    cells = np.pad(paint(drawing), ((0, 4), (0, 0)))
    pixels = colours(cells)
    pixels[-1, -1] -= is_soft
    assert np.array_equal(read(pixels).paint, cells)


def test_a_legends_own_mark_is_kept_too():
    legend = dataclasses.replace(
        DEFAULT_LEGEND, colours={(0, 0, 0): "road", (255, 255, 255): "ground", (128, 128, 128): "start"}
    )
    pixels = np.full((8, 8, 3), 255, np.uint8)
    pixels[:, :4] = 0
    pixels[2, 4] = 128
    assert read_map(encode(pixels), "", legend).paint[2, 4] == Paint.START
    pixels[:, 4] = 128
    assert Paint.START not in read_map(encode(pixels), "", legend).paint


@pytest.mark.parametrize("slope", [0.1, 1 / 3, 0.5, 2 / 3, 1, 1.7])
def test_a_slanting_soft_edge_makes_no_mark(slope):
    y, x = np.mgrid[:320, :320]
    for sides in ("HS", "~F"):
        large = colours(paint(sides)[0][(y > 20 + x * slope).astype(int)])
        assert set(read(Image.fromarray(large).reduce(8)).paint.ravel()) == set(paint(sides)[0])


def test_an_enlarged_map_gets_a_hint_that_restores_it():
    data = (MAPS / "village-exported-8x.png").read_bytes()
    assert "--pixel-size 8" in read_map(data, "", DEFAULT_LEGEND).warnings[0]
    restored = read_map(data, "", DEFAULT_LEGEND, pixel_size=8)
    assert np.array_equal(restored.paint, village())
    assert restored.warnings == []


def test_a_smoothly_enlarged_map_gets_the_hint_too():
    smooth = Image.open(VILLAGE).resize((384, 384), Image.Resampling.BICUBIC)
    assert "--pixel-size 6" in read(smooth).warnings[-1]
    assert (read(smooth, pixel_size=6).paint == village()).mean() > 0.995


def test_maps_at_their_own_size_get_no_hint():
    block = np.zeros((40, 40), np.uint8)
    block[10:30, 10:20] = SHOP
    assert read(colours(block)).warnings == read_map(TOWN.read_bytes(), "", DEFAULT_LEGEND).warnings == []


def test_the_shipped_palette_is_the_default_legend():
    header, *lines = (ROOT / "src/glowtown/data/glowtown.gpl").read_text().splitlines()
    rows = [line.split() for line in lines if line.lstrip()[:1].isdigit()]
    assert header == "GIMP Palette"
    assert {tuple(map(int, row[:3])): row[3] for row in rows} == DEFAULT_LEGEND.colours
