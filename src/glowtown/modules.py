"""The interfaces of the modules that `Game` lets you replace, and the plain values that pass through them."""

from glowtown.ai.interface import Ai
from glowtown.archive.custom import Archive
from glowtown.physics.interface import Body, Link, Motion, Physics, Shape, Stepped, Stride, Touch
from glowtown.sound.backend import Clip, Mix, SoundBackend
from glowtown.ui.backend import UiBackend, UiBatch, UiImage, UiInput, UiOutput, Widget

__all__ = [
    "Ai", "Archive", "Body", "Clip", "Link", "Mix", "Motion", "Physics", "Shape", "SoundBackend", "Stepped", "Stride",
    "Touch", "UiBackend", "UiBatch", "UiImage", "UiInput", "UiOutput", "Widget",
]  # fmt: skip
