"""Assembles the files of a game's web site.

Everything that the page loads is named by its content, so no cache can mix two versions of a game.
"""

import contextlib
import hashlib
import html
import itertools
import json
import posixpath
import re
import string
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from glowtown.archive.paths import caseless
from glowtown.assets.converted import write_converted
from glowtown.assets.manager import Asset
from glowtown.assets.published_converter import MODEL_LIST, published_path
from glowtown.assets.requests import MODEL_SUFFIXES
from glowtown.core.errors import GlowtownError
from glowtown.core.text import decode_text
from glowtown.drivers.replay.header import PUBLISHED_BUILD, this_build
from glowtown.level.map_file import write_cells
from glowtown.level.project import GAME_FILE, SCRIPT_SUFFIXES, GameSettings, write_game_settings, write_level_settings
from glowtown.level.python_settings import PythonSettings
from glowtown.mesh.pose import bounds_of
from glowtown.project.content import PUBLISHED_HASH, content_hash
from glowtown.project.identity import identified
from glowtown.project.published_program import PROGRAM_FILE, SITE_FOLDER
from glowtown.project.sources import OpenedLevel, Source, level_name
from glowtown.publish.archives import make_bundle, sizes_in
from glowtown.publish.contents import Contents, check_scripts
from glowtown.publish.fonts import is_font, publish_fonts
from glowtown.publish.icons import game_icon, icon_png
from glowtown.publish.kinds import PICTURE_SUFFIXES, SHADER_SUFFIX, licensed_folder, suffix_of
from glowtown.publish.modules import modules_of, prepare_module, script_text
from glowtown.publish.named_files import naming_missing_files
from glowtown.publish.runtime import Files, prepare_runtime, squeezed
from glowtown.publish.shipment import Shipment, gather_shipment, own_shipment
from glowtown.publish.site_python import program_files, publish_python
from glowtown.publish.sounds import SoundConverter
from glowtown.runtime.runtime import Runtime, load_from

_WEB = Path(__file__).with_name("web")
_LICENCES = Path(__file__).with_name("licences")
_LATER_BUNDLE_BYTES = 4 << 20


def make_site(source: Source, output: Path, trust: bool, report: Callable[[str], None]) -> tuple[Files, Contents]:
    """Paths and contents, in an order that is safe to write over a live site; and which of the source's files went."""
    try:
        shipment = gather_shipment(source, output, trust)
    except GlowtownError as error:
        if isinstance(error.__cause__, ImportError):  # a program's first missing module may not be its only one
            publish_python(own_shipment(source, output), prepare_runtime(report), report)
        raise
    with naming_missing_files(shipment.game):
        return _assemble(shipment, report), shipment.contents


def _assemble(shipment: Shipment, report: Callable[[str], None]) -> Files:
    site: Files = {}

    def add(name: str, data: bytes) -> str:
        stem, _, suffix = name.rpartition(".")
        site[path := f"files/{stem}-{_digest(data)}.{suffix}"] = data
        return path

    def download(name: str, data: bytes) -> dict[str, object]:
        return {"url": add(name, data), "size": len(data)}

    def large_download(name: str, data: bytes) -> dict[str, object]:
        """Unpacking xz takes about as long as it saves, unless Dear ImGui has to be downloaded too."""
        return download(name, squeezed(name, data) if seems_used.get("ui") else data)

    def late_download(name: str, data: bytes) -> dict[str, object]:
        return download(name, data) | {"files": sizes_in(data)}

    def in_page(files: Iterable[tuple[str, bytes]], folder: str) -> Iterator[tuple[str, bytes]]:
        return ((f"{SITE_FOLDER}/{folder}{name}", data) for name, data in files)

    source = shipment.game
    game = load_from(source)
    extras = shipment.game_contents.others
    program = program_files(shipment)
    program_first = {name: program.pop(name) for name in list(program) if name.lower().endswith((".py", PROGRAM_FILE))}
    early = {name: decode_text(source.files.read(name)).encode() for name in extras if _is_needed_at_once(name)}
    check_scripts(game, early)
    if shipment.source is not source:
        check_scripts(load_from(shipment.source), program_first)
    levels = publish_levels(game, extras, script_text(program_first | early))
    models = publish_models(game, extras, levels.kits)
    first_files = early | levels.files | models.listing
    fonts = publish_fonts(source, extras, program | program_first | first_files)
    first_files[PUBLISHED_HASH] = content_hash(source, game.opened.level).encode()
    first_files[PUBLISHED_BUILD] = this_build().encode()
    runtime = prepare_runtime(report)
    python = publish_python(shipment, runtime, report)
    seems_used = modules_of(source.game, program_first | first_files)
    modules = {name: prepare_module(name, report) for name in seems_used}
    # A model's texture may also be a picture that the game shows.
    shows_pictures = "ui" in modules or re.search(
        "texture|sky", script_text(program_first | first_files), re.IGNORECASE
    )
    spent = {name for name in models.sources if not (suffix_of(name) in PICTURE_SUFFIXES and shows_pictures)}
    taken = spent | set(map(caseless, first_files)) | {caseless(name) for name in extras if is_font(name)}
    sounds = SoundConverter(source)
    plain = [name for name in extras if caseless(name) not in taken]
    pictures = ((name, source.files.read(name)) for name in plain if suffix_of(name) in PICTURE_SUFFIXES)
    art = in_page(itertools.chain(models.files.items(), pictures), shipment.game_folder)
    plain_files = ((name, sounds.read(name)) for name in plain if suffix_of(name) not in PICTURE_SUFFIXES)
    later_files = itertools.chain(in_page(plain_files, shipment.game_folder), in_page(program.items(), ""))
    level_files = dict([*in_page(program_first.items(), ""), *in_page(first_files.items(), shipment.game_folder)])
    plan: dict[str, Any] = {
        "loader": add("pyodide.js", runtime["pyodide.js"]),
        "core": add("pyodide-core.js", runtime["pyodide-core.js"]),
        "python": download("python.bin", runtime["python.bin"]),
        "first": [
            large_download("numpy.bin", runtime["numpy.bin"]),
            download("engine.bin", runtime["engine.bin"]),
            download("level.bin", make_bundle(level_files)),
            download("fonts.bin", make_bundle(fonts.first)),
        ],
        "net": source.game.wants("net"),
        "modules": [],
        "art": [late_download("assets.bin", bundle) for bundle in _later_bundles(art)],
        "later": [late_download("assets.bin", bundle) for bundle in _later_bundles(later_files)],
    }
    for name, files in modules.items():
        at_once = large_download if name in ("ui", "lua") else download
        entry = (at_once if seems_used[name] else late_download)(f"{name}.bin", files.pop("module.bin"))
        plan["modules"].append(entry | {"name": name})
    if python.needs_whole_library:
        plan["first"].append(download("library-rare.bin", runtime["library-rare.bin"]))
    if python.packages:
        plan["first"].append(download("packages.bin", make_bundle(python.packages)))
        plan["libraries"] = [path for path in python.packages if path.endswith(".so")]
    if any(name.lower().endswith(".py") for name in level_files):  # Python is likely to use more of its libraries
        plan["first"].append(download("library-later.bin", runtime["library-later.bin"]))
    else:
        plan["later"].append(late_download("library-later.bin", runtime["library-later.bin"]))
    scripts = {path.name: path.read_bytes() for path in sorted((_WEB / "player").iterdir())}
    player = f"files/player-{_digest(b''.join(scripts.values()))}"
    site |= {f"{player}/{name}": data for name, data in scripts.items()}
    icon = game_icon(shipment.source, game.simulation.city.level)
    icons = {side: add("icon.png", icon_png(icon, side)) for side in ICON_SIDES}

    site |= {f"licences/{path.name}": path.read_bytes() for path in sorted(_LICENCES.iterdir())}
    site |= {name: data for licences in modules.values() for name, data in licences.items()}
    site |= {_licence_path(name): source.files.read(name) for name in extras if licensed_folder(name) is not None}
    site |= {_licence_path(name): data for name, data in program.items() if licensed_folder(name) is not None}
    site |= fonts.licences | python.licences
    site["licences/numpy.txt"] = runtime["numpy.txt"]
    site["manifest.webmanifest"] = _make_manifest(source.game, icons)
    page = {"title": source.game.title, "description": source.game.description, "plan": json.dumps(plan)}
    page |= {"player": player, "icon": icons[max(ICON_SIDES)], "background": BACKGROUND}
    page["credit"] = source.game.credit
    site["index.html"] = _fill("index.html", {key: html.escape(value) for key, value in page.items()})

    version = _digest(b"".join(site[name] for name in ("index.html", "manifest.webmanifest")))
    site["service-worker.js"] = _fill("service-worker.js", {"version": version, "files": json.dumps(list(site))})
    site[".nojekyll"] = b""  # GitHub Pages then serves the folder as it is
    return fonts.on_demand | site


def _is_needed_at_once(path: str) -> bool:
    """Scripts, shaders and prefabs are read in the middle of a tick, where a download would halt the page."""
    is_prefab = path.lower().startswith("prefabs/") and path.lower().endswith(".json")
    return is_prefab or path.lower().endswith((*SCRIPT_SUFFIXES, SHADER_SUFFIX))


def _licence_path(path: str) -> str:
    """Where people can read a licence of the game's own, under a name that is safe in any address."""
    return "licences/game/" + re.sub(r"[^A-Za-z0-9./-]", "_", path)


def _later_bundles(named_files: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
    files: Files = {}
    size = 0
    for name, data in named_files:
        files[name] = data
        size += len(data)
        if size >= _LATER_BUNDLE_BYTES:
            yield make_bundle(files)
            files = {}
            size = 0
    if files:
        yield make_bundle(files)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _fill(template: str, values: dict[str, str]) -> bytes:
    return string.Template((_WEB / template).read_text("utf-8")).substitute(values).encode(errors="replace")


# A game's levels for the browser: their settings, pointed at maps that need no decoding.

_OUTSIDE_LEGEND = ".legend.toml"


@dataclass(frozen=True)
class PublishedLevels:
    files: Files
    """Their names are hidden, so they can't clash with the project's."""
    kits: list[Asset]


def publish_levels(game: Runtime, paths: list[str], scripts: str) -> PublishedLevels:
    """The first level, and all among `paths` that `load_level` could find. A page can't read a map for itself."""
    source = game.source
    levels = {game.level_name: game.opened}
    for path in [path for suffix in (".json", ".png") for path in paths if path.lower().endswith(suffix)]:
        name = level_name(path)
        folder = posixpath.dirname(path).lower()
        if folder not in ("", "levels") or caseless(name) in map(caseless, levels):
            continue
        is_a_map = any(caseless(path) == caseless(opened.settings.map) for opened in levels.values())
        is_quoted = re.search(rf"""["'/]{re.escape(caseless(name))}(\.\w+)?["']""", caseless(scripts))
        if is_a_map and not is_quoted:
            continue
        if folder:
            levels[name] = source.open_level(name)[1]
        elif re.search(r"load_level|\bGame\(.{0,400}\blevel\s*=", scripts, re.DOTALL):
            # It may be just a picture. If it can't be read as a level, it couldn't on the desktop either.
            with source.guessing(), contextlib.suppress(GlowtownError):
                levels[name] = source.open_level(name)[1]

    settings = replace(identified(source), level=f".level/{game.level_name}.json", include=(), exclude=(), unknown={})
    settings = replace(settings, python=PythonSettings())
    files = {GAME_FILE: write_game_settings(settings)}
    for name, opened in levels.items():
        files |= _level_files(name, opened, inside=opened.legend_folder[0] is source.files)
    kits = [game.models.load_kits(opened.level.legend, *opened.legend_folder) for opened in levels.values()]
    return PublishedLevels(files, [asset for kit in kits for pieces in kit.values() for asset in pieces.values()])


def _level_files(name: str, opened: OpenedLevel, inside: bool) -> Files:
    """A legend keeps its place, since its kits are named from there."""
    legend = (opened.settings.legend.replace("\\", "/") if inside else _OUTSIDE_LEGEND) if opened.legend_file else ""
    cells = f".level/{name}.cells" if opened.settings.map else ""
    settings = replace(opened.settings, map=cells, legend=legend, unknown={})
    return {
        f".level/{name}.json": write_level_settings(settings),
        **({cells: write_cells(opened.level.paint)} if cells else {}),
        **({posixpath.normpath(legend): decode_text(opened.legend_file).encode()} if opened.legend_file else {}),
    }


# Converts a game's models, so that the browser needs no importer.


@dataclass(frozen=True)
class PublishedModels:
    listing: dict[str, bytes]
    files: dict[str, bytes]
    """Those that the level shows come first."""
    sources: set[str]
    """The project's files that they were made from, by their caseless paths, which the site then has no use for."""


def load_models(loaded: Runtime, files: list[str], kits: list[Asset]) -> tuple[list[Asset], list[Asset]]:
    """Those that the level needs, which must load; and any others among `files`, which get a warning if they don't."""
    models = loaded.models
    models.manager.require(needed := models.on_show(loaded.simulation.world) + kits)
    names = [name for name in files if name.lower().removesuffix(".gz").endswith(MODEL_SUFFIXES)]
    others = [models.manager.load(models.request_for(name)) for name in names]
    models.manager.wait(others)
    return needed, others


def publish_models(loaded: Runtime, files: list[str], kits: list[Asset]) -> PublishedModels:
    needed, others = load_models(loaded, files, kits)
    imported = {asset.request.key: asset.imported for asset in needed + others if asset.imported}
    return PublishedModels(
        {MODEL_LIST: json.dumps({key: bounds_of(each.model).tolist() for key, each in imported.items()}).encode()},
        {published_path(key): b"".join(write_converted(each)) for key, each in imported.items()},
        {caseless(path) for asset in others for path in asset.files.paths},
    )


# How a site shows once it is installed as an app.

BACKGROUND = "#11161f"
ICON_SIDES = (192, 512)


def _make_manifest(game: GameSettings, icons: dict[int, str]) -> bytes:
    manifest = {
        "name": game.title,
        "description": game.description,
        "start_url": "./",
        "scope": "./",
        "display": "fullscreen",
        "background_color": BACKGROUND,
        "theme_color": BACKGROUND,
        "icons": [{"src": path, "sizes": f"{side}x{side}", "type": "image/png"} for side, path in icons.items()],
    }
    return json.dumps(manifest, indent=2).encode()
