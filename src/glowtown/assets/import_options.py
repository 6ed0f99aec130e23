"""What an import is asked for, and what it gives."""

from dataclasses import dataclass

from glowtown.core.arrays import Vec3
from glowtown.level.objects import ModelSettings
from glowtown.mesh.model import Model

MODEL_SUFFIXES = (".obj", ".gltf", ".glb", ".x", ".fbx", ".dae", ".3ds", ".stl", ".ply")


@dataclass(frozen=True)
class ImportOptions(ModelSettings):
    view_rays: tuple[Vec3, ...] = ()
    """If there are any, faces that a camera with these corner rays can never see are left out."""


@dataclass(frozen=True, eq=False)
class Imported:
    model: Model
    repairs: tuple[str, ...] = ()
    """A sentence for each kind of repair that changed something."""
    warnings: tuple[str, ...] = ()
