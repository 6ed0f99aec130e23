"""Assembles a stand-alone game."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from glowtown.archive.disk_cache import DiskCache
from glowtown.assets.desktop_converter import SHIPPED_MODELS, DesktopConverter
from glowtown.core.claims import temporary_folder
from glowtown.core.errors import GlowtownError
from glowtown.core.jobs import drain
from glowtown.level.project import GAME_FILE, read_game_settings, write_game_settings
from glowtown.project.sources import Source
from glowtown.publish.archives import within, write_zip
from glowtown.publish.contents import Contents
from glowtown.publish.icons import game_icon, icon_png
from glowtown.publish.modules import modules_of
from glowtown.publish.pack import gather_pack
from glowtown.publish.runtime import Files
from glowtown.publish.shipment import Shipment
from glowtown.publish.site import load_models, publish_levels
from glowtown.publish.standalone.launchers import file_name, make_launcher
from glowtown.publish.standalone.libraries import library_files
from glowtown.publish.standalone.python_runtime import CERTIFICATES, python_files
from glowtown.publish.standalone.systems import SYSTEMS
from glowtown.runtime.runtime import Runtime, load_from

_ICON_FILE = ".icon.png"
_ICON_SIDE = 256
_NO_LIMIT = 1 << 50
_LICENCES = Path(__file__).parent.with_name("licences")
_NOTICES = """This game runs on Glowtown, Python and the libraries whose notices are here. Keep this folder with it.

Files that the game doesn't use are left out of them, and so are debugging symbols. The libraries are separate files in
the runtime folder, where you may replace them. These licences don't cover the game's own map, scripts and assets.
"""


def build_game(source: Source, system_name: str, output: Path, trust: bool, report: Callable[[str], None]) -> Contents:
    """The zip holds one folder, with the game's name."""
    system = SYSTEMS[system_name]
    if source.request.legend:
        raise GlowtownError("A stand-alone game can't take --legend. Put the legend in the project, and in its level.")
    shipment, contents, read = gather_pack(source, output, trust)
    game = {path: read(path) for path in contents.first + contents.others}
    runtime = load_from(shipment.game)
    icon = game_icon(source, runtime.simulation.city.level)
    models = _converted_models(runtime, shipment)

    settings = read_game_settings(game[GAME_FILE], GAME_FILE)[0]
    settings = replace(settings, title=source.game.title, icon=_ICON_FILE)
    seems_used = modules_of(source.game, game)
    left_out = {name: False for name in ("physics", "ui") if not seems_used.get(name)}
    settings = replace(settings, modules={**settings.modules, **left_out})
    game |= {GAME_FILE: write_game_settings(settings), _ICON_FILE: icon_png(icon, _ICON_SIDE)}

    modules = [name for name in ("physics", "sound", "ui", "net") if settings.wants(name)]
    packages = [*settings.python.packages, *shipment.game.game.python.packages]
    libraries, notices = library_files(system, modules, packages, report)
    launcher = make_launcher(system, settings, icon, report)
    python = python_files(system, report)
    files = {path: python.pop(path) for path in list(python) if path.startswith("licences/")} | launcher.files
    files |= within("licences/", notices | _own_notices())
    files |= within(f"{launcher.home}game/", game)
    python |= within(system.site_packages, libraries | within(f"glowtown/assets/{SHIPPED_MODELS}/", models))
    python["game.json"] = _launch_settings(source)
    files |= within(f"{launcher.home}runtime/", python)

    top = f"{file_name(settings.title)}/"
    programs = top + launcher.program, f"{top}{launcher.home}runtime/{system.python}"
    write_zip(output, within(top, files).items(), programs)
    return contents


def _own_notices() -> Files:
    inside_imgui = _LICENCES.with_name("ui_licences.txt").read_bytes()
    lua = _LICENCES.with_name("lua_licence.txt").read_bytes()
    own = {"README.txt": _NOTICES.encode(), "glowtown.txt": (_LICENCES / "glowtown.txt").read_bytes()}
    return own | {"inside-imgui-bundle.txt": inside_imgui, "lua.txt": lua}


def _launch_settings(source: Source) -> bytes:
    """What the launcher needs before it can read the game."""
    given = {"--seed": source.request.seed, "--pixel-size": source.request.pixel_size}
    options = [f"{option}={value}" for option, value in given.items() if value is not None]
    title = source.game.title
    settings = {"title": title, "name": file_name(title), "options": options, "certificates": CERTIFICATES}
    return json.dumps(settings).encode()


def _converted_models(runtime: Runtime, shipment: Shipment) -> Files:
    """As entries of the importer's cache, so that no player waits for an import, or needs its libraries."""
    paths = shipment.game_contents.others
    needed, others = load_models(runtime, paths, publish_levels(runtime, paths, "load_level").kits)
    with temporary_folder() as folder:
        converter = DesktopConverter(copies=DiskCache(folder / "models", _NO_LIMIT))
        try:
            for request in {asset.request for asset in needed + others if asset.imported}:
                drain(converter.convert(request, request.mount.read_optional))
        finally:
            converter.close()
        return {path.name: path.read_bytes() for path in sorted(folder.glob("models/*"))}
