import weakref

import numpy as np
import pytest
from support import TOWN, simulate

from glowtown.city.damage import blast
from glowtown.core.jobs import SlicedRunner
from glowtown.render import chunk_jobs
from glowtown.render.cameras import FollowCamera
from glowtown.render.chunk_jobs import ChunkJobs
from glowtown.render.city_meshes import CityMeshes
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene

SIZE = 64, 36


@pytest.fixture
def huge_town(monkeypatch):
    """The town, as if only its first chunk were within the allowance."""
    monkeypatch.setattr(chunk_jobs, "FLOORS_UNASKED", 1)
    return simulate(TOWN)


def meshed_floors(meshes):
    return [floor for chunk in meshes.chunks for floor in chunk.floors.tolist()]


def test_far_chunks_of_a_huge_map_are_meshed_on_sight_and_show_the_damage_done_unseen(device, huge_town):
    city, runner, target = huge_town.city, SlicedRunner(), device.create_target(*SIZE, 1)
    lazy = Renderer(device, city, runner, QUALITIES["low"])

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

    whole = Renderer(device, city, runner, QUALITIES["low"])
    whole.update(huge_town.snapshot(), wait=True)
    assert np.array_equal(picture(lazy, view), picture(whole, view))


def test_waiting_meshes_every_floor_once(device, jobs, huge_town):
    meshes, view = CityMeshes(device, huge_town.city, jobs), FollowCamera().view((20, 0, 20))
    for _ in range(2):
        meshes.jobs.look(view.eye, view.matrix(1, 1000))
    meshes.update(wait=True)
    assert sorted(meshed_floors(meshes)) == list(range(len(huge_town.city.floors)))


def test_a_mesh_is_let_go_once_it_has_been_handed_over():
    runner = SlicedRunner()
    (jobs := ChunkJobs(simulate(TOWN).city, runner, None)).start(drained=False)
    runner.advance(60)
    handed = []
    for results in jobs.finished(wait=True):
        assert not any(earlier() for earlier in handed)
        handed.append(weakref.ref(results[0]))
    assert len(handed) > 1
