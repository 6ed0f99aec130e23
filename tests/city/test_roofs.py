import numpy as np
import pytest
from support import SHELLS, VILLAGE, simulate

from glowtown.city.geometry.floors import mesh_floors
from glowtown.city.rays import trace_ray
from glowtown.city.roofs import roof_slopes
from glowtown.sim.intersections import Triangles


@pytest.mark.parametrize("seed", range(3))
def test_rays_meet_roofs_where_they_are_drawn(seed):
    city = simulate(VILLAGE, seed, SHELLS).city
    floors, cell, random = city.floors, city.level.cell_metres, np.random.default_rng(seed)
    corners = mesh_floors(city, np.arange(len(floors))).quads["position"]
    drawn = Triangles(corners[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3))
    tops = np.flatnonzero(city.is_top(np.arange(len(floors))))
    assert set(roof_slopes(city, tops)[1] > 0) == {False, True}
    for top in random.choice(tops, 100):
        x, z = ((floors.x[top], floors.y[top]) + random.random(2) * (floors.width[top], floors.height[top])) * cell
        way = random.normal(size=3) * (1, 0, 1) - (0, 3, 0)
        way /= np.linalg.norm(way)
        origin = np.array([x, city.level.base_of(floors.storey[top] + 1), z]) - 60 * way
        hit = trace_ray(city, tuple(origin), tuple(way), 99)
        if hit.wall < 0:
            distance, normal = drawn.meet(origin, way, 99)
            assert (hit.distance, *hit.normal) == pytest.approx((distance, *normal / np.linalg.norm(normal)), abs=1e-3)
            assert trace_ray(city, tuple(origin), tuple(way), hit.distance - 0.01) is None
            assert trace_ray(city, tuple(origin + (hit.distance - 0.01) * way), tuple(-way), 50) is None
