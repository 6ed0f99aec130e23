"""What building a city may cost, in calls and bytes."""

import sys
import tracemalloc

import numpy as np
import pytest
from support import TOWN, simulate

from glowtown.city.export import count_triangles, mesh_buildings
from glowtown.city.generate import generate_city
from glowtown.city.geometry.markings import mesh_markings
from glowtown.city.geometry.outlines import smooth_outlines
from glowtown.level.legend import DEFAULT_LEGEND, Paint
from glowtown.level.map_file import read_map


@pytest.fixture(scope="module")
def town():
    return simulate(TOWN).city


def calls(work):
    events = []
    sys.setprofile(lambda frame, event, argument: events.append(event))
    try:
        work()
    finally:
        sys.setprofile(None)
    return len(events)


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_no_python_runs_for_each_junction(town):
    road = town.surface == Paint.ROAD

    def mark(road):
        return mesh_markings(road, smooth_outlines(road.view(np.uint8)), 3)

    assert calls(lambda: mark(np.tile(road, (2, 2)))) < 1.2 * calls(lambda: mark(road))


def test_a_small_map_is_read_in_little_memory():
    data = TOWN.read_bytes()
    read_map(data, "town", DEFAULT_LEGEND)
    assert peak_bytes(lambda: read_map(data, "town", DEFAULT_LEGEND)) < 32 * 256 * 256


def test_generating_a_city_takes_little_more_memory_than_it_keeps(town):
    assert peak_bytes(lambda: generate_city(town.level)) < 65 * len(town.walls)


def test_triangles_are_counted_without_holding_them_all(town, monkeypatch):
    monkeypatch.setattr("glowtown.city.export._FLOORS_AT_ONCE", 50)
    meshes = mesh_buildings(town, None)
    assert count_triangles(town, None, {}) == meshes.triangles
    assert peak_bytes(lambda: count_triangles(town, None, {})) < meshes.quads.nbytes / 2
