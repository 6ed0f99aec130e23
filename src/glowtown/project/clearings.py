"""Measures a level's placed objects, so that its city can keep out of their way."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.city.clearings import MARK, Clearings, Unmeasured
from glowtown.core.arrays import Floats
from glowtown.core.poses import POSITION, ROTATION, SCALE, Pose, to_world, turned
from glowtown.level.objects import PlacedObject
from glowtown.mesh.pose import bounds_of

_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))


def clearings_of(objects: Iterable[PlacedObject], model_named: Callable[[str], Asset]) -> Clearings:
    """Of resolved objects and their children. One that isn't drawn, such as a light, keeps only its spot."""
    bounds: dict[Asset, Floats] = {}

    def measure(asset: Asset, pose: Pose, wait: bool) -> Floats | None:
        if asset not in bounds:
            if asset.state == "pending" and (early := asset.early_bounds) is not None:
                bounds[asset] = early
            elif asset.state == "pending" and not wait:
                return None
            else:
                bounds[asset] = bounds_of(imported.model) if (imported := asset.loaded()) else MARK
        points = bounds[asset][_CORNERS, (0, 1, 2)] * pose[SCALE]
        corners = np.array(turned(pose[ROTATION], [*points.T])).T + pose[POSITION]
        return np.array([corners.min(axis=0), corners.max(axis=0)]).round(3)

    boxes = []
    unmeasured = []
    for placed, pose in _flattened(objects):
        x, y, z = pose[POSITION]
        if not (placed.model and (placed.visible or (placed.body and placed.body.kind != "trigger"))):
            boxes.append(MARK + np.array([x, y, z]))
        elif (asset := model_named(placed.model)).request.key.startswith("shape:"):
            boxes.append(np.asarray(measure(asset, pose, wait=True)))
        else:
            unmeasured.append(Unmeasured((x, y, z), partial(measure, asset, pose)))
    return Clearings(boxes, unmeasured)


def _flattened(objects: Iterable[PlacedObject], parent: Pose | None = None) -> Iterator[tuple[PlacedObject, Pose]]:
    for placed in objects:
        pose = to_world(parent, placed.pose) if parent else placed.pose
        yield placed, pose
        yield from _flattened(placed.children, pose)
