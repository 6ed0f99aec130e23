"""Opens the models that `publish` converted, so that the browser needs no importer."""

import hashlib
import json

from glowtown.archive import Mount
from glowtown.archive.arrival import is_on_its_way
from glowtown.assets.converted import read_converted
from glowtown.assets.import_options import Imported
from glowtown.assets.requests import ModelRequest, Read
from glowtown.core.errors import GlowtownError
from glowtown.core.jobs import Job

MODEL_LIST = ".models/list.json"
"""The keys of the models in a site. Their files arrive after it."""


def published_path(key: str) -> str:
    return f".models/{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:20]}"


class PublishedConverter:
    def __init__(self, game_files: Mount) -> None:
        self._files = game_files
        self._keys = set(json.loads(game_files.read_optional(MODEL_LIST) or "[]"))

    def can_start(self, request: ModelRequest) -> bool:
        return not is_on_its_way(self._files, published_path(request.key))

    def convert(self, request: ModelRequest, read_optional: Read) -> Job[Imported]:
        if request.key not in self._keys:
            raise GlowtownError(
                f"{request.path}: this model wasn't published. Put it in the project, and publish again."
            )
        return (yield from read_converted(self._files.read(published_path(request.key))))

    def close(self) -> None:
        """It holds nothing open."""
