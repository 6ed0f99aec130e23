import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import ONE_HOUSE, SHELLS, TOWN, VILLAGE, simulate

from glowtown.city.damage import blast
from glowtown.city.geometry.floors import FloorMeshes
from glowtown.mesh.quads import QUAD_BYTES, VERTEX
from glowtown.render.camera.cameras import fixed_view_rays
from glowtown.render.city.meshes import ChunkBuffer, CityMeshes, faces_of

BLASTS = st.lists(st.tuples(st.integers(0, 400), st.floats(1, 12), st.integers(5, 250), st.booleans()), max_size=25)


def floors_on_gpu(device, meshes):
    """Each floor's bytes, read back, having checked that nothing else in the buffers would be drawn."""
    found = {}
    for chunk in meshes.chunks:
        if len(chunk.floors):
            held = device.read_buffer(chunk.quads.buffer, chunk.quads.end * QUAD_BYTES)
            stored = np.frombuffer(held, np.uint8).reshape(-1, QUAD_BYTES).copy()
            for floor, start, count in zip(chunk.floors, chunk.quads.starts, chunk.quads.counts, strict=True):
                found[floor] = stored[start : start + count].tobytes()
                stored[start : start + count] = 0
            assert not stored.any()
    return found


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(BLASTS, st.booleans(), st.booleans())
def test_after_any_damage_the_mesh_equals_one_built_from_scratch(device, jobs, blasts, fixed, loaded_first):
    city, rays = simulate(VILLAGE).city, fixed_view_rays() if fixed else None
    live = CityMeshes(device, city, jobs, rays)
    live.update(wait=loaded_first)
    for wall, radius, damage, then_draw in blasts:
        blast(city, tuple(city.wall_positions(np.array([wall * 5]))[0]), radius, damage)
        if then_draw:
            live.update()
    live.update(wait=True)
    fresh = CityMeshes(device, city, jobs, rays)
    fresh.update(wait=True)
    assert len(floors_on_gpu(device, fresh)) == len(city.floors)
    assert floors_on_gpu(device, live) == floors_on_gpu(device, fresh)


def test_only_the_floors_touched_are_rebuilt_and_sent(device, jobs, monkeypatch):
    city = simulate(TOWN, legend=SHELLS).city
    meshes = CityMeshes(device, city, jobs)
    meshes.update(wait=True)
    before, health = floors_on_gpu(device, meshes), city.walls.health.copy()
    sent, write = [], device.write_buffer

    def write_and_count(buffer, data, offset=0):
        sent.append(data.nbytes)
        write(buffer, data, offset)

    monkeypatch.setattr(device, "write_buffer", write_and_count)
    blast(city, tuple(city.wall_positions(np.array([20_000]))[0]), 4, 1000)
    meshes.update()
    meshes.update()
    touched = set(city.walls.floor[city.walls.health != health].tolist())
    after = floors_on_gpu(device, meshes)
    assert {floor for floor in before if before[floor] != after[floor]} == touched
    assert sum(sent) == sum(len(before[floor]) + len(after[floor]) for floor in touched)


def test_wearing_a_city_down_piece_by_piece_wastes_bounded_space(device, jobs):
    city = simulate("OOOOOO " * 6).city
    meshes = CityMeshes(device, city, jobs)
    meshes.update(wait=True)
    for position in city.wall_positions(np.arange(len(city.walls))):
        blast(city, tuple(position), 0.5, 1000)
        meshes.update()
    [buffer] = [chunk.quads for chunk in meshes.chunks if len(chunk.floors)]
    assert buffer.end < 5 * buffer.counts.sum()


def test_the_space_of_floors_that_were_holed_and_then_fell_is_used_again(device):
    def quads(count):
        return np.zeros((count, 4), VERTEX)

    buffer = ChunkBuffer(device, FloorMeshes(quads(200), np.full(20, 10)), faces_of(quads(200)), spare=0)
    for floor in range(20):
        for count in (100, 300, 1000, 0):
            buffer.replace(floor, quads(count))
            assert buffer.end <= 200 + 1500


def test_damage_that_the_level_begins_with_shows_its_cracks(device, jobs):
    city = simulate(ONE_HOUSE).city
    city.walls.health[2] -= 40  # as a pin leaves it: with no revision
    meshes = CityMeshes(device, city, jobs)
    meshes.update(wait=True)
    assert [chunk.cracked for chunk in meshes.chunks if len(chunk.floors)] == [True]
