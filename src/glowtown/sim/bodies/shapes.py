"""Chooses a body's shape from its settings, its entity's visual and its scale."""

import weakref
from collections.abc import Sequence
from functools import cached_property
from typing import cast

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.assets.requests import Imported
from glowtown.core.arrays import Float3, Floats, float3
from glowtown.level.components import BodySettings
from glowtown.mesh.pose import posed_parts
from glowtown.physics import shapes
from glowtown.physics.interface import Shape

_ROUND = {f"shape:{kind}": kind for kind in ("sphere", "capsule", "cylinder")}


class _Outline:
    """A model's triangles in its rest pose."""

    def __init__(self, imported: Imported) -> None:
        self.imported = imported
        parts = list(posed_parts(imported.model))
        starts = np.cumsum([0] + [len(part.positions) for part in parts])
        self.points = np.concatenate([np.empty((0, 3), np.float32), *(part.positions for part in parts)])
        shifted = (part.triangles.astype(np.int64) + start for part, start in zip(parts, starts, strict=False))
        self.triangles = np.concatenate([np.empty((0, 3), np.int64), *shifted])
        low, high = (self.points.min(axis=0), self.points.max(axis=0)) if len(self.points) else np.zeros((2, 3))
        self.size = float3(high - low)
        self.middle = float3((low + high) / 2)

    @cached_property
    def hull(self) -> Floats:
        return shapes.outermost(self.points)


class BodyShapes:
    def __init__(self) -> None:
        self._outlines = weakref.WeakKeyDictionary[Asset, _Outline]()

    def shape_of(self, settings: BodySettings, model: object, scale: Sequence[float]) -> Shape:
        """With no visual, or a model that failed to load, it is a metre across. One that is loading is waited for."""
        needs_model = settings.shape in ("convex", "mesh") or not all(settings.size)
        outline = self._outline_of(model) if needs_model else None
        natural: Float3 = outline.size if outline else (1.0, 1.0, 1.0)
        x, y, z = ((given or own) * k for given, own, k in zip(settings.size, natural, scale, strict=True))
        middle = outline.middle if outline else (0.0, 0.0, 0.0)
        i, j, k = ((own + moved) * k for own, moved, k in zip(middle, settings.offset, scale, strict=True))
        size = (x, y, z)
        centre = (i, j, k)
        kind = settings.shape
        if settings.kind == "character":
            # A capsule's round foot sticks on steps.
            return shapes.primitive("cylinder", size, centre)
        if outline and kind in ("convex", "mesh"):
            stretch = np.array(size) / np.maximum(natural, 1e-12)
            # A mesh is hollow, which gives a dynamic body no mass to speak of, and a trigger no inside.
            if kind == "mesh" and settings.kind in ("static", "kinematic"):
                triangles = outline.triangles[:, ::-1] if x * y * z < 0 else outline.triangles
                return shapes.mesh((outline.points - np.array(middle)) * stretch, triangles, centre)
            return shapes.convex((outline.hull - np.array(middle)) * stretch, centre)
        if kind in ("auto", "convex", "mesh"):
            kind = _ROUND.get(model.request.key, "box") if isinstance(model, Asset) else "box"
        return shapes.primitive(cast(shapes.Primitive, kind), size, centre)

    def is_empty(self, settings: BodySettings, model: object) -> bool:
        """Whether its shape is that of a model with no triangles, such as a chunk of voxels that is all air."""
        outline = self._outline_of(model) if settings.shape in ("convex", "mesh") or not any(settings.size) else None
        return outline is not None and not len(outline.triangles)

    def _outline_of(self, model: object) -> _Outline | None:
        if not isinstance(model, Asset) or not (imported := model.loaded()):
            return None
        if model not in self._outlines or self._outlines[model].imported is not imported:
            self._outlines[model] = _Outline(imported)
        return self._outlines[model]
