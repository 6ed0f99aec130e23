"""Squares of the map that are drawn, and culled, as one."""

import numpy as np

from glowtown.city.model import CHUNK_CELLS, CityModel
from glowtown.core.arrays import Bools, Ints, differs_from_previous

Cell = tuple[int, int]
"""x, y"""


def floors_by_chunk(city: CityModel, chunk_cells: int = CHUNK_CELLS) -> list[Ints]:
    """The floors of each chunk that has any. A building belongs to the chunk of its north-west corner."""
    building = city.floors.building
    return group_by_chunk(city.buildings.x[building], city.buildings.y[building], chunk_cells)


def group_by_chunk(x: Ints, y: Ints, chunk_cells: int) -> list[Ints]:
    """Indices into these cells, grouped by chunk."""
    chunk = (y // chunk_cells * 256 + x // chunk_cells).astype(np.uint16)  # which NumPy sorts far sooner
    order = np.argsort(chunk, kind="stable")
    return [*np.split(order, np.flatnonzero(differs_from_previous(chunk[order])))[1:]]


def chunk_lines(first: int, count: int, spacing: int = CHUNK_CELLS) -> Bools:
    """Which of these rows or columns of the map begin a chunk, or a square of another size."""
    return np.asarray(np.arange(first, first + count) % spacing == 0)
