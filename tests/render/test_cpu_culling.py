"""What a software renderer is spared: each gain as a count, and its picture against the one that spares nothing."""

import contextlib
from dataclasses import replace

import numpy as np
import pytest
from support import VILLAGE, simulate

from glowtown.city.damage import blast
from glowtown.city.geometry.ground import mesh_surroundings
from glowtown.core.jobs import SlicedRunner
from glowtown.gpu.scoped import ResourceScope
from glowtown.render.camera.cameras import FollowCamera, overview
from glowtown.render.camera.view import View
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene
from glowtown.world.weather import Weather

SIZE = 320, 180


class Studio:
    def __init__(self, device, game, cpu_culling):
        self.device, self.game, self.target = device, game, device.create_target(*SIZE, 1)
        self.draws, self.labels, self.index_bytes = [], {}, 0
        draw, write, create = device.draw, device.write_buffer, device.create_pipeline

        def note_pipeline(pipeline):
            self.labels[made := create(pipeline)] = pipeline.label.split()
            return made

        def note_write(buffer, data, offset=0):
            self.index_bytes += data.nbytes * (data.dtype == np.uint32)
            write(buffer, data, offset)

        device.create_pipeline, device.write_buffer = note_pipeline, note_write
        device.draw = lambda each: (self.draws.append(each), draw(each))
        self.renderer = Renderer(
            device, game.city, SlicedRunner(), replace(QUALITIES["low"], cpu_culling=cpu_culling, baked_shadow_side=0)
        )

    def shoot(self, view, **changes):
        snapshot, self.draws, self.index_bytes = replace(self.game.snapshot(), **changes), [], 0
        self.renderer.update(snapshot, wait=True)
        self.renderer.draw(Scene(snapshot, view), self.target, SIZE)
        return self.device.read_pixels(self.target).astype(int)

    def triangles(self, *variant):
        """Of the city alone."""
        return sum(draw.count // 3 for draw in self.draws if {"city", *variant} <= {*self.labels[draw.pipeline]})


@pytest.fixture
def studios(device):
    game = simulate(VILLAGE)
    with contextlib.closing(ResourceScope(device)) as one, contextlib.closing(ResourceScope(device)) as other:
        yield Studio(one.device, game, cpu_culling=False), Studio(other.device, game, cpu_culling=True)


def share_unlike(studios, view, levels=24, **changes):
    whole, culled = (studio.shoot(view, **changes) for studio in studios)
    return (np.abs(whole - culled).max(axis=2) > levels).mean()


def street_views(count):
    """In pairs, of which the second is just near enough to the first to share its choices."""
    chance = np.random.default_rng(4)
    for _ in range(count):
        eye, (turn, step) = chance.uniform((0, 1, 0), (192, 6, 192)), chance.uniform(0, 2 * np.pi, 2)
        for at in (eye, eye + 0.98 * np.array([np.cos(step), 0, np.sin(step)])):
            yield View(tuple(at), tuple(at + np.array([np.cos(turn), 0.1, np.sin(turn)])))


def test_a_software_renderer_culls_on_the_cpu_at_every_quality(device):
    assert [(each.cpu_culling, each.on(device).cpu_culling) for each in QUALITIES.values()] == [(False, True)] * 3


def test_the_street_takes_under_half_of_the_triangles_and_looks_the_same(studios):
    counts = []
    for view in street_views(15):
        assert share_unlike(studios, view) < 0.004, view
        counts.append([studio.triangles() for studio in studios])
    whole, culled = np.sum(counts, axis=0)
    assert culled < whole * 0.45, "rooms are culled less than facades are"


def test_what_a_building_hid_shows_through_its_holes(studios):
    city, culled = studios[0].game.city, studios[1]
    views = list(street_views(6))[::2]
    for view in views:
        culled.shoot(view)
        for metres in range(0, 48, 6):
            blast(city, tuple(view.eye + metres * view.axes[2]), 6, 900)
        assert share_unlike(studios, view) < 0.004, view


def test_the_air_takes_under_half_the_triangles_and_most_need_no_texture(studios):
    whole, culled = studios
    assert share_unlike(studios, overview(whole.game.city, SIZE)) < 0.03
    country = 2 * len(mesh_surroundings(whole.game.city))  # all of it faces the sky
    assert culled.triangles() - country < 0.45 * (whole.triangles() - country)
    assert culled.triangles("PLAIN") > culled.triangles() / 2


def test_turning_or_taking_a_step_sends_no_indices(studios):
    culled = studios[1]
    for x in (60, -60):
        culled.shoot(View((96, 1.6, 96), (96 + x, 1.6, 96)))
    culled.shoot(View((96.5, 1.6, 96), (156, 1.6, 96)))
    assert culled.index_bytes == 0
    culled.shoot(View((106, 1.6, 96), (156, 1.6, 96)))
    assert culled.index_bytes > 0


@pytest.mark.parametrize("hour", [12, 23])
def test_few_faces_pay_for_point_lights_and_they_look_the_same(studios, hour):
    whole, culled = studios
    x, _, z = whole.game.snapshot().watched
    view, weather = FollowCamera().view((x, 0, z)), Weather(hour)
    lights = np.array([(x, 4, z, 20, 0.6, 0.5, 0.3), (x + 8, 3, z, 9, 1, 0.1, 0.1)])
    unlit = culled.shoot(view, weather=weather)
    assert culled.renderer.counts["passes"] == 1
    assert (culled.shoot(view, weather=weather, lights=lights) - unlit > 24).any(axis=2).mean() > 0.03
    assert share_unlike(studios, view, weather=weather, lights=lights) < 0.02
    assert 0 < culled.triangles("LIGHTS") < whole.triangles("LIGHTS") / 20
