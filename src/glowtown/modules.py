"""The interfaces of the modules that `Game` lets you replace, and the plain values that pass through them."""

from glowtown.ai.interface import Agents, Ai, AiExtras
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
from glowtown.world.layers import Layer, Link, Obstacles, Stairway

__all__ = [
    "Agents", "Ai", "AiExtras", "Archive", "Blows", "Body", "Clip", "Connection", "Contact", "Ground", "Joint", "Kind",
    "Layer", "Link", "Listener", "MapMark", "MapView", "MemoryTransport", "Mix", "Motion", "Obstacles", "Order",
    "Physics", "PhysicsExtras", "Shape", "Situation", "SoundBackend", "Stairway", "Stepped", "Stride",
    "SweepHit", "Transport", "UiBackend", "UiBatch", "UiImage", "UiInput", "UiOutput", "Widget",
]  # fmt: skip
