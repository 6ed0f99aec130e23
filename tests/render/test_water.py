"""The optics of water, checked by geometry."""

from dataclasses import replace

import numpy as np
import pytest
from support import ONE_HOUSE, save_map

import glowtown
from glowtown.city.damage import blast
from glowtown.city.geometry.ground import WATER_LEVEL
from glowtown.hosts.game import internals
from glowtown.render.camera.cameras import FollowCamera, fixed_view_rays
from glowtown.render.camera.view import View
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene
from glowtown.render.water.painter import Mirror

SIZE = 480, 270
LAKE = "@" + "." * 19 + " " + ("." + "~" * 18 + ". ") * 18 + "." * 20
pytestmark = pytest.mark.filterwarnings("ignore:.*no buildings were found")
ACROSS_THE_LAKE = View((30, 4, 48), (30, 0, 30))
TOWN_ON_A_RIVER = '..OOOOO..##..HHHH... ' * 5 + "~~~~~~~~~##~~~~~~~~~ " * 5 + '""""""""@##......... ' * 2  # fmt: skip


class Studio:
    def __init__(self, device, jobs, game, quality="high", view_rays=None):
        self.device, self.game, self.runtime = device, game, internals(game)
        game.time_of_day, game.player.enabled = 12, False
        plain = replace(QUALITIES[quality].on(device), shadow_side=min(QUALITIES[quality].shadow_side, 512))
        self.renderer = Renderer(device, self.runtime.simulation.city, jobs, plain, view_rays)
        self.target = device.create_target(*SIZE, 1)

    def shoot(self, view):
        simulation, models = self.runtime.simulation, self.runtime.models
        models.manager.wait(models.on_show(simulation.world))
        simulation.forget_last_tick()
        self.renderer.update(simulation.snapshot(), wait=True)
        self.renderer.draw(Scene(simulation.snapshot(), view), self.target, SIZE)
        return self.device.read_pixels(self.target).astype(int)

    def redness(self, view, position, scale):
        """How much redder each pixel is when a box is red than when it is black. Shadows and foam cancel out."""
        box = self.game.spawn("box", position=position, scale=scale, colour="#ff0000")
        red = self.shoot(view)
        box.colour = "#000000"
        black = self.shoot(view)
        box.destroy()
        return (red - black)[..., 0]

    def passes(self, view):
        self.shoot(view)
        return self.renderer.counts["passes"]


@pytest.fixture
def lake(device, jobs, tmp_path):
    return Studio(device, jobs, glowtown.Game(save_map(tmp_path, LAKE)))


def pixel_of(view, point):
    """Row and column."""
    x, y, _, w = view.fitted(SIZE).matrix(1, 2) @ (*point, 1)
    return np.array([(1 - y / w) / 2 * SIZE[1], (1 + x / w) / 2 * SIZE[0]])


def reflection_error(studio, view, marker, height):
    """In pixels, from the middle of a marker's reflection to its mirrored position. None if there is no reflection."""
    x, y, z = marker
    marked = np.argwhere(studio.redness(view, marker, 0.7) > 10) + 0.5
    real, image = pixel_of(view, marker), pixel_of(view, (x, 2 * height - y, z))
    reflected = marked[np.linalg.norm(marked - image, axis=1) < np.linalg.norm(marked - real, axis=1)]
    return np.linalg.norm(reflected.mean(axis=0) - image) if len(reflected) else None


def test_a_markers_reflection_lands_at_its_mirrored_position(lake):
    for view, marker in (
        (ACROSS_THE_LAKE, (25, 2, 30)),
        (View((12, 1, 14), (40, 1, 40)), (30, 1.5, 24)),
        (View((30, 22, 30), (30, 0, 30)), (40, 5, 35)),
        (FollowCamera().view((30, 0, 30)), (27, 5, 31)),
    ):
        assert reflection_error(lake, view, marker, WATER_LEVEL) < 2


def test_medium_reflects_only_the_sky_and_shows_the_bed_and_low_does_neither(device, jobs, lake):
    medium, low = (Studio(device, jobs, lake.game, quality) for quality in ("medium", "low"))
    assert reflection_error(medium, ACROSS_THE_LAKE, (25, 2, 30), WATER_LEVEL) is None
    sunk = ACROSS_THE_LAKE, (30, WATER_LEVEL - 0.9, 40), 1
    assert medium.redness(*sunk).max() > 20
    assert low.redness(*sunk).max() == 0


def test_nothing_in_front_of_the_water_smears_into_it(device, jobs, lake):
    medium = Studio(device, jobs, lake.game, "medium")
    lake.game.spawn("box", position=(30, WATER_LEVEL - 1.5, 35), scale=(30, 1, 30))  # a shallow, clear bed
    rail = ACROSS_THE_LAKE, (30, 1, 44), (6, 0.1, 0.1)
    in_front = Studio(device, jobs, lake.game, "low").redness(*rail) > 0
    softened = np.any([np.roll(in_front, (i, j), (0, 1)) for i in (-1, 0, 1) for j in (-1, 0, 1)], axis=0)
    assert in_front.sum() > 500
    assert medium.redness(*rail)[~softened].max() <= 1


def test_nothing_submerged_is_reflected(lake):
    sunk = 30, WATER_LEVEL - 1.2, 36
    rows = np.flatnonzero((lake.redness(ACROSS_THE_LAKE, sunk, (2, 0.6, 0.6)) > 3).any(axis=1))
    # Unclipped, its image would stand as far above the water as it lies below.
    assert len(rows)
    assert rows.min() > pixel_of(ACROSS_THE_LAKE, (30, WATER_LEVEL, 36))[0]


def test_there_is_no_gap_between_a_thing_and_its_reflection(lake):
    for _ in range(3):
        lake.game.step(23)
        redness = lake.redness(ACROSS_THE_LAKE, (30, WATER_LEVEL + 1.4, 34), (8, 3, 0.2))
        (top, left), (bottom, right) = (
            pixel_of(ACROSS_THE_LAKE, (x, WATER_LEVEL + y, 34.1)).astype(int) for x, y in ((27, 0.5), (33, -1.5))
        )
        # Foam may whiten the waterline itself, but it is never plain water.
        strip = redness[top:bottom, left:right]
        assert (strip > 2).all()
        assert (strip[-8:] > 25).all()


def test_the_mirror_clips_a_little_below_the_water_and_nowhere_above_it():
    random = np.random.default_rng(1)
    for eye in random.uniform((-50, 3.5, -50), (50, 200, 50), (20, 3)).tolist():
        mirror = Mirror.of(View(tuple(eye), (0, 3, 0)), 3, (-1, -1, 1, 1))
        far = np.add(mirror.view.eye, np.multiply(mirror.view.ray(0, 1), 1e5))
        _, _, z, w = mirror.matrix @ np.array([(0, 2.8, 0, 1), (0, 2.9, 0, 1), (*far, 1)]).T
        assert (np.abs(z) < w).tolist() == [False, True, True]


def test_the_extra_passes_are_skipped_when_no_water_is_in_view(device, jobs, lake, tmp_path):
    away = View((30, 4, 70), (30, 0, 90))
    dry = glowtown.Game(save_map(tmp_path, ONE_HOUSE, "dry.png"))
    for quality, extra in (("low", 0), ("medium", 1), ("high", 2)):
        studio, usual = Studio(device, jobs, lake.game, quality), Studio(device, jobs, dry, quality).passes(away)
        assert studio.passes(ACROSS_THE_LAKE) == usual + extra
        assert studio.passes(away) == studio.passes(View((30, 4, 30), (30, 50, 31))) == usual


def test_ripples_move(lake):
    before = lake.shoot(ACROSS_THE_LAKE)
    lake.game.step(15)
    assert (np.abs(lake.shoot(ACROSS_THE_LAKE) - before)[160:].max(axis=-1) > 3).mean() > 0.3


def test_the_two_most_prominent_ponds_have_mirrors_of_their_own_without_a_city(device, jobs):
    studio, view = Studio(device, jobs, game := glowtown.Game()), View((0, 9, 16), (0, 1, 0))
    dry, usual = studio.shoot(view), studio.renderer.counts["passes"]
    ponds = [game.add_pond((x, y, 0), radius) for x, y, radius in ((-8, 0, 5), (8, 2, 5), (0, 1, 1.5))]
    left, right, small = (
        reflection_error(studio, view, (pond.position[0], pond.water_height + 1.2, -pond.radius / 2), pond.water_height)
        for pond in ponds
    )
    assert max(left, right) < 2
    assert small is None
    assert studio.passes(view) == usual + 5
    for pond in ponds:
        pond.remove()
    assert (studio.shoot(view) == dry).all()


@pytest.mark.parametrize("quality", QUALITIES)
def test_a_fixed_camera_sees_the_same_water_beside_damaged_buildings(device, jobs, tmp_path, quality):
    game, view = glowtown.Game(save_map(tmp_path, TOWN_ON_A_RIVER)), FollowCamera().view((26, 0, 20))
    whole, fixed = (Studio(device, jobs, game, quality, rays) for rays in (None, fixed_view_rays()))
    before = whole.shoot(view)
    blast(internals(game).simulation.city, (13.5, 4.5, 15), 3, 1000)
    after = whole.shoot(view)
    assert (after != fixed.shoot(view)).any(axis=-1).mean() < 0.0005
    row, column = pixel_of(view, (13.5, 2 * WATER_LEVEL - 4.5, 15)).astype(int)
    hole_in_water = np.abs(after - before)[row - 6 : row + 6, column - 6 : column + 6].max()
    assert (hole_in_water > 10) == (quality == "high")
