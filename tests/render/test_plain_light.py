"""Baked shadows at `low`, and windows at night."""

from dataclasses import replace

import numpy as np
import pytest
from support import SHELLS, simulate

from glowtown.city.damage import set_floors
from glowtown.city.model import FloorState, Opening
from glowtown.render.camera.view import View
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene
from glowtown.world.weather import Weather

SIZE = 160, 120
# The office runs from (30, 30) to (54, 54).
BLOCK = "@" + "." * 27 + (" " + "." * 28) * 9 + (" " + "." * 10 + "O" * 8 + "." * 10) * 8 + (" " + "." * 28) * 10


class Studio:
    def __init__(self, device, jobs, hour, quality):
        self.game = simulate(BLOCK, legend=SHELLS, dressing=0)
        self.game.world.weather = Weather(hour)
        self.device, self.target = device, device.create_target(*SIZE, 1)
        self.renderer = Renderer(device, self.game.city, jobs, quality)

    def shoot(self, view, wait=True):
        self.renderer.update(self.game.snapshot(), wait)
        self.renderer.draw(Scene(self.game.snapshot(), view), self.target, SIZE)
        return self.device.read_pixels(self.target).astype(int)

    def ground(self, x, z, wait=True):
        return self.shoot(View((x, 4, z + 0.01), (x, 0, z)), wait)[50:70, 70:90].mean()


@pytest.mark.parametrize("culls", [False, True])
def test_a_building_shades_the_ground_behind_it_until_it_falls_and_the_picture_is_kept_meanwhile(device, jobs, culls):
    studio = Studio(device, jobs, 15, replace(QUALITIES["low"], cpu_culling=culls))
    x, _, z = studio.game.world.weather.to_sun
    sunny, shady = (42 + way * 16 * np.array([x, z]) / max(abs(x), abs(z)) for way in (1, -1))
    assert studio.ground(*shady) < 0.8 * studio.ground(*sunny)

    def passes():
        return [(studio.ground(*shady, wait=False), studio.renderer.counts["passes"])[1] for _ in range(30)]

    assert sum(passes()) <= 32 and set(passes()) == {1}
    before = studio.ground(*shady, wait=False)
    set_floors(studio.game.city, np.arange(len(studio.game.city.floors)), FloorState.FALLEN)
    assert 2 in passes() and studio.ground(*shady, wait=False) > 1.15 * before


def test_walls_are_darker_at_their_foot(device, jobs):
    view = View((24, 2, 33), (30, 2, 33))
    baked, plain = (
        Studio(device, jobs, 15, replace(QUALITIES["low"], baked_shadow_side=side)).shoot(view) for side in (64, 0)
    )
    share = baked[:, 70:90].mean(axis=(1, 2)) / plain[:, 70:90].mean(axis=(1, 2))
    assert share[:55] == pytest.approx(1, abs=0.01) and share[80:88].mean() < 0.85


def test_at_night_a_lit_window_has_a_room_behind_it_and_lights_the_street_before_it(device, jobs):
    studio = Studio(device, jobs, 23, QUALITIES["low"])
    walls = studio.game.city.walls
    west = np.flatnonzero((walls.floor == 0) & (walls.x == 10) & (walls.opening == Opening.WINDOW))
    places = (3 * walls.y[west] + 1.5).tolist()

    def pane(z, aside=0.0):
        return studio.shoot(View((29, 1.2, z + aside), (30, 1.2, z)))[56:64, 76:84].mean()

    is_lit = np.array([np.median(studio.shoot(View((29, 1.2, z), (30, 1.2, z)))[..., 0]) > 120 for z in places])
    street = np.array([studio.ground(29.2, z) for z in places])
    assert 0 < is_lit.sum() < len(places) and street[is_lit].min() > 1.3 * street[~is_lit].max(), (is_lit, street)
    lit = places[is_lit.argmax()]
    assert np.ptp([pane(lit, aside) for aside in (-2, -0.6, 0, 0.6, 2)]) > 12, "what is behind the glass moves"
