"""Shakes the picture. Aiming goes by the steady view, so nothing of it reaches the game."""

import math
from dataclasses import replace

from glowtown.core.arrays import float3
from glowtown.render.camera.view import View

_SECONDS_TO_HALVE = 0.11
_FAINTEST = 0.005
_WIDEST = 0.07
"""As a share of the way from the picture's middle to its top."""


def faded(strength: float, seconds: float) -> float:
    left: float = strength * 0.5 ** (seconds / _SECONDS_TO_HALVE)
    return left if left > _FAINTEST else 0.0


def shaken(view: View, strength: float, now: float) -> View:
    """A view from above slides, since a fixed camera mustn't turn toward the faces that were left out."""
    if not strength:
        return view
    metres = strength * _WIDEST * view.lens.up * math.dist(view.eye, view.target)
    offset = (view.axes[0] * math.sin(now * 71) + view.axes[1] * math.cos(now * 53)) * metres
    eye = float3(offset + view.eye) if view.subject else view.eye
    return replace(view, eye=eye, target=float3(offset + view.target))
