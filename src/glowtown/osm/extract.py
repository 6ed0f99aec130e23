"""A file's objects, kept in a temporary file, from which those near one place are picked out in bounded memory."""

import pickle
import tempfile
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from glowtown.core.arrays import Bools, Floats, Ints, starts_of
from glowtown.core.errors import GlowtownError
from glowtown.osm.reading import UNITS_PER_DEGREE, Block, Bounds, Relation
from glowtown.osm.tags import Tags, is_building

_IN_MEMORY_BYTES = 8 << 20
_MOST_SAMPLES = 200_000


class Way(NamedTuple):
    points: Floats
    """(n, 2): latitude and longitude. Nodes that the file lacks are NaN."""
    is_closed: bool


class Feature(NamedTuple):
    """A way, or a multipolygon with those of its ways that the file has."""

    ways: list[Way]
    tags: Tags
    is_relation: bool = False


class _Spool:
    """Values that are written once and read many times. Its file has no name, so nothing can be left behind."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        self._count = 0

    def append(self, value: object) -> None:
        try:
            pickle.dump(value, self._file)
            self._file.flush()
        except OSError as error:
            raise GlowtownError(
                f"{tempfile.gettempdir()}: the extract can't be unpacked here ({error.strerror}). "
                "Free some space, or use a smaller extract."
            ) from None
        self._count += 1

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))

    def close(self) -> None:
        try:
            self._file.close()
        except OSError:
            return  # it was a full disk, which has been reported


class _Sample:
    """An even share of some ids, which thins as they grow in number."""

    def __init__(self) -> None:
        self.ids: Ints = np.empty(0, np.int64)
        self._stride = 1

    def add(self, ids: Ints) -> None:
        self.ids = np.concatenate([self.ids, ids[:: self._stride]])
        if len(self.ids) > _MOST_SAMPLES:
            self.ids = self.ids[::2]
            self._stride *= 2


class Extract:
    def __init__(self) -> None:
        self.bounds: Bounds | None = None
        """What the file says that it covers."""
        self._nodes = _Spool()
        self._ways = _Spool()
        self._relations = _Spool()
        self._buildings = _Sample()
        self._others = _Sample()

    def close(self) -> None:
        for spool in (self._nodes, self._ways, self._relations):
            spool.close()

    def add(self, block: Block) -> None:
        if block.bounds:
            south, west, north, east = zip(*block.bounds, *filter(None, [self.bounds]), strict=True)
            self.bounds = Bounds(min(south), min(west), max(north), max(east))
        if block.nodes:
            nodes = np.array(block.nodes).reshape(-1, 3)
            self._nodes.append((nodes[:, 0].copy(), nodes[:, 1:].astype(np.int32)))
        if block.references:
            ids, counts = np.array(block.ways).reshape(-1, 2).T
            references = np.array(block.references)
            # Most blocks are far from the place, and their tags are never unpacked.
            self._ways.append((ids, counts, references, pickle.dumps(block.tags)))
            is_built = np.array([*map(is_building, block.tags)]).repeat(counts)
            self._buildings.add(references[is_built])
            self._others.add(references[~is_built])
        if block.relations:
            self._relations.append(block.relations)

    def built_points(self) -> Floats:
        """(n, 2): a sample of the buildings' corners or, if there are none, of any way's nodes."""
        for sample in (self._buildings, self._others):
            points = self._locate(np.unique(sample.ids))
            if len(points := points[~np.isnan(points[:, 0])]):
                break
        return points

    def features(self, is_near: Callable[[Floats], Bools]) -> list[Feature]:
        """Each that has a node near, whole. `is_near` takes latitudes and longitudes."""
        near = np.unique(np.concatenate([[0], *(ids[is_near(at / UNITS_PER_DEGREE)] for ids, at in self._nodes)]))

        def has_near_node(ids: Ints, counts: Ints, references: Ints) -> Bools:
            return np.isin(np.arange(len(ids)), np.arange(len(ids)).repeat(counts)[_among(references, near)])

        ways = self._ways_where(has_near_node)
        relations: list[Relation] = [
            each for block in self._relations for each in block if not ways.keys().isdisjoint(each.ways)
        ]
        members = np.unique(np.array([way for each in relations for way in each.ways if way not in ways], np.int64))
        if len(members):
            ways |= self._ways_where(lambda ids, counts, references: _among(ids, members))
        if not ways:
            return []

        needed, places = np.unique(np.concatenate([nodes for nodes, _ in ways.values()]), return_inverse=True)
        ends = np.cumsum([len(nodes) for nodes, _ in ways.values()])
        shapes = {
            number: Way(points, len(nodes) > 3 and nodes[0] == nodes[-1])
            for (number, (nodes, _)), points in zip(
                ways.items(), np.split(self._locate(needed)[places], ends[:-1]), strict=True
            )
        }
        # In the order of their ids, so that the order of the file makes no difference. New ones count down from -1.
        features = [Feature([shapes[number]], tags) for number in sorted(ways, key=abs) if (tags := ways[number][1])]
        for listed, tags in sorted(relations, key=lambda relation: relation.ways):
            features.append(Feature([shapes[way] for way in dict.fromkeys(listed) if way in shapes], tags, True))
        return features

    def _ways_where(self, test: Callable[[Ints, Ints, Ints], Bools]) -> dict[int, tuple[Ints, Tags]]:
        found: dict[int, tuple[Ints, Tags]] = {}
        for ids, counts, references, packed_tags in self._ways:
            rows = np.flatnonzero(test(ids, counts, references) & (counts > 1)).tolist()
            tags = pickle.loads(packed_tags) if rows else []
            starts = starts_of(counts)
            for row in rows:
                # Overpass gives a way again, with no tags, as a member of a relation.
                if tags[row] or ids.item(row) not in found:
                    found[ids.item(row)] = references[starts[row] : starts[row] + counts[row]].copy(), tags[row]
        return found

    def _locate(self, wanted: Ints) -> Floats:
        """For ids that are sorted."""
        points = np.full((len(wanted), 2), np.nan)
        for ids, at in self._nodes if len(wanted) else ():
            is_wanted = _among(ids, wanted) & (np.abs(at[:, 0]) <= 90 * UNITS_PER_DEGREE)
            points[wanted.searchsorted(ids[is_wanted])] = at[is_wanted] / UNITS_PER_DEGREE
        return points


def _among(ids: Ints, wanted: Ints) -> Bools:
    """As `np.isin`, but `wanted` is sorted already."""
    return np.asarray(wanted.take(wanted.searchsorted(ids), mode="clip") == ids)
