"""Joins ways into rings, and mends those that the edge of an extract has cut open."""

from collections.abc import Callable, Sequence

import numpy as np

from glowtown.core.arrays import Bools, Floats, row_runs
from glowtown.osm.raster import winding

_FAR_CELLS = 1e6


def known_parts(points: Floats) -> list[Floats]:
    """The stretches of a way between the nodes that the file lacks."""
    is_known = ~np.isnan(points[:, 0])
    if is_known.all():
        return [points]
    _, starts, stops = row_runs(is_known[None])
    return [points[start:stop] for start, stop in zip(starts, stops, strict=True) if stop - start > 1]


def rings_of(
    ways: Sequence[Floats], bridge: Callable[[Floats, Floats], Floats] | None = None
) -> tuple[list[Floats], bool]:
    """The rings, and whether any had a gap. A loose end joins the nearest other, through any points from `bridge`."""
    parts = [part for way in ways for part in known_parts(way)]
    rings = [part for part in parts if (part[0] == part[-1]).all()]
    loose = [part for part in parts if (part[0] != part[-1]).any()]
    ends = np.array([part[at] for part in loose for at in (0, -1)]).reshape(-1, 2)
    partners = _pair_up(ends)
    is_broken = False
    unused = set(range(len(loose)))
    while unused:
        pieces = []
        end = 2 * min(unused)
        while end // 2 in unused:
            unused.remove(end // 2)
            pieces.append(loose[end // 2][:: -1 if end % 2 else 1])
            end = partners[far_end := end ^ 1]
            if (ends[end] != ends[far_end]).any():
                is_broken = True
                pieces += [bridge(ends[far_end], ends[end])] if bridge else []
        rings.append(np.concatenate(pieces))
    return [ring for ring in rings if len(ring) > 2], is_broken


def _pair_up(ends: Floats) -> dict[int, int]:
    """Those that meet, and then the rest, nearest first."""
    partners: dict[int, int] = {}
    waiting: dict[bytes, int] = {}
    for end, point in enumerate(ends):
        if (other := waiting.pop(point.tobytes(), None)) is None:
            waiting[point.tobytes()] = end
        else:
            partners |= {end: other, other: end}
    left = list(waiting.values())
    first, second = np.triu_indices(len(left), 1)
    for pair in np.argsort(np.hypot(*(ends[left][first] - ends[left][second]).T), kind="stable").tolist():
        end, other = left[first[pair]], left[second[pair]]
        if end not in partners and other not in partners:
            partners |= {end: other, other: end}
    return partners


def detour(start: Floats, end: Floats, middle: Floats) -> Floats:
    """Points that lead from `start` straight away from the map's `middle`, round it far off, and back to `end`."""
    first, last = (np.arctan2(*(point - middle)[::-1]) for point in (start, end))
    angles = first + np.linspace(0, (last - first + np.pi) % (2 * np.pi) - np.pi, 5)
    return np.asarray(middle + _FAR_CELLS * np.stack([np.cos(angles), np.sin(angles)], axis=1))


def sea(coastlines: Sequence[Floats], width: int, height: int) -> Bools:
    """The land is on the left of a coastline.

    Each stretch is closed by a detour. Where two meet, their detours cancel, so none need be joined. The number of
    turns round a cell is then one more on land than at sea.
    """
    middle = np.array([width, height]) / 2
    parts = [part for way in coastlines for part in known_parts(way)]
    turns = winding([np.concatenate([part, detour(part[-1], part[0], middle)]) for part in parts], width, height)
    return np.asarray(turns < turns.max())
