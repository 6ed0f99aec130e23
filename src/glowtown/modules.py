"""The interfaces of the modules that `Game` lets you replace, and the plain values that pass through them."""

from glowtown.ai.interface import Agents, Ai
from glowtown.archive.custom import Archive
from glowtown.net.interface import Connection, Listener, Transport
from glowtown.net.memory import MemoryTransport
from glowtown.physics.interface import (
    Body,
    Contact,
    Joint,
    Motion,
    Physics,
    PhysicsExtras,
    Shape,
    Stepped,
    Stride,
    SweepHit,
)
from glowtown.sound.backend import Clip, Mix, SoundBackend
from glowtown.ui.backend import MapMark, MapView, UiBackend, UiBatch, UiImage, UiInput, UiOutput, Widget
from glowtown.world.crowd import Blows, Ground, Kind, Order, Situation

__all__ = [
    "Agents", "Ai", "Archive", "Blows", "Body", "Clip", "Connection", "Contact", "Ground", "Joint", "Kind", "Listener",
    "MapMark", "MapView", "MemoryTransport", "Mix", "Motion", "Order", "Physics", "PhysicsExtras", "Shape",
    "Situation", "SoundBackend", "Stepped", "Stride", "SweepHit", "Transport", "UiBackend", "UiBatch", "UiImage",
    "UiInput", "UiOutput", "Widget",
]  # fmt: skip
