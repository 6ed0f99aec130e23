"""A project as one zip. The same files always give the same bytes."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from glowtown.core.errors import GlowtownError
from glowtown.core.files import is_one_of
from glowtown.level.project import GAME_FILE, write_game_settings, write_level_settings
from glowtown.level.python_settings import PythonSettings
from glowtown.project.identity import identified
from glowtown.project.packages import listed_packages
from glowtown.project.sources import Source
from glowtown.publish.archives import write_zip
from glowtown.publish.contents import Contents, check_scripts
from glowtown.publish.named_files import naming_missing_files
from glowtown.publish.shipment import Shipment, gather_shipment
from glowtown.runtime.runtime import load_from

_EMPTY_LEVEL = ".level/level.json"


def pack_project(source: Source, output: Path, trust: bool = False) -> Contents:
    """A project that doesn't load is refused. A lone program becomes a project."""
    if output.suffix.lower() != ".zip":
        raise GlowtownError(f"{output}: a pack is a zip. Give it a name that ends in .zip.")
    _, contents, read = gather_pack(source, output, trust)
    write_zip(output, ((name, read(name)) for name in contents.first + contents.others))
    return contents


def gather_pack(source: Source, output: Path, trust: bool) -> tuple[Shipment, Contents, Callable[[str], bytes]]:
    """What it was chosen from, its files, and how to read each one."""
    if not source.is_project and not source.program:
        name = source.files.describe(source.level.map or source.game.script)
        raise GlowtownError(f"{name}: this is not a project. Make one with: glowtown new FOLDER --map MAP")
    with naming_missing_files(source):
        game = load_from(source)
    if is_one_of(output, source.inputs):
        raise GlowtownError(f"{output}: the game is read from this file. Pack to another name.")
    shipment = gather_shipment(source, output, trust)
    _check_whole(shipment)
    contents = shipment.contents
    made = _made_files(source)
    contents = replace(contents, first=[*dict.fromkeys([*contents.first, *made])])
    contents = replace(contents, others=[name for name in contents.others if name not in made])
    names = contents.first + contents.others
    check_scripts(game, names)
    return shipment, contents, lambda name: made[name] if name in made else source.files.read(name)


def _made_files(source: Source) -> dict[str, bytes]:
    """With an `id`, players keep their saves whatever the next pack is called."""
    if source.is_project:
        return {} if source.game.id else {GAME_FILE: write_game_settings(identified(source))}
    settings = replace(identified(source), level=_EMPTY_LEVEL, python=PythonSettings(listed_packages(source.files)))
    return {GAME_FILE: write_game_settings(settings), _EMPTY_LEVEL: write_level_settings(source.level)}


def _check_whole(shipment: Shipment) -> None:
    game = shipment.game
    name = shipment.source.files.describe(shipment.source.main_path() or "")
    if shipment.is_game_elsewhere and game.folder:
        raise GlowtownError(f"{name}: it loads {game.files.name}, which a pack can't reach. Move that into its folder.")
    if game.is_project and not shipment.game_folder and not shipment.source.is_project:
        raise GlowtownError(
            f"{name}: it loads the project beside it. Make it the script in {GAME_FILE}, and pack that."
        )
