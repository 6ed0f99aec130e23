"""What tells one game's saves from another's: its `id`, which a game that lacks one is given on this machine."""

import contextlib
import hashlib
import itertools
import json
import os
import re
import sys
from dataclasses import replace
from pathlib import Path

from glowtown.core.errors import GlowtownError
from glowtown.core.files import atomic_file
from glowtown.core.folders import data_folder
from glowtown.level.project import GAME_FILE, USUAL_SCRIPTS, GameSettings
from glowtown.project.sources import Source


def new_id(title: str) -> str:
    """Its first words only help a person to find the game's folder of saves."""
    return f"{_slug(title)[:20]}-{os.urandom(8).hex()}"


def identified(source: Source) -> GameSettings:
    """The game's settings, with an `id`. One that had none also gets the `save_name` that version 0.1 gave it."""
    game = source.game
    if game.id:
        return game
    name = game.save_name or (game.title if source.is_project else _lone_title(source))
    found = _registered_id(source, name) if source.is_project else _id_from(name, _name_with_place(source))
    return replace(game, id=found, save_name=name)


def folders_of(source: Source) -> tuple[str, str | None]:
    """Where its saves are kept, and where version 0.1 kept them, if it is as old as that."""
    game = identified(source)
    name = game.save_name if source.is_project else _name_with_place(source)
    return f"{_slug(game.id)}-{_digest(game.id)[:16]}", f"{_slug(name)}-{_digest(name)[:8]}" if name else None


def _name_with_place(source: Source) -> str:
    """A lone file has no title but its name, which others share, so it goes by its place too."""
    files = source.files
    file = source.game.script or source.own_first_level.map
    place = (files.local_path(file) or files.describe(file)) if file else Path(sys.argv[0]).absolute()
    return f"{_lone_title(source)} {place}"


def _lone_title(source: Source) -> str:
    """A program has the same saves whether Python or the `glowtown` command starts it."""
    return "Glowtown" if source.program else source.game.title


def _id_from(name: str, unique: str) -> str:
    return f"{_slug(name)[:20]}-{_digest(unique)[:16]}"


def _registered_id(source: Source, name: str) -> str:
    """Projects of one name are told apart by where they lie. One that has moved is known by its files."""
    register = data_folder() / "ids" / f"{_slug(name)}-{_digest(name)[:16]}.json"
    try:
        known: dict[str, list[str]] = json.loads(register.read_bytes())
    except (OSError, ValueError):
        known = {}
    place = source.place
    files = _fingerprint(source)
    here = (id for id, (old_place, _) in known.items() if old_place == place)
    moved = (id for id, (old_place, old_files) in known.items() if old_files == files and _is_vacated(old_place))
    # These follow from the place, so that two copies that start together agree.
    fresh = (_id_from(name, f"{place} {name} {count}") for count in itertools.count())
    found = next(itertools.chain(here, moved, (id for id in fresh if id not in known)))
    if known.get(found) != [place, files]:
        with contextlib.suppress(GlowtownError), atomic_file(register) as file:
            file.write(json.dumps(known | {found: [place, files]}).encode())
    return found


def _fingerprint(source: Source) -> str:
    paths = [GAME_FILE, source.game.level, source.game.script, *USUAL_SCRIPTS]
    with source.guessing():
        return hashlib.sha256(b"".join(source.files.read_optional(path) or b"" for path in paths if path)).hexdigest()


def _is_vacated(place: str) -> bool:
    return Path(place).is_absolute() and not Path(place).exists()


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:40] or "game"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
