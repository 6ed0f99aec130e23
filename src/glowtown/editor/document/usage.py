"""A look through the whole project as it stands, saved or not: which files it has, and what uses each."""

import contextlib
import functools
import posixpath
from collections.abc import Collection, Iterable
from typing import NamedTuple

from glowtown.archive.paths import caseless, tidy_path
from glowtown.core.errors import GlowtownError
from glowtown.core.text import decode_text
from glowtown.core.watching import Stamp, stamp_of
from glowtown.editor.document.catalogue import kind_of
from glowtown.editor.document.document import Document
from glowtown.editor.document.references import can_name_files, visit_file
from glowtown.editor.document.side_files import find_side_file, names_in
from glowtown.fonts.face import split_name
from glowtown.level.legend import BUNDLED_KIT_PREFIX, read_legend
from glowtown.level.project import CLIENT_SCRIPTS, GAME_FILE, USUAL_SCRIPTS
from glowtown.project.script_files import module_files
from glowtown.publish.kinds import suffix_of
from glowtown.publish.named_files import Visit, changed_fields, visit_level

NamesCache = dict[str, tuple[Stamp, list[bytes]]]
"""The names within each model, so that it is read again only when it changes."""


class Use(NamedTuple):
    path: str
    holder: str
    """The file that names it."""
    user: str
    """What within that file does."""


class Usage:
    """It is out of date after the next edit."""

    def __init__(self, document: Document, cache: NamesCache) -> None:
        self._document = document
        self._cache = cache
        assets = document.assets()
        self.folders = assets["folder"]
        self.files = [path for kind, paths in assets.items() if kind != "folder" for path in paths]
        self.moved_away = [path for path, data in document._state.files.items() if data is None]
        self._exact = set(self.files)
        self._spelling = {caseless(path): path for path in self.files}

    def find(self, path: str) -> str | None:
        """The project's spelling of a file that it has."""
        path = tidy_path(path)
        return path if path in self._exact else self._spelling.get(caseless(path))

    def under(self, path: str) -> list[str]:
        """The file itself, or those in the folder."""
        if not (path in self.folders or path in self._exact):
            raise GlowtownError(f"{path}: there is no such file or folder in the project any more.")
        return [each for each in self.files if each == path or each.startswith(f"{path}/")]

    def holders(self) -> list[str]:
        """The files that can name others, but for models and the open level."""
        return [path for path in self.files if can_name_files(path) and path != self._document.level_path]

    def uses_of(self, paths: Collection[str]) -> list[Use]:
        """From outside those files."""
        uses = [use for use in self._uses[0] + self._uses[1] if self.find(use.path) in paths]
        if any(map(may_be_side_file, paths)):
            named = [(holder, path) for holder, sides in self.side_files.items() for path in sides.values()]
            uses += [Use(path, holder, "a side file") for holder, path in named if path in paths]
        return [use for use in uses if use.holder not in paths]

    def missing(self) -> list[Use]:
        return [use for use in self._uses[0] if not self._document.has_file(use.path)]

    @functools.cached_property
    def side_files(self) -> dict[str, dict[bytes, str]]:
        """For each model and MTL file, where each name in it leads."""
        holders = [path for path in self.files if kind_of(path) == "model" or suffix_of(path) == ".mtl"]
        return {holder: self.side_files_of(holder) for holder in holders}

    def side_files_of(self, holder: str) -> dict[bytes, str]:
        if kind_of(holder) != "model" and suffix_of(holder) != ".mtl":
            return {}
        found = {name: find_side_file(holder, name, self.find) for name in self._names_in(holder)}
        return {name: path for name, path in found.items() if path}

    def python_importers(self, paths: Iterable[str]) -> list[Use]:
        wanted = set(paths)
        return [use for use in self._uses[1] if use.user == _AN_IMPORT and self.find(use.path) in wanted]

    def _names_in(self, holder: str) -> list[bytes]:
        """It is read through the mount, or the document would hold every model in memory."""
        mount = self._document.mount
        try:
            stamp = None if mount.is_unsaved(holder) else stamp_of(self._document.folder / holder)
            if stamp is None or holder not in self._cache or self._cache[holder][0] != stamp:
                self._cache[holder] = stamp, names_in(holder, mount.read(holder))
        except GlowtownError:
            return []
        return self._cache[holder][1]

    @functools.cached_property
    def _uses(self) -> tuple[list[Use], list[Use]]:
        """Those that must be files, and those that may be."""
        document = self._document
        certain: list[Use] = []
        guessed: list[Use] = []
        visit = _noting(certain, document.level_path)
        guess = _noting(guessed, document.level_path)
        visit_level(document.settings, visit)
        working_copy = set(document.editable_ids() if document.open_prefab else ())  # its file is looked through too
        for object_id in (each for each in document.ids() if each not in working_copy):
            changed_fields(document.get(object_id), visit, guess)
        game = document.game
        main = game.script or next(filter(self.find, USUAL_SCRIPTS), "")
        certain += [Use(main, GAME_FILE, "the game's script")] if main else []
        certain += [Use(path, GAME_FILE, "the client script") for path in filter(self.find, CLIENT_SCRIPTS)]
        certain += [Use(split_name(font)[0], GAME_FILE, "a font") for font in game.ui.fonts]
        for holder in self.holders():
            with contextlib.suppress(GlowtownError):  # a move says which files it couldn't read
                data = document.file(holder) or b""
                if kind_of(holder) == "legend":
                    certain += _kit_pieces(holder, data)
                elif holder.lower() != GAME_FILE:
                    visit_file(holder, data, _noting(certain, holder), _noting(guessed, holder))
                if suffix_of(holder) == ".py":
                    guessed += [Use(path, holder, _AN_IMPORT) for path in module_files(decode_text(data), holder)]
        return certain, guessed


_AN_IMPORT = "an import"


def may_be_side_file(path: str) -> bool:
    return kind_of(path) in ("image", "other")


def _noting(uses: list[Use], holder: str) -> Visit:
    def note(path: str, user: str) -> str:
        uses.append(Use(tidy_path(path), holder, user))
        return path

    return note


def _kit_pieces(legend: str, data: bytes) -> list[Use]:
    return [
        Use(tidy_path(posixpath.join(posixpath.dirname(legend), piece)), legend, f'the kit of "{kind.name}"')
        for kind in read_legend(data, legend)[0].building_types
        for piece in kind.kit.values()
        if not piece.startswith(BUNDLED_KIT_PREFIX)
    ]
