"""Starts a project folder."""

import io
from dataclasses import replace
from pathlib import Path

from glowtown.core.errors import GlowtownError
from glowtown.core.files import atomic_file
from glowtown.game.loading import load_from
from glowtown.game.sources import Request, open_source
from glowtown.level.chroma import restore_colour
from glowtown.level.image import decode_image
from glowtown.level.legend import Legend
from glowtown.level.project import GAME_FILE, GameSettings, write_game_settings, write_level_settings

_PALETTE = Path(__file__).parent.parent / "data" / "glowtown.gpl"
_SCRIPT = b"-- The game's rules belong here. This version of Glowtown packs and publishes scripts, but runs none.\n"


def create_project(folder: Path, painted_map: Request) -> list[str]:
    """Returns warnings about the map. Nothing is written unless it can be read."""
    if folder.exists() and (not folder.is_dir() or any(path.name[0] != "." for path in folder.iterdir())):
        raise GlowtownError(f"{folder}: this already exists, and is not an empty folder. Choose another name.")
    with open_source(painted_map) as source:
        if source.is_project:
            raise GlowtownError(f"{source.files.name}: this is a project, and --map takes a picture. Name its map.")
        loaded = load_from(source)
        loaded.models.manager.require(pieces := loaded.models.kit_assets())
        own = [asset for asset in pieces if asset.request.mount is source.legend_folder[0]]
        kit_files = {path: asset.request.mount.read(path) for asset in own for path in asset.files.paths}
        picture = _as_png(*source.read(source.level.map), loaded.simulation.city.level.legend, source.level.pixel_size)

    game = GameSettings(title=folder.resolve().name)
    level = replace(source.level, map="map.png", legend="legend.toml" if loaded.legend_file else "")
    files = {
        **kit_files,
        level.map: picture,
        game.level: write_level_settings(level),
        "scripts/main.lua": _SCRIPT,
        f"assets/{_PALETTE.name}": _PALETTE.read_bytes(),
        **({level.legend: loaded.legend_file} if loaded.legend_file else {}),
        GAME_FILE: write_game_settings(game),
    }
    for name, data in files.items():
        with atomic_file(folder / name) as file:
            file.write(data)
    return loaded.warnings


def _as_png(data: bytes, name: str, legend: Legend, pixel_size: int) -> bytes:
    """A PNG that gives the same city."""
    from PIL import Image

    if data.startswith(b"\x89PNG"):
        return data
    picture, file = decode_image(data, name), io.BytesIO()
    smeared = picture.halved_colour and pixel_size == 1
    Image.fromarray(restore_colour(picture.rgba, legend) if smeared else picture.rgba).save(file, "PNG")
    return file.getvalue()
