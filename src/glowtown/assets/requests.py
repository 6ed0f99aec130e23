"""A request for a model, and the interface of whatever answers it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from glowtown.archive import Mount
from glowtown.assets.import_options import Imported, ImportOptions
from glowtown.core.arrays import Floats
from glowtown.core.jobs import Job

Read = Callable[[str], bytes | None]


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
