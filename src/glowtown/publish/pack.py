"""A project as one zip. The same files always give the same bytes."""

import zipfile
from pathlib import Path

from glowtown.core.errors import GlowtownError
from glowtown.core.files import atomic_file, is_one_of
from glowtown.level.project import GAME_FILE, write_game_settings
from glowtown.project.identity import identified
from glowtown.project.sources import Source
from glowtown.publish.contents import Contents, check_scripts, select_contents
from glowtown.runtime.runtime import load_from


def pack_project(source: Source, output: Path) -> Contents:
    """A project that doesn't load is refused."""
    if output.suffix.lower() != ".zip":
        raise GlowtownError(f"{output}: a pack is a zip. Give it a name that ends in .zip.")
    if not source.is_project:
        name = source.files.describe(source.level.map)
        raise GlowtownError(f"{name}: this is not a project. Make one with: glowtown new FOLDER --map MAP")
    game = load_from(source)
    if is_one_of(output, source.inputs):
        raise GlowtownError(f"{output}: the game is read from this file. Pack to another name.")
    contents = select_contents(source, output)
    names = contents.first + contents.others
    check_scripts(game, names)
    with atomic_file(output) as file, zipfile.ZipFile(file, "w") as pack:
        pack.comment = b"Packed by Glowtown"
        for name in names:
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3
            entry.external_attr = 0o100644 << 16
            # With an `id`, players keep their saves whatever the next pack is called.
            lacks_id = name == GAME_FILE and not source.game.id
            data = write_game_settings(identified(source)) if lacks_id else source.files.read(name)
            pack.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return contents
