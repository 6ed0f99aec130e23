"""A model as plain arrays, in glTF's conventions: metres, Y up, anticlockwise fronts, and V running downward."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from glowtown.core.arrays import Bytes, Float3, Floats

Rgba = tuple[float, float, float, float]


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
    clamp: bool = False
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


@dataclass(frozen=True, eq=False)
class Skin:
    joints: tuple[int, ...]
    """Nodes."""
    inverse_bind: Floats
    """(joints, 4, 4), for column vectors."""


@dataclass(frozen=True, eq=False)
class Channel:
    node: int
    path: Literal["translation", "rotation", "scale"]
    times: Floats
    """(k,): rising seconds."""
    values: Floats
    """(k, 3 or 4). Curves are sampled on import."""
    step: bool = False


@dataclass(frozen=True, eq=False)
class Animation:
    name: str
    """Unique in its model, and not empty."""
    channels: tuple[Channel, ...]

    @property
    def seconds(self) -> float:
        return max((float(channel.times[-1]) for channel in self.channels), default=0.0)


@dataclass(frozen=True, eq=False)
class Model:
    parts: tuple[Part, ...]
    materials: tuple[Material, ...]
    nodes: tuple[Node, ...]
    images: tuple[Image, ...] = ()
    skins: tuple[Skin, ...] = ()
    animations: tuple[Animation, ...] = ()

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
        found: set[int] = set()
        for index, node in enumerate(self.nodes if names else ()):
            if node.name in names or node.parent in found:
                found.add(index)
        return frozenset(found)
