"""Starts a project folder."""

import io
import json
import re
from dataclasses import replace
from pathlib import Path

from glowtown.city.generate import GENERATOR_VERSION
from glowtown.city.surface import find_start
from glowtown.core.arrays import Bytes
from glowtown.core.errors import GlowtownError
from glowtown.core.files import write_together
from glowtown.drivers.described import stubs_text
from glowtown.level import project
from glowtown.level.legend import FIRST_BUILDING, Legend
from glowtown.level.map_file import map_pixels
from glowtown.level.objects import PlacedObject
from glowtown.level.project import GAME_FILE, GameSettings, LevelSettings
from glowtown.osm.place import CREDIT, Place
from glowtown.project.identity import new_id
from glowtown.project.sources import Request, Source, open_source
from glowtown.runtime.runtime import load_from

_DATA = Path(__file__).parent.parent / "data"
_TEMPLATES, _TOWN, _PALETTE = _DATA / "templates", _DATA / "harbour.png", _DATA / "glowtown.gpl"
FLOOR = "floor"
"""The name of the object that stands in for the ground in a template with no city."""
_STUBS = ".lua/glowtown.lua"
_EDITOR_SETTINGS = {
    "runtime.version": "Lua 5.4",
    "runtime.builtin": {"debug": "disable", "io": "disable", "os": "disable"},
    "workspace.library": [".lua"],
    "diagnostics.disable": ["lowercase-global"],
}


class FolderInUseError(GlowtownError):
    """A new project would be mixed with other files."""


def create_project(
    folder: Path, template: str, painted_map: Request, editor: type, python: bool = False, place: Place | None = None
) -> list[str]:
    """Returns warnings about the map. With none, the template's is used. Nothing is written unless it can be read.

    `editor` is the class of that global, for the stubs. A `place` stands in for the request's source.
    """
    start = _TEMPLATES / template
    files = _template_files(start, python)
    name = folder.resolve().name
    game = project.read_game_settings(files.pop(GAME_FILE, b""), GAME_FILE)[0]
    game = replace(game, title=game.title or name, id=new_id(name), save_name="")
    design = project.read_level_settings(files.pop(game.level, b"{}"), game.level, GENERATOR_VERSION)[0]
    if painted_map.source or place:
        _check_takes_a_map(template, design)
    if design.map in files and (painted_map.source or place):  # its objects and pins belong to its own map
        design = LevelSettings(GENERATOR_VERSION)
    elif design.map and not painted_map.source and not place:
        painted_map = replace(painted_map, source=str(start / design.map if design.map in files else _TOWN))
    if place:
        game = replace(game, credit=CREDIT)
        design = replace(design, north=place.north, pins=place.pins)
        painted_map = replace(painted_map, source=None)
    with open_source(painted_map) as source:
        if source.is_project or source.game.script:
            raise GlowtownError(f"{source.files.name}: this is a project, and --map takes a picture. Name its map.")
        files |= _level_files(source, design, place)
    files[_STUBS] = stubs_text(editor=editor).encode()
    if not _holds_only(folder, "", files):
        raise _in_use(folder)
    if not (folder / ".luarc.json").exists():
        files[".luarc.json"] = f"{json.dumps(_EDITOR_SETTINGS, indent=2)}\n".encode()
    files[GAME_FILE] = project.write_game_settings(game)  # last, so that a folder is a project only once it is whole
    write_together({folder / name: data for name, data in files.items()})
    return [*(place.warnings if place else ()), *source.warnings]


def check_new_project(folder: Path, template: str, python: bool) -> None:
    """Raises what can be known before a map is read, which for a large extract takes minutes."""
    _template_files(_TEMPLATES / template, python)
    if folder.is_file() or (folder / GAME_FILE).exists():
        raise _in_use(folder)


def parse_centre(text: str) -> tuple[float, float]:
    """A latitude and a longitude as map sites write them, in their addresses too."""
    number = r"([-+]?\d+(?:\.\d+)?)\s*\u00b0?\s*"
    found = re.fullmatch(rf"\s*{number}([NS]?)\s*[,;/ ]\s*{number}([EW]?)\s*", text.upper().replace("\u2212", "-"))
    if not found:
        raise ValueError(f'"{text}" is not a latitude and a longitude. Write them in degrees, like 60.1699,24.9384.')
    return float(found[1]) * (-1 if found[2] == "S" else 1), float(found[3]) * (-1 if found[4] == "W" else 1)


def _in_use(folder: Path) -> FolderInUseError:
    return FolderInUseError(f"{folder}: this already exists, and is not an empty folder. Choose another name.")


def _check_takes_a_map(template: str, design: LevelSettings) -> None:
    """A town can take the place of a plain floor, but not of a course that the template has built."""
    if not design.map and design.objects and not any(each.name == FLOOR for each in design.objects):
        raise GlowtownError(
            f"The {template} template has no city, so it takes no map. Leave it out, or choose another."
        )


def _template_files(template: Path, python: bool) -> dict[str, bytes]:
    """A template may have a script in both languages. Installing it may have compiled the Python."""
    paths = {path for path in template.rglob("*") if path.is_file() and path.suffix != ".pyc"}
    if python and not any(path.suffix == ".py" for path in paths):
        raise GlowtownError(f"The {template.name} template is only in Lua. Leave out --python, or choose another.")
    wanted, unwanted = (".py", ".lua") if python else (".lua", ".py")
    paths -= {path.with_suffix(unwanted) for path in paths if path.suffix == wanted}
    return {path.relative_to(template).as_posix(): path.read_bytes() for path in sorted(paths)}


def _holds_only(folder: Path, prefix: str, files: dict[str, bytes]) -> bool:
    """Whether all that shows in it is among `files`, byte for byte, as after a run that was cut short."""
    try:
        for path in folder.iterdir() if folder.exists() else ():
            name = prefix + path.name
            if path.name.startswith("."):
                continue
            if name in files:
                is_ours = path.read_bytes() == files[name]
            else:
                is_ours = any(each.startswith(f"{name}/") for each in files) and _holds_only(path, f"{name}/", files)
            if not is_ours:
                return False
    except OSError:
        return False
    return True


def _level_files(source: Source, design: LevelSettings, place: Place | None) -> dict[str, bytes]:
    loaded = load_from(source)
    opened = loaded.opened
    loaded.models.manager.require(pieces := loaded.models.kit_assets())
    own = [asset for asset in pieces if asset.request.mount is opened.legend_folder[0]]
    files = {path: asset.request.mount.read(path) for asset in own for path in asset.files.paths}
    # The template gives all but how the map is read.
    given = source.level
    legend = "legend.toml" if opened.legend_file else ""
    name = "map.png" if place or given.map else ""
    level = replace(design, map=name, legend=legend, pixel_size=given.pixel_size, seed=given.seed)
    if level.map:
        colours = opened.level.legend
        files[name] = place.png(colours) if place else _as_png(*source.read(given.map), colours, level.pixel_size)
        files[f"assets/{_PALETTE.name}"] = _PALETTE.read_bytes()
    if level.map and not design.map:
        level = _moved_into_town(level, place.paint if place else opened.level.paint)
    if opened.legend_file:
        files[level.legend] = opened.legend_file
    return files | {GameSettings().level: project.write_level_settings(level)}


def _moved_into_town(level: LevelSettings, paint: Bytes) -> LevelSettings:
    """For a template that has no city of its own. The ground replaces its floor, and the rest goes to the start."""
    x, z = start_of(paint, level.cell_metres)
    return replace(level, objects=tuple(moved_by(each, x, z) for each in level.objects if each.name != FLOOR))


def start_of(paint: Bytes, cell_metres: float) -> tuple[float, float]:
    """Where a player starts in a map: x and z, in metres."""
    x, y = find_start(paint, paint >= FIRST_BUILDING)
    return (x + 0.5) * cell_metres, (y + 0.5) * cell_metres


def moved_by(placed: PlacedObject, x: float, z: float) -> PlacedObject:
    position = placed.position[0] + x, placed.position[1], placed.position[2] + z
    return replace(placed, position=position, given=tuple(dict.fromkeys((*placed.given, "position"))))


def template_objects(template: str) -> tuple[PlacedObject, ...]:
    file = _TEMPLATES / template / GameSettings.level
    return project.read_level_settings(file.read_bytes(), str(file), GENERATOR_VERSION)[0].objects


def _as_png(data: bytes, name: str, legend: Legend, pixel_size: int) -> bytes:
    """A PNG that gives the same city."""
    from PIL import Image

    if data.startswith(b"\x89PNG"):
        return data
    Image.fromarray(map_pixels(data, name, legend, pixel_size)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()
