"""Converts a game's models, so that the browser needs no importer."""

import json
from dataclasses import dataclass

from glowtown.archive.paths import caseless
from glowtown.assets.converted import write_converted
from glowtown.assets.manager import Asset
from glowtown.assets.published_converter import MODEL_LIST, published_path
from glowtown.assets.requests import MODEL_SUFFIXES
from glowtown.mesh.pose import bounds_of
from glowtown.runtime.runtime import Runtime


@dataclass(frozen=True)
class PublishedModels:
    listing: dict[str, bytes]
    files: dict[str, bytes]
    """Those that the level shows come first."""
    sources: set[str]
    """The project's files that they were made from, by their caseless paths, which the site then has no use for."""


def publish_models(loaded: Runtime, files: list[str], kits: list[Asset]) -> PublishedModels:
    """A model that the level needs must load. Any other among `files` is left out, with a warning, if it doesn't."""
    models = loaded.models
    models.manager.require(needed := models.on_show(loaded.simulation.world) + kits)
    names = [name for name in files if name.lower().removesuffix(".gz").endswith(MODEL_SUFFIXES)]
    others = [models.manager.load(models.in_game(name)) for name in names]
    models.manager.wait(others)
    imported = {asset.request.key: asset.imported for asset in needed + others if asset.imported}
    return PublishedModels(
        {MODEL_LIST: json.dumps({key: bounds_of(each.model).tolist() for key, each in imported.items()}).encode()},
        {published_path(key): b"".join(write_converted(each)) for key, each in imported.items()},
        {caseless(path) for asset in others for path in asset.files.paths},
    )
