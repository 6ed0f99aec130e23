"""The interfaces of the modules that `Game` lets you replace, and the plain values that pass through them."""

from glowtown.ai.interface import Ai
from glowtown.archive.custom import Archive
from glowtown.net.interface import Connection, Listener, Transport
from glowtown.net.memory import MemoryTransport
from glowtown.physics.interface import Body, Link, Motion, Physics, Shape, Stepped, Stride, Touch
from glowtown.sound.backend import Clip, Mix, SoundBackend
from glowtown.ui.backend import UiBackend, UiBatch, UiImage, UiInput, UiOutput, Widget
from glowtown.world.crowd import Agents, Blows, Ground, Kind, Order, Situation

__all__ = [
    "Agents", "Ai", "Archive", "Blows", "Body", "Clip", "Connection", "Ground", "Kind", "Link", "Listener",
    "MemoryTransport", "Mix", "Motion", "Order", "Physics", "Shape", "Situation", "SoundBackend", "Stepped", "Stride",
    "Touch", "Transport", "UiBackend", "UiBatch", "UiImage", "UiInput", "UiOutput", "Widget",
]  # fmt: skip
