"""Culling that is kept from frame to frame: it loses nothing, and is seldom redone."""

from dataclasses import replace

import numpy as np
from support import VILLAGE, simulate

from glowtown.city.damage import set_floors
from glowtown.city.model import FloorState
from glowtown.render.camera.cameras import FollowCamera
from glowtown.render.camera.frustum import Frustum, Frustums, PassCache
from glowtown.render.camera.view import View, visible_boxes
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene

SIZE = 160, 90
HIGH = replace(QUALITIES["high"], shadow_side=256, samples=1)


def shoot(device, renderer, game, view):
    renderer.update(snapshot := game.snapshot(), wait=True)
    renderer.draw(Scene(snapshot, view), target := device.create_target(*SIZE, 1), SIZE)
    return device.read_pixels(target).astype(int)


def test_a_frustum_holds_all_that_is_seen_from_wherever_it_still_covers():
    chance, covered, left_out = np.random.default_rng(1), 0, 0
    for _ in range(200):
        eye, way = chance.uniform((0, 1, 0), (300, 400, 300)), chance.normal(size=3)
        lows = chance.uniform(-500, 800, (300, 3))
        boxes = np.stack([lows, lows + chance.uniform(0, 40, (300, 3))], axis=1)
        frustum = Frustum(View(tuple(eye), tuple(eye + way)).matrix(0.1, 1e5), tuple(eye))
        eye, way = eye + chance.normal(size=3) * 2, way + chance.normal(size=3) * 0.02
        if frustum.still_covers(matrix := View(tuple(eye), tuple(eye + way)).matrix(0.1, 1e5)):
            assert frustum.may_see(boxes)[visible_boxes(matrix, boxes)].all()
            covered, left_out = covered + 1, left_out + np.mean(~frustum.may_see(boxes))
    assert 50 < covered < 190
    assert left_out / covered > 0.6


def test_a_runner_s_camera_keeps_its_frustum_for_many_frames():
    frustums = Frustums()
    views = [FollowCamera().view((10 + frame * 0.12, 0, 16)) for frame in range(40)]
    used = {frustums.covering("main", view.matrix(16 / 9, 500), view.eye) for view in views}
    assert 1 < len(used) <= 4


def test_a_pass_works_out_what_it_sees_again_only_for_a_new_frustum():
    frustums, cache, found = Frustums(), PassCache(), []
    for x in (0, 1, 2, 30):
        view = FollowCamera().view((x, 0, 0))
        found.append(cache.get("main", frustums.covering("main", view.matrix(1, 500), view.eye), lambda x=x: x))
    assert found == [0, 0, 0, 30]


def test_what_is_kept_gives_way_to_a_new_view_and_to_a_collapse(device, jobs):
    game, view = simulate(VILLAGE), View((96, 60, 170), (96, 0, 96))
    kept = Renderer(device, game.city, jobs, HIGH)
    shoot(device, kept, game, View((0, 5, 0), (-50, 5, -50)))
    before = shoot(device, kept, game, view)
    set_floors(game.city, np.arange(len(game.city.floors)), FloorState.FALLEN)
    after, fresh = (shoot(device, each, game, view) for each in (kept, Renderer(device, game.city, jobs, HIGH)))
    assert (np.abs(after - before).max(axis=2) > 24).mean() > 0.05
    assert (np.abs(after - fresh).max(axis=2) > 24).mean() < 0.001
