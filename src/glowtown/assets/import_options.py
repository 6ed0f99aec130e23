"""What an import is asked for, and what it gives."""

from dataclasses import dataclass

from glowtown.core.arrays import Vec3
from glowtown.core.fields import setting
from glowtown.mesh.model import Model

MODEL_SUFFIXES = (".obj", ".gltf", ".glb", ".x", ".fbx", ".dae", ".3ds", ".stl", ".ply")


@dataclass(frozen=True)
class ImportOptions:
    scale: float = setting(1.0, "Multiplies its size, after any units that the file declares.", (1e-9, 1e9))
    up: str = setting("", 'The axis that points up in the file: "x", "y" or "z". By default, what it declares, or y.')
    repair: bool = setting(False, "Also make the repairs that need a guess.")
    view_rays: tuple[Vec3, ...] = ()
    """If there are any, faces that a camera with these corner rays can never see are left out."""


@dataclass(frozen=True, eq=False)
class Imported:
    model: Model
    repairs: tuple[str, ...] = ()
    """A sentence for each kind of repair that changed something."""
    warnings: tuple[str, ...] = ()
