"""Starts a project folder."""

import io
import json
from dataclasses import replace
from pathlib import Path

from glowtown.city.generate import GENERATOR_VERSION
from glowtown.core.errors import GlowtownError
from glowtown.core.files import atomic_file
from glowtown.game.described import stubs_text
from glowtown.game.runtime import load_from
from glowtown.game.sources import Request, Source, open_source
from glowtown.level.chroma import restore_colour
from glowtown.level.image import decode_image
from glowtown.level.legend import Legend
from glowtown.level.objects import PlacedObject
from glowtown.level.project import (
    GAME_FILE,
    GameSettings,
    read_level_settings,
    write_game_settings,
    write_level_settings,
)

_DATA = Path(__file__).parent.parent / "data"
_PALETTE = _DATA / "glowtown.gpl"
_STUBS = ".lua/glowtown.lua"
_EDITOR_SETTINGS = {
    "runtime.version": "Lua 5.4",
    "workspace.library": [".lua"],
    "diagnostics.disable": ["lowercase-global"],
}


def create_project(folder: Path, template: str, painted_map: Request) -> list[str]:
    """Returns warnings about the map, if there is one. Nothing is written unless it can be read."""
    if folder.exists() and (not folder.is_dir() or any(path.name[0] != "." for path in folder.iterdir())):
        raise GlowtownError(f"{folder}: this already exists, and is not an empty folder. Choose another name.")
    with open_source(painted_map) as source:
        if source.is_project or source.game.script:
            raise GlowtownError(f"{source.files.name}: this is a project, and --map takes a picture. Name its map.")
        game, start = GameSettings(title=folder.resolve().name), _DATA / "templates" / template
        files = {path.relative_to(start).as_posix(): path.read_bytes() for path in start.rglob("*") if path.is_file()}
        # Of a template's level, only the objects are used, so that it can stand on any map.
        objects = read_level_settings(files.pop(game.level, b"{}"), game.level, GENERATOR_VERSION)[0].objects
        files = _level_files(source, objects) | files
    files[_STUBS] = stubs_text().encode()
    if not (folder / ".luarc.json").exists():
        files[".luarc.json"] = f"{json.dumps(_EDITOR_SETTINGS, indent=2)}\n".encode()
    for name, data in (files | {GAME_FILE: write_game_settings(game)}).items():
        with atomic_file(folder / name) as file:
            file.write(data)
    return source.warnings


def _level_files(source: Source, objects: tuple[PlacedObject, ...]) -> dict[str, bytes]:
    loaded = load_from(source)
    opened = loaded.opened
    loaded.models.manager.require(pieces := loaded.models.kit_assets())
    own = [asset for asset in pieces if asset.request.mount is opened.legend_folder[0]]
    files = {path: asset.request.mount.read(path) for asset in own for path in asset.files.paths}
    level = replace(
        source.level, map=source.level.map and "map.png", legend="legend.toml" if opened.legend_file else ""
    )
    if level.map:
        files[level.map] = _as_png(*source.read(source.level.map), opened.level.legend, level.pixel_size)
        files[f"assets/{_PALETTE.name}"] = _PALETTE.read_bytes()
    if opened.legend_file:
        files[level.legend] = opened.legend_file
    return files | {GameSettings().level: write_level_settings(replace(level, objects=level.objects + objects))}


def _as_png(data: bytes, name: str, legend: Legend, pixel_size: int) -> bytes:
    """A PNG that gives the same city."""
    from PIL import Image

    if data.startswith(b"\x89PNG"):
        return data
    picture, file = decode_image(data, name), io.BytesIO()
    smeared = picture.halved_colour and pixel_size == 1
    Image.fromarray(restore_colour(picture.rgba, legend) if smeared else picture.rgba).save(file, "PNG")
    return file.getvalue()
