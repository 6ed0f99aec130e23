"""Sets a model upright and at its size in metres, and notices one that was made at another scale."""

import math
from dataclasses import replace

import numpy as np

from glowtown.assets.formats.context import ReadContext
from glowtown.assets.import_options import ImportOptions
from glowtown.assets.repair.parts import Outcome
from glowtown.mesh.model import Model, Node
from glowtown.mesh.pose import bounds_of, flattened, matrices_of

_HALF = math.sqrt(0.5)
UPRIGHT = {
    "x": (0.0, 0.0, _HALF, _HALF),
    "y": (0.0, 0.0, 0.0, 1.0),
    "z": (-_HALF, 0.0, 0.0, _HALF),
    "-x": (0.0, 0.0, -_HALF, _HALF),
    "-y": (1.0, 0.0, 0.0, 0.0),
    "-z": (_HALF, 0.0, 0.0, _HALF),
}
"""The rotation that brings each axis to +Y."""

# The longest side of a believable model, in metres. A tower or a landscape may be doubtful and yet be right.
_SMALLEST, _DOUBTFUL, _LARGEST = 0.01, 250.0, 1000.0
_FARTHEST = 1e30


def place(model: Model, metres_per_unit: float, up: str, options: ImportOptions, context: ReadContext) -> Outcome:
    """Units that the file declares are no fault, so only a further scale is reported."""
    bounds = bounds_of(model) * metres_per_unit
    longest, scale = float(np.ptp(bounds, axis=0).max()), options.scale
    if not np.abs(bounds).max() * scale < _FARTHEST:
        raise context.error("its transforms or its scale give positions that are not finite numbers. Export it again.")
    if longest == 0:
        raise context.error("it is scaled to nothing. Check its scale and export it again.")
    sentence = None
    if scale != 1:
        sentence = f"Scaled it by {scale:g}, as asked."
    elif options.repair and not _SMALLEST <= longest <= _LARGEST:
        scale = _likely_scale(longest)
        sentence = f"Scaled it by {scale:g}, because it was {longest:.4g} m across; give --scale if that is wrong."
    elif not _SMALLEST <= longest <= _DOUBTFUL:
        context.warn(
            f"it is {longest:.4g} m across. If it was made in other units, try --scale {_likely_scale(longest):g}."
        )
    return _moved(model, up, metres_per_unit * scale), sentence


def _likely_scale(longest: float) -> float:
    """Large models are in centimetres or millimetres. Tiny ones were converted from centimetres once too often."""
    if longest < _SMALLEST:
        return 100.0 ** math.ceil(math.log(_SMALLEST / longest, 100))
    return 0.01 if longest <= _LARGEST else 0.001 ** math.ceil(math.log(longest / _LARGEST, 1000))


def _moved(model: Model, up: str, scale: float) -> Model:
    if up == "y" and math.isclose(scale, 1):
        return model
    if not model.skins and not model.animations:
        matrix = np.rint(matrices_of(np.array([0, 0, 0, *UPRIGHT[up], 1, 1, 1])))
        matrix[:3, :3] *= scale
        return flattened(model, matrix)
    root = Node("root", rotation=UPRIGHT[up], scale=(scale, scale, scale))
    animations = (
        replace(animation, channels=tuple(replace(channel, node=channel.node + 1) for channel in animation.channels))
        for animation in model.animations
    )
    return replace(
        model,
        nodes=(root, *(replace(node, parent=node.parent + 1) for node in model.nodes)),
        skins=tuple(replace(skin, joints=tuple(joint + 1 for joint in skin.joints)) for skin in model.skins),
        animations=tuple(animations),
    )
