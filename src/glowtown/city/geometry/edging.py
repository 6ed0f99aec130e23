"""Shapes what stands along outlines: kerbs, quay walls, and the parapets, arches and piers of bridges.

Each function gives the (n, 4, 3) corners of quads, in metres.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glowtown.city.geometry.outlines import link
from glowtown.core.arrays import Bools, Floats, Ints, expand

SOFFIT_LEVEL = -0.15
"""The underside of a bridge's deck."""

# Cross-sections as (metres in from the edge, height), from outside to inside.
_Profile = Sequence[tuple[float, float]]
_KERB: _Profile = ((-0.12, 0), (0.22, 0.065), (0.25, 0))
_FACE = -0.1
_PARAPET: _Profile = ((_FACE, SOFFIT_LEVEL), (_FACE, 0.85), (0.3, 0.85), (0.3, 0))
_LONGEST_MITRE = 2.0

_SPAN_METRES = 9.0
_ARCH = np.array([(0, 1), (0.06, 1), (0.14, 0.46), (0.32, 0), (0.68, 0), (0.86, 0.46), (0.94, 1), (1, 1)])
"""How far along a span, and how far down from the deck to the water."""
_PIER_HALF_WIDTH = 0.06 * _SPAN_METRES
_CUTWATER_METRES = 0.9


@dataclass(frozen=True, eq=False)
class Edges:
    """Straight pieces of an outline, with the inside on their left. Points are (n, 2): x and z, in metres."""

    start: Floats
    stop: Floats

    def __getitem__(self, which: Bools | Ints) -> "Edges":
        rows = np.flatnonzero(which) if which.dtype == bool else which
        return Edges(self.start.take(rows, axis=0), self.stop.take(rows, axis=0))

    def inward(self) -> Floats:
        x, z = (self.stop - self.start).T
        return np.asarray(np.stack([z, -x], axis=1) / np.sqrt(x * x + z * z)[:, None])

    def part(self, first: Floats, last: Floats) -> "Edges":
        """From one share of each one's length to another."""
        way = self.stop - self.start
        return Edges(self.start + way * first[:, None], self.start + way * last[:, None])


def kerbs(edges: Edges) -> Floats:
    """The top slopes back to the pavement, which then looks raised though it is level with the road."""
    return _strips(*_sections(edges, _KERB)[:2])


def parapets(edges: Edges) -> Floats:
    lefts, rights, are_first, are_last = _sections(edges, _PARAPET)
    return np.concatenate([_strips(lefts, rights), lefts[are_first], rights[are_last, ::-1]])


def walls(edges: Edges, foot: float) -> Floats:
    return _upright(edges.start, edges.stop, foot, foot, 0)


def arches(edges: Edges, cell: float, water: float, foot: float) -> Floats:
    """Under the edges of bridges. Spans are counted from the map's corner, so the two sides of a bridge agree."""
    way = np.abs(edges.stop - edges.start)
    axis = np.arange(len(way)), (way[:, 1] > 1.15 * way[:, 0]).astype(np.intp)
    first, last = edges.start[axis] / _SPAN_METRES, edges.stop[axis] / _SPAN_METRES
    low, high = np.minimum(first, last), np.maximum(first, last)
    edge, span = expand((np.ceil(high) - np.floor(low)).astype(np.intp))
    span = span + np.floor(low[edge])

    def share(of: Ints, spans: Floats) -> Floats:
        return np.asarray((spans - first[of]) / (last[of] - first[of]))

    has_pier = span >= low[edge]
    at = share(edge[has_pier], span[has_pier])
    under = edges[edge[has_pier]]
    piers = _piers(under.part(at, at).start, under.inward(), cell, foot)

    # Each slope of the arch is cut to the edge that it hangs from. The piers hide the rest.
    knots = np.array([(1, 2), (2, 3), (4, 5), (5, 6)])
    along, drop = _ARCH[knots, 0], _ARCH[knots, 1]
    ends = (span[:, None, None] + along).clip(low[edge, None, None], high[edge, None, None])
    row, slope = np.nonzero(ends[..., 1] - ends[..., 0] > 1e-3)
    edge, ends = edge[row], ends[row, slope]
    ends = np.where((first > last)[edge, None], ends[:, ::-1], ends)
    gradient = np.diff(drop) / np.diff(along)
    drops = drop[slope, :1] + (ends - span[row, None] - along[slope, :1]) * gradient[slope]
    heights = SOFFIT_LEVEL + drops * (water - SOFFIT_LEVEL)
    pieces = edges[edge].part(share(edge, ends[:, 0]), share(edge, ends[:, 1]))
    out = edges.inward()[edge] * _FACE
    spandrels = _upright(pieces.start + out, pieces.stop + out, heights[:, 0], heights[:, 1], SOFFIT_LEVEL)
    return np.concatenate([spandrels, piers])


def _piers(middles: Floats, inward: Floats, cell: float, foot: float) -> Floats:
    """Each has a pointed cutwater that rises past the parapet, and reaches in under the deck."""
    side = inward[:, ::-1] * (-_PIER_HALF_WIDTH, _PIER_HALF_WIDTH)
    left, right = middles + inward * _FACE - side, middles + inward * _FACE + side
    nose = middles - inward * _CUTWATER_METRES
    back = inward * cell
    faces = [
        _upright(left, nose, foot, foot, _PARAPET[1][1]),
        _upright(nose, right, foot, foot, _PARAPET[1][1]),
        _upright(left + back, left, foot, foot, SOFFIT_LEVEL),
        _upright(right, right + back, foot, foot, SOFFIT_LEVEL),
    ]
    cap = np.full((len(middles), 4, 3), _PARAPET[1][1], np.float32)
    cap[..., ::2] = np.stack([left, nose, right, right], axis=1)
    return np.concatenate([*faces, cap])


def _upright(left: Floats, right: Floats, left_foot: Floats | float, right_foot: Floats | float, top: float) -> Floats:
    corners = np.full((len(left), 4, 3), top, np.float32)
    corners[:, ::3, ::2], corners[:, 1:3, ::2] = left[:, None], right[:, None]
    corners[:, 0, 1], corners[:, 1, 1] = left_foot, right_foot
    return corners


def _sections(edges: Edges, profile: _Profile) -> tuple[Floats, Floats, Bools, Bools]:
    """The mitred cross-sections at both ends of each edge, and which of those ends join no other edge."""
    keys = (np.rint(points * 64).astype(np.int64) for points in (edges.start, edges.stop))
    previous, following = link(*(key[:, 1] << 24 | key[:, 0] for key in keys))
    inward = edges.inward().astype(np.float32)
    sections = []
    for point, other in ((edges.start, previous), (edges.stop, following)):
        beside = inward.take(other, axis=0)
        closeness = 1 + inward[:, 0] * beside[:, 0] + inward[:, 1] * beside[:, 1]
        mitre = (inward + beside).T / np.maximum(closeness, 1 / _LONGEST_MITRE)
        section = np.empty((len(profile), 3, len(point)), np.float32)
        for place, (inset, height) in zip(section, profile, strict=True):
            place[::2], place[1] = point.T + mitre * inset, height
        sections.append(section.transpose(2, 0, 1))
    itself = np.arange(len(inward))
    return sections[0], sections[1], previous == itself, following == itself


def _strips(lefts: Floats, rights: Floats) -> Floats:
    left, right = lefts.T, rights.T
    planes = np.stack([left[:, :-1], right[:, :-1], right[:, 1:], left[:, 1:]], axis=1)
    return np.asarray(planes.reshape(3, 4, -1).T)
