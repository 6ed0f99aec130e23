"""What a site needs for a game's own Python: its program, its packages, and a check of its imports."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from glowtown.archive.paths import tidy_path
from glowtown.level.project import CLIENT_SCRIPTS
from glowtown.project.packages import listed_packages
from glowtown.project.published_program import PROGRAM_FILE, SITE_FOLDER, PublishedProgram
from glowtown.publish.imports import ImportCheck
from glowtown.publish.runtime import SITE_PACKAGES, Files
from glowtown.publish.shipment import Shipment
from glowtown.publish.wheels import fetch_wheels


@dataclass(frozen=True)
class PublishedPython:
    packages: Files
    """By their paths in the page's file system."""
    licences: Files
    needs_whole_library: bool
    """Whether it may import the standard modules that most sites go without."""


def publish_python(shipment: Shipment, runtime: Files, report: Callable[[str], None]) -> PublishedPython:
    """It raises if the game couldn't start for want of a module."""
    texts = shipment.python_texts()
    if not texts and not shipment.game.game.python.packages:
        return PublishedPython({}, {}, needs_whole_library=False)
    wheels = fetch_wheels([*listed_packages(shipment.source.files), *shipment.game.game.python.packages], report)
    files = {path: data for wheel in wheels.values() for path, data in wheel.files.items()}
    program = tidy_path(shipment.source.program.path) if shipment.source.program else None
    scripts = [shipment.game_folder + tidy_path(path) for path in (shipment.game.main_path(), *CLIENT_SCRIPTS) if path]
    check = ImportCheck(texts, [*json.loads(runtime["files.json"]), *files], program, shipment.game_folder)
    check.run([*scripts, program or ""], shipment.source.warn)
    return PublishedPython(
        {SITE_PACKAGES + path: data for path, data in files.items()},
        {f"licences/packages/{name}.txt": wheel.notice for name, wheel in wheels.items()},
        bool(wheels) or check.wants_rare_modules,
    )


def program_files(shipment: Shipment) -> Files:
    """What the page needs beyond the game's own folder, by their paths in the site's."""
    source = shipment.source
    game = shipment.game
    if not source.program:
        return {}
    lone_file = "" if game.program or game.is_project else game.game.script or game.own_first_level.map
    folder = f"{SITE_FOLDER}/{shipment.game_folder}".removesuffix("/")
    program = PublishedProgram(tidy_path(source.program.path), folder, lone_file, source.request.seed)
    return {PROGRAM_FILE: program.to_bytes()} | {path: source.files.read(path) for path in shipment.beside_the_game}
