"""What an import is asked for, what it gives, and the interface of whatever answers."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from glowtown.archive import Mount
from glowtown.core.arrays import Float3, Floats
from glowtown.core.jobs import Job
from glowtown.level.objects import ModelSettings
from glowtown.mesh.model import Model

MODEL_SUFFIXES = (".obj", ".gltf", ".glb", ".x", ".fbx", ".dae", ".3ds", ".stl", ".ply")
Read = Callable[[str], bytes | None]
_CLIP_PATH = re.compile(rf"(.+?(?:{'|'.join(map(re.escape, MODEL_SUFFIXES))})(?:\.gz)?)(?:#|$)", re.IGNORECASE)


def clip_path(animation: str) -> str:
    """The file that an animation's name begins with, or else empty text."""
    return found[1] if (found := _CLIP_PATH.match(animation)) else ""


@dataclass(frozen=True)
class ImportOptions(ModelSettings):
    view_rays: tuple[Float3, ...] = ()
    """If there are any, faces that a camera with these corner rays can never see are left out."""


@dataclass(frozen=True, eq=False)
class Imported:
    model: Model
    repairs: tuple[str, ...] = ()
    """A sentence for each kind of repair that changed something."""
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class ModelRequest:
    """Requests with the same key and options are equal, and share one load."""

    key: str
    """The same in every host."""
    options: ImportOptions
    mount: Mount = field(compare=False)
    path: str = field(compare=False)


class Converter(Protocol):
    def can_start(self, request: ModelRequest) -> bool:
        """False while its file is still on its way. Converting it then blocks until the file has come."""

    def bounds_of(self, request: ModelRequest) -> Floats | None:
        """The box round the model, if that is known without converting it."""

    def convert(self, request: ModelRequest, read_optional: Read) -> Job[Imported]:
        """Reads through `read_optional`, so that the caller learns which files the model depends on."""

    def close(self) -> None: ...
