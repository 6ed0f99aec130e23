"""Opens the models that `publish` converted, so that the browser needs no importer."""

import hashlib
import json

import numpy as np

from glowtown.archive import Mount
from glowtown.archive.mount import is_on_its_way
from glowtown.assets.converted import read_converted
from glowtown.assets.requests import Imported, ModelRequest, Read
from glowtown.core.arrays import Floats
from glowtown.core.errors import GlowtownError
from glowtown.core.jobs import Job

MODEL_LIST = ".models/list.json"
"""The box round each model in a site, by its key. Their files arrive after it."""


def published_path(key: str) -> str:
    return f".models/{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:20]}"


class PublishedConverter:
    def __init__(self, game_files: Mount) -> None:
        self._files = game_files
        self._bounds: dict[str, list[list[float]]] = json.loads(game_files.read_optional(MODEL_LIST) or "{}")

    def can_start(self, request: ModelRequest) -> bool:
        return not is_on_its_way(self._files, published_path(request.key))

    def bounds_of(self, request: ModelRequest) -> Floats | None:
        return np.array(self._bounds[request.key]) if request.key in self._bounds else None

    def convert(self, request: ModelRequest, read_optional: Read) -> Job[Imported]:
        if request.key not in self._bounds:
            raise GlowtownError(
                f"{request.path}: this model wasn't published. Put it in the project, and publish again."
            )
        return (yield from read_converted(self._files.read(published_path(request.key))))

    def close(self) -> None:
        """It holds nothing open."""
