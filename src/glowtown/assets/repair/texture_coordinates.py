"""Moves V that is all negative by whole tiles: a repeating texture looks the same, and a clamped one is mended."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from glowtown.assets.repair.parts import Outcome, counted, with_parts
from glowtown.mesh.model import Model

# Exporters round, so the edge of a tile may lie this far to either side.
_SLACK = 1e-4


def shift_negative_v(model: Model, *, flipped: bool) -> Outcome:
    """A material is judged as a whole: one part of a tiled surface may well lie below zero."""
    parts = [
        part
        if part.uvs is None or np.isfinite(part.uvs).all()
        else replace(part, uvs=np.nan_to_num(part.uvs, True, 0, 0, 0))
        for part in model.parts
    ]
    limits: defaultdict[int, list[float]] = defaultdict(list)
    for part in parts:
        if part.uvs is not None:
            limits[part.material] += float(part.uvs[:, 1].min()), float(part.uvs[:, 1].max())
    tiles = {material: _tiles_to_shift(values, flipped) for material, values in limits.items()}
    shifted = 0
    for index, part in enumerate(parts):
        if part.uvs is not None and tiles[part.material]:
            parts[index] = replace(part, uvs=part.uvs + np.array([0, tiles[part.material]], np.float32))
            shifted += 1
    sentence = f"Shifted the negative V texture coordinates of {counted(shifted, 'sub-mesh', 'sub-meshes')} into range."
    return with_parts(model, parts), sentence if shifted else None


def _tiles_to_shift(values: list[float], flipped: bool) -> int:
    written = [1 - value for value in values] if flipped else values
    if max(written) > _SLACK or min(written) >= -_SLACK:
        return 0
    tiles = -math.floor(min(written) + _SLACK)
    return -tiles if flipped else tiles
