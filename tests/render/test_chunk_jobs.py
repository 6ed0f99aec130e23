import itertools
import weakref
from dataclasses import replace

import numpy as np
import pytest
from support import TOWN, simulate

from glowtown.city.damage import blast
from glowtown.city.generate import generate_city
from glowtown.city.geometry.ground import mesh_ground, mesh_region
from glowtown.core.jobs import SlicedRunner, drain
from glowtown.render.camera.cameras import FollowCamera
from glowtown.render.city.meshes import ChunkJobs, CityMeshes
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene

SIZE = 64, 36


@pytest.fixture
def huge_town(monkeypatch):
    """The town, as if only its first chunk were within the allowance."""
    monkeypatch.setattr("glowtown.render.city.chunk_jobs.FLOORS_UNASKED", 1)
    return simulate(TOWN)


def meshed_floors(meshes):
    return [floor for chunk in meshes.chunks for floor in chunk.floors.tolist()]


def test_far_chunks_of_a_huge_map_are_meshed_on_sight_and_show_the_damage_done_unseen(device, huge_town):
    city, runner, target = huge_town.city, SlicedRunner(), device.create_target(*SIZE, 1)
    lazy = Renderer(device, city, runner, QUALITIES["low"].on(device))

    def picture(renderer, view):
        renderer.draw(Scene(huge_town.snapshot(), view), target, SIZE)
        return device.read_pixels(target)

    def catch_up():
        runner.advance(60)
        lazy.update(huge_town.snapshot())

    catch_up()
    wall = int(np.argmax(city.walls.x + city.walls.y))
    floor, place = int(city.walls.floor[wall]), tuple(city.wall_positions(np.array([wall]))[0])
    assert lazy.ready
    assert floor not in meshed_floors(lazy.meshes)

    blast(city, place, 5, 1000)
    picture(lazy, view := FollowCamera(20).view(place))
    catch_up()
    assert floor in meshed_floors(lazy.meshes)
    assert len(meshed_floors(lazy.meshes)) < len(city.floors) * 0.7

    whole = Renderer(device, city, runner, QUALITIES["low"].on(device))
    whole.update(huge_town.snapshot(), wait=True)
    lazy.update(huge_town.snapshot(), wait=True)  # for the dressing, and the rooms behind the hole
    assert np.array_equal(picture(lazy, view), picture(whole, view))


def test_waiting_meshes_every_floor_once(device, jobs, huge_town):
    meshes, view = CityMeshes(device, huge_town.city, jobs), FollowCamera().view((20, 0, 20))
    for _ in range(2):
        meshes.jobs.look(view.eye, view.matrix(1, 1000))
    meshes.update(wait=True)
    assert sorted(meshed_floors(meshes)) == list(range(len(huge_town.city.floors)))


@pytest.mark.parametrize("drained", [False, True])
def test_the_ground_is_the_same_when_meshed_a_region_at_a_time(drained):
    city = generate_city(replace(simulate(TOWN).city.level, cell_metres=2.7))

    def looks(chunks):
        """A texture repeats, so only the fraction of a place on it shows."""
        for quads in sorted(chunks, key=lambda quads: quads["position"][0].tolist()):
            yield from (
                quads["position"],
                quads["tile"],
                quads["normal"],
                np.cos(2 * np.pi * quads["uv"].astype(float)),
            )

    corners = itertools.product(range(0, 256, 64), repeat=2)
    parts = [chunk for corner in corners for chunk in drain(mesh_region(city, corner, 64, None, drained))]
    for part, whole in zip(looks(parts), looks(drain(mesh_ground(city, None, drained))), strict=True):
        np.testing.assert_allclose(part, whole, rtol=0, atol=1e-6)


def test_the_first_frame_waits_for_no_ground_but_the_nearest(monkeypatch):
    monkeypatch.setattr("glowtown.render.city.chunk_jobs._REGION_CELLS", 64)
    city, runner, done = simulate(TOWN).city, SlicedRunner(), []
    city.start = 0, 0
    (jobs := ChunkJobs(city, runner, None)).start(drained=False)
    while not jobs.has_surroundings:
        runner.advance(0)
        done += jobs.finished(wait=False)
    first, whole = (
        sum(not len(chunk.floors) for results in each for chunk in results)
        for each in (done, done + list(jobs.finished(wait=True)))
    )
    assert (first, whole) == (2 * 2 + 1, 4 * 4 + 1)


def test_a_mesh_is_let_go_once_it_has_been_handed_over():
    runner = SlicedRunner()
    (jobs := ChunkJobs(simulate(TOWN).city, runner, None)).start(drained=False)
    runner.advance(60)
    handed = []
    for results in jobs.finished(wait=True):
        assert not any(earlier() for earlier in handed)
        handed.append(weakref.ref(results[0]))
    assert len(handed) > 1
