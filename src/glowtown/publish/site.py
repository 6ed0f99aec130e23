"""Assembles the files of a game's web site.

Everything that the page loads is named by its content, so no cache can mix two versions of a game.
"""

import hashlib
import html
import itertools
import json
import re
import string
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from glowtown.archive.paths import caseless
from glowtown.core.text import decode_text
from glowtown.drivers.replay.header import PUBLISHED_BUILD, this_build
from glowtown.level.project import SCRIPT_SUFFIXES
from glowtown.project.content import PUBLISHED_HASH, content_hash
from glowtown.publish.bundles import make_bundle, sizes_in
from glowtown.publish.contents import check_scripts
from glowtown.publish.kinds import PICTURE_SUFFIXES, licensed_folder, suffix_of
from glowtown.publish.levels import publish_levels
from glowtown.publish.manifest import BACKGROUND, ICON_SIDES, make_icon, make_manifest
from glowtown.publish.models import publish_models
from glowtown.publish.needs import modules_of, text_of
from glowtown.publish.runtime import Files, prepare_module, prepare_runtime
from glowtown.runtime.runtime import Runtime

_WEB = Path(__file__).with_name("web")
_LICENCES = Path(__file__).with_name("licences")
_GAME_FOLDER = "/game/"
_LATER_BUNDLE_BYTES = 4 << 20


def assemble_site(game: Runtime, extras: list[str], report: Callable[[str], None]) -> Files:
    """Paths and contents, in an order that is safe to write over a live site. `extras` stream in later."""
    site: Files = {}

    def add(name: str, data: bytes) -> str:
        stem, _, suffix = name.rpartition(".")
        site[path := f"files/{stem}-{_digest(data)}.{suffix}"] = data
        return path

    def download(name: str, data: bytes) -> dict[str, object]:
        return {"url": add(name, data), "size": len(data)}

    def late_download(name: str, data: bytes) -> dict[str, object]:
        return download(name, data) | {"files": sizes_in(data)}

    source = game.source
    early = {name: decode_text(source.files.read(name)).encode() for name in extras if _is_needed_at_once(name)}
    check_scripts(game, early)
    levels = publish_levels(game, extras, text_of(early))
    models = publish_models(game, extras, levels.kits)
    first_files = early | levels.files | models.listing
    first_files |= {PUBLISHED_HASH: content_hash(game).encode(), PUBLISHED_BUILD: this_build().encode()}
    runtime = prepare_runtime(report)
    seems_used = modules_of(source.game, first_files)
    modules = {name: prepare_module(name, report) for name in seems_used}
    # A model's texture may also be a picture that a script shows.
    spent = {name for name in models.sources if not (suffix_of(name) in PICTURE_SUFFIXES and "ui" in modules)}
    taken = spent | set(map(caseless, first_files))
    plain_files = ((name, source.files.read(name)) for name in extras if caseless(name) not in taken)
    later_files = itertools.chain(models.files.items(), plain_files)
    plan: dict[str, Any] = {
        "loader": add("pyodide.js", runtime["pyodide.js"]),
        "core": add("pyodide-core.js", runtime["pyodide-core.js"]),
        "python": download("python.bin", runtime["python.bin"]),
        "first": [download(name, runtime[name]) for name in ("numpy.bin", "engine.bin")]
        + [download("level.bin", _game_bundle(first_files))],
        "net": source.game.wants("net"),
        "modules": [],
        "later": [late_download("assets.bin", bundle) for bundle in _later_bundles(later_files)],
    }
    for name, files in modules.items():
        entry = (download if seems_used[name] else late_download)(f"{name}.bin", files.pop("module.bin"))
        plan["modules"].append(entry | {"name": name})
    if any(name.lower().endswith(".py") for name in early):  # Python is likely to use these parts of NumPy
        plan["first"].append(download("numpy-later.bin", runtime["numpy-later.bin"]))
    else:
        plan["later"].append(late_download("numpy-later.bin", runtime["numpy-later.bin"]))
    scripts = {path.name: path.read_bytes() for path in sorted((_WEB / "player").iterdir())}
    player = f"files/player-{_digest(b''.join(scripts.values()))}"
    site |= {f"{player}/{name}": data for name, data in scripts.items()}
    icons = {side: add("icon.png", make_icon(game.simulation.city.level, side)) for side in ICON_SIDES}

    site |= {f"licences/{path.name}": path.read_bytes() for path in sorted(_LICENCES.iterdir())}
    site |= {name: data for licences in modules.values() for name, data in licences.items()}
    site |= {_licence_path(name): source.files.read(name) for name in extras if licensed_folder(name) is not None}
    site["licences/numpy.txt"] = runtime["numpy.txt"]
    site["manifest.webmanifest"] = make_manifest(source.game, icons)
    page = {"title": source.game.title, "description": source.game.description, "plan": json.dumps(plan)}
    page |= {"player": player, "icon": icons[max(ICON_SIDES)], "background": BACKGROUND}
    site["index.html"] = _fill("index.html", {key: html.escape(value) for key, value in page.items()})

    version = _digest(b"".join(site[name] for name in ("index.html", "manifest.webmanifest")))
    site["service-worker.js"] = _fill("service-worker.js", {"version": version, "files": json.dumps(list(site))})
    site[".nojekyll"] = b""  # GitHub Pages then serves the folder as it is
    return site


def _is_needed_at_once(path: str) -> bool:
    """Scripts and prefabs are read in the middle of a tick, where waiting for a download would halt the page."""
    is_prefab = path.lower().startswith("prefabs/") and path.lower().endswith(".json")
    return is_prefab or path.lower().endswith(SCRIPT_SUFFIXES)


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
            yield _game_bundle(files)
            files, size = {}, 0
    if files:
        yield _game_bundle(files)


def _game_bundle(files: Files) -> bytes:
    return make_bundle({_GAME_FOLDER + name: data for name, data in files.items()})


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _fill(template: str, values: dict[str, str]) -> bytes:
    return string.Template((_WEB / template).read_text("utf-8")).substitute(values).encode(errors="replace")
