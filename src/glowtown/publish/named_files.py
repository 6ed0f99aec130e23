"""The files that objects and levels name outright: to list them, to change them, and to tell which are missing."""

import contextlib
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeAlias

from glowtown.archive.paths import printable, tidy_path
from glowtown.assets.requests import clip_path
from glowtown.city.generate import GENERATOR_VERSION
from glowtown.core.errors import GlowtownError
from glowtown.fonts.face import split_name
from glowtown.level.components import SHAPES
from glowtown.level.objects import PlacedObject, prefab_name, prefab_path
from glowtown.level.project import LevelSettings, read_level_settings, read_prefab
from glowtown.project.sources import Source
from glowtown.publish.kinds import PICTURE_SUFFIXES, SOUND_SUFFIXES, suffix_of

Visit: TypeAlias = Callable[[str, str], str]
"""Given a path as it is written and a few words on what names it, it returns the path to write in its place."""

_MOST_USERS = 5


def label_of(placed: PlacedObject) -> str:
    return placed.name or posixpath.splitext(posixpath.basename(placed.prefab or placed.model))[0] or "object"


def files_of(placed: PlacedObject) -> dict[str, str]:
    """By field, without those of its children. A font or an animation may have more after its path."""
    sound = placed.sound.file if placed.sound else ""
    named = {
        "prefab": placed.prefab and prefab_path(placed.prefab),
        "model": "" if placed.model in SHAPES else placed.model,
        "script": placed.script,
        "sound.file": sound if sound and suffix_of(sound) in SOUND_SUFFIXES else "",
        "texture": placed.texture,
        "shader": placed.shader,
        "font": placed.font and split_name(placed.font)[0],
        "animation": placed.animation and clip_path(placed.animation),
    }
    return {field: path for field, path in named.items() if path}


def changed_fields(placed: PlacedObject, visit: Visit, guess: Visit | None = None) -> dict[str, Any]:
    """The new value of each field whose file `visit` changes. `guess` is shown the text in its `data`."""
    changes: dict[str, Any] = {}
    for field, path in files_of(placed).items():
        if (new := visit(path, f'the {field.removesuffix(".file")} of "{label_of(placed)}"')) != path:
            rest = getattr(placed, field).removeprefix(path) if field in ("font", "animation") else ""
            changes[field] = prefab_name(new) if field == "prefab" else new + rest
    for key, value in placed.data.items():
        if guess and (guessed := _with_text(value, guess, f'the {key} of "{label_of(placed)}"')) != value:
            changes[f"data.{key}"] = guessed
    return changes


def _with_text(value: Any, visit: Visit, user: str) -> Any:
    if isinstance(value, dict):
        return {key: _with_text(each, visit, user) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_text(each, visit, user) for each in value]
    return visit(value, user) if isinstance(value, str) else value


def visit_object(placed: PlacedObject, visit: Visit, guess: Visit | None = None) -> PlacedObject:
    """With its children."""
    for field, value in changed_fields(placed, visit, guess).items():
        if field.startswith("data."):
            placed = replace(placed, data=placed.data | {field.removeprefix("data."): value})
        elif field == "sound.file" and placed.sound:
            placed = replace(placed, sound=replace(placed.sound, file=value))
        else:
            placed = replace(placed, **{field: value})
    children = tuple(visit_object(child, visit, guess) for child in placed.children)
    return placed if children == placed.children else replace(placed, children=children)


def visit_level(level: LevelSettings, visit: Visit, guess: Visit | None = None) -> LevelSettings:
    sky = level.sky if isinstance(level.sky, str) and suffix_of(level.sky) in PICTURE_SUFFIXES else ""
    named = {"map": level.map, "legend": level.legend, "sky": sky}
    changes: dict[str, Any] = {field: visit(path, f"the {field}") for field, path in named.items() if path}
    return replace(level, **changes, objects=tuple(visit_object(each, visit, guess) for each in level.objects))


@contextlib.contextmanager
def naming_missing_files(source: Source) -> Iterator[None]:
    """If the work fails, its error also says what names each missing file. If it doesn't, warnings do."""
    try:
        yield
    except GlowtownError as error:
        if lines := _describe_missing(source):
            raise GlowtownError("\n".join([str(error), *lines])) from error.__cause__
        raise
    source.warn_all(_describe_missing(source))


def _describe_missing(source: Source) -> list[str]:
    users: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def note_in(holder: str) -> Visit:
        def note(path: str, user: str) -> str:
            users[tidy_path(path)][f"{user} in {holder}"] = None
            return path

        return note

    lines = []
    with source.guessing():
        for holder in _levels_and_prefabs(source):
            with contextlib.suppress(GlowtownError):  # one that can't be read is reported where it is needed
                data = source.files.read(holder)
                if holder.lower().startswith("prefabs/"):
                    visit_object(read_prefab(data, holder)[0], note_in(holder))
                else:
                    visit_level(read_level_settings(data, holder, GENERATOR_VERSION)[0], note_in(holder))
        for path, named_by in users.items():
            with contextlib.suppress(GlowtownError):
                if source.files.local_path(path) is None and source.files.read_optional(path) is None:
                    more = f", and {len(named_by) - _MOST_USERS:,} more" if len(named_by) > _MOST_USERS else ""
                    listed = ", ".join([*named_by][:_MOST_USERS]) + more
                    lines.append(f"{path} is missing. It is {listed}. Put it back, or relink it in the editor.")
    return [*map(printable, lines)]


def _levels_and_prefabs(source: Source) -> list[str]:
    if not source.is_project:
        return []
    listed = [path for path in source.files.files() or [] if suffix_of(path) == ".json"]
    usual = [path for path in listed if path.lower().startswith(("levels/", "prefabs/"))]
    return [*dict.fromkeys([tidy_path(source.game.level), *usual])]
