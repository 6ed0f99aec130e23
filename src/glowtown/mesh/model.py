"""A model as plain arrays, in glTF's conventions: metres, Y up, anticlockwise fronts, and V running downward."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from glowtown.core.arrays import Bytes, Float3, Floats, Ints

Rgba = tuple[float, float, float, float]
ChannelPath = Literal["translation", "rotation", "scale", "weights"]
Wrap = Literal["repeat", "clamp", "mirror"]
Wraps = tuple[Wrap, Wrap]
"""Across a texture, and down it."""
REPEAT: Wraps = "repeat", "repeat"
CLAMP: Wraps = "clamp", "clamp"
VERTEX_COLUMNS = (
    "positions", "normals", "uvs", "colours", "joints", "weights", "map_uvs", "morph_positions", "morph_normals",
)  # fmt: skip
"""The fields of a part that have a row for each vertex."""
MOST_MORPHS = 256
_SAMPLES_PER_SECOND = 60
_MOST_SAMPLES = 1800


@dataclass(frozen=True, eq=False)
class Image:
    name: str
    rgba: Bytes
    """(height, width, 4), top row first."""
    stand_in: bool = False
    """Whether it takes the place of one that was missing."""


@dataclass(frozen=True)
class Material:
    name: str = ""
    colour: Rgba = (1.0, 1.0, 1.0, 1.0)
    """Linear. It multiplies the image and the vertex colours."""
    image: int | None = None
    wrap: Wraps = REPEAT
    nearest: bool = False
    """Whether its texels are shown as sharp squares."""
    alpha: Literal["opaque", "mask", "blend"] = "opaque"
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    metallic: float = 0.0
    roughness: float = 0.9
    emissive: Float3 = (0.0, 0.0, 0.0)
    emissive_image: int | None = None
    normal_image: int | None = None
    surface_image: int | None = None
    """Its red is how open the surface is to the sky. Its green multiplies the roughness, and its blue the metalness."""
    map_wraps: tuple[Wraps, Wraps, Wraps] | None = None
    """Those of the emissive, normal and surface images, if they differ from the main image's."""
    unlit: bool = False

    @cached_property
    def mirrors(self) -> int:
        """A bit for each axis of each of its `maps` that is mirrored."""
        wraps = (wrap for _, both in self.maps for wrap in both)
        return sum(1 << bit for bit, wrap in enumerate(wraps) if wrap == "mirror")

    @property
    def maps(self) -> list[tuple[int | None, Wraps]]:
        """Its main, emissive, normal and surface images, each with how it wraps."""
        images = self.image, self.emissive_image, self.normal_image, self.surface_image
        return list(zip(images, (self.wrap, *(self.map_wraps or [self.wrap] * 3)), strict=True))


@dataclass(frozen=True, eq=False)
class Part:
    """Triangles of one material. The floats are float32. Once repaired, a part has triangles and unit normals."""

    positions: Floats
    """(n, 3)"""
    triangles: NDArray[np.uint32]
    """(m, 3)"""
    material: int
    normals: Floats | None = None
    uvs: Floats | None = None
    colours: Bytes | None = None
    """(n, 4), sRGB."""
    joints: NDArray[np.uint16] | None = None
    """(n, 4): indices into the joints of its node's skin."""
    weights: Floats | None = None
    """(n, 4), summing to 1."""
    map_uvs: Floats | None = None
    """(n, 6): those of the emissive, normal and surface images, if they differ from `uvs`."""
    morph_positions: Floats | None = None
    """(n, morphs, 3): what each of its node's morph targets adds at a weight of 1."""
    morph_normals: Floats | None = None

    def with_vertices(self, rows: Ints, triangles: Ints) -> "Part":
        """A part made of those rows of the vertices. `triangles` indexes `rows`."""
        columns: dict[str, Any] = {name: column.take(rows, axis=0) for name, column in self.columns().items()}
        return replace(self, triangles=triangles.astype(np.uint32, copy=False), **columns)

    def columns(self) -> dict[str, NDArray[Any]]:
        return {name: column for name in VERTEX_COLUMNS if (column := getattr(self, name)) is not None}


@dataclass(frozen=True)
class Node:
    name: str = ""
    parent: int = -1
    """Always an earlier node, or -1."""
    translation: Float3 = (0.0, 0.0, 0.0)
    rotation: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)
    scale: Float3 = (1.0, 1.0, 1.0)
    parts: tuple[int, ...] = ()
    """Several nodes may show the same part."""
    skin: int | None = None
    """With one, the joints place the parts that have weights, and the node's own transform doesn't."""
    morph_names: tuple[str, ...] = ()
    """Each of its parts has all of these morph targets, or none."""
    morph_weights: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class Skin:
    joints: tuple[int, ...]
    """Nodes."""
    inverse_bind: Floats
    """(joints, 4, 4), for column vectors."""


@dataclass(frozen=True, eq=False)
class Channel:
    node: int
    path: ChannelPath
    times: Floats
    """(k,): rising seconds."""
    values: Floats
    """(k, 3 or 4), or one weight for each of the node's morph targets. Curves are sampled on import."""
    step: bool = False


@dataclass(frozen=True, eq=False)
class Animation:
    name: str
    """Unique in its model, and not empty."""
    channels: tuple[Channel, ...]

    @cached_property
    def seconds(self) -> float:
        return max((float(channel.times[-1]) for channel in self.channels), default=0.0)

    def sample_times(self) -> Floats:
        """Evenly spaced, and close enough that straight lines between them pass for its curves."""
        return np.linspace(0, self.seconds, min(round(self.seconds * _SAMPLES_PER_SECOND), _MOST_SAMPLES) + 2)


@dataclass(frozen=True, eq=False)
class Model:
    """One that holds only animations, for other models to play, has no parts."""

    parts: tuple[Part, ...]
    materials: tuple[Material, ...]
    nodes: tuple[Node, ...]
    images: tuple[Image, ...] = ()
    skins: tuple[Skin, ...] = ()
    animations: tuple[Animation, ...] = ()
    is_jointed: bool = False
    """Whether animations from elsewhere move its nodes."""

    @property
    def deforms(self) -> bool:
        """Whether its nodes must be kept, since bones, animations or morph targets move its vertices."""
        return bool(self.animations or self.skins or self.morph_names or self.is_jointed)

    @cached_property
    def morph_names(self) -> list[str]:
        return list(dict.fromkeys(name for node in self.nodes for name in node.morph_names))

    @cached_property
    def animation_names(self) -> list[str]:
        return [animation.name for animation in self.animations]

    @cached_property
    def node_names(self) -> dict[str, int]:
        """The first node that has each name."""
        first: dict[str, int] = {}
        for index, node in enumerate(self.nodes):
            if node.name:
                first.setdefault(node.name, index)
        return first

    def nodes_under(self, names: Collection[str]) -> frozenset[int]:
        """Those that have one of these names, and all below them."""
        named = [index for index, node in enumerate(self.nodes) if node.name in names] if names else ()
        return self.nodes_below(named)

    def nodes_below(self, tops: Collection[int]) -> frozenset[int]:
        """With those themselves."""
        found = set(tops)
        for index, node in enumerate(self.nodes if found else ()):
            if node.parent in found:
                found.add(index)
        return frozenset(found)
