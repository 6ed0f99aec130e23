"""Moves, deletes, replaces and relinks a project's files, each as one undo step in which every reference follows."""

import posixpath
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path

from glowtown.archive.paths import caseless, clean_path, match_spelling, tidy_path
from glowtown.core.errors import GlowtownError
from glowtown.core.files import refuse_device_name
from glowtown.editor.document.catalogue import FOLDER_MARKER, kind_of
from glowtown.editor.document.document import Document
from glowtown.editor.document.game_file import with_value, without_import_options
from glowtown.editor.document.literals import visit_literals
from glowtown.editor.document.references import visit_file
from glowtown.editor.document.side_files import can_be_rewritten, find_side_file, with_side_files
from glowtown.editor.document.usage import NamesCache, Usage, may_be_side_file
from glowtown.level.project import CLIENT_SCRIPTS, GAME_FILE, USUAL_SCRIPTS
from glowtown.publish.kinds import is_hidden, suffix_of
from glowtown.publish.named_files import Visit, changed_fields, visit_level

MOST_BYTES_A_STEP = 1 << 30
"""Undo keeps a step's files in memory."""
_NAME = re.compile(r'[^\x00-\x1f<>:"\\|?*#%. ][^\x00-\x1f<>:"\\|?*#%]*(?<![. ])')
_LONGEST_NAME_BYTES = 200

Moves = dict[str, str]
"""From each file's path to its new one."""


class Organiser:
    """An edit that raises has changed nothing."""

    def __init__(self, document: Document, warn: Callable[[str], None]) -> None:
        self._document = document
        self._warn = warn
        self._names: NamesCache = {}

    def usage(self) -> Usage:
        return Usage(self._document, self._names)

    def make_folder(self, path: str) -> str:
        """Returns its path, in which the folders above it are spelt as the project has them."""
        usage = self.usage()
        path = _free_path(usage, path)
        self._document.take_in("New folder", {f"{path}/{FOLDER_MARKER}": b""})
        return path

    def move(self, path: str, destination: str) -> str:
        """Rename or move a file or a folder. A model takes its side files along. Returns the new path."""
        document = self._document
        usage = self.usage()
        if destination == path:
            return path
        destination = _free_path(usage, destination, leaving=path)
        if destination.startswith(f"{path}/"):
            raise ValueError(f"{path} can't go inside itself. Choose another folder.")
        moves = {each: destination + each.removeprefix(path) for each in self._files_of(usage, path)}
        for old, new in moves.items():
            _check_move(old, new)
        copies = self._carry_side_files(usage, moves)
        self._check_room([*moves, *copies.values()], [*moves.values(), *copies])
        follow = _following(usage, moves, {path: destination} if path in usage.folders else {})
        importers = usage.python_importers(moves) if any(suffix_of(each) == ".py" for each in moves) else []
        settings = visit_level(document.settings, follow)
        is_renamed = posixpath.dirname(path) == posixpath.dirname(destination)
        with document.gesture(f"{'Rename' if is_renamed else 'Move'} {posixpath.basename(path)}"):
            if (settings.map, settings.legend) != (document.settings.map, document.settings.legend):
                document.take_in(
                    "", {}, replace(document.settings, map="", legend="")
                )  # unsaved paint goes to its file
            changed = self._followed(usage, follow, moves) | self._repointed_models(usage, moves, copies)
            files = {new: changed.pop(old, b"") or self._read(old) for old, new in moves.items()}
            files |= changed | {new: self._read(old) for new, old in copies.items()}
            document.take_in("", dict.fromkeys(moves) | files, settings)
            self._follow_in_objects(follow)
        for use in importers:
            self._warn(f"{use.holder} imports {use.path} by its old name. Change that import.")
        return destination

    def doomed(self, usage: Usage, path: str) -> list[str]:
        """What deleting a file or a folder removes: that, and the side files that nothing else uses."""
        doomed = self._files_of(usage, path)
        for holder in doomed:  # it grows, since an MTL file has side files of its own
            sides = dict.fromkeys(usage.side_files_of(holder).values())
            doomed += [side for side in sides if side not in doomed and self._is_only_for(usage, side, doomed)]
        return doomed

    def delete(self, path: str) -> None:
        """Whatever names it is left as it is, to be marked as missing."""
        document = self._document
        doomed = self.doomed(self.usage(), path)
        for field in ("map", "legend"):
            if (needed := tidy_path(getattr(document.settings, field))) in doomed:
                raise ValueError(f"{needed} is this level's {field}. Give the level another before deleting it.")
        self._check_room(doomed, [])
        game = without_import_options(self._read(GAME_FILE), doomed)
        document.take_in(f"Delete {posixpath.basename(path)}", dict.fromkeys(doomed) | {GAME_FILE: game})

    def relink(self, missing: str, path: str) -> None:
        """Whatever names the missing file names this one instead."""
        document = self._document
        usage = self.usage()
        if not usage.find(path) or kind_of(path) != kind_of(missing):
            raise ValueError(f"{path} can't stand in for {missing}. Choose a file of the same kind.")

        def follow(written: str, user: str) -> str:
            return path if caseless(tidy_path(written)) == caseless(missing) else written

        # The file keeps its own import options if it has any, and otherwise takes over the missing one's.
        has_options = caseless(path) in {caseless(tidy_path(model)) for model in document.game.models}
        game = without_import_options(self._read(GAME_FILE), [missing] if has_options else [])
        with document.gesture(f"Relink {posixpath.basename(missing)}"):
            document.take_in("", {GAME_FILE: game})
            document.take_in("", {**self._followed(usage, follow, {})}, visit_level(document.settings, follow))
            self._follow_in_objects(follow)

    def _files_of(self, usage: Usage, path: str) -> list[str]:
        if not (files := usage.under(path)):
            raise ValueError(f"{path} is an empty folder that the editor didn't make. Use your file manager for it.")
        for each in files:
            if each.lower() == GAME_FILE or kind_of(each) == "level":
                raise ValueError(f"{each} can't be moved or deleted here. Levels have a panel of their own.")
        return files

    def _is_only_for(self, usage: Usage, side: str, holders: Collection[str]) -> bool:
        return all(use.holder in holders for use in usage.uses_of({side}))

    def _read(self, path: str) -> bytes:
        if (data := self._document.file(path)) is None:
            raise GlowtownError(f"{path}: there is no such file in the project any more.")
        return data

    def _check_room(self, leaving: Collection[str], arriving: Collection[str]) -> None:
        """Before any is read. A save writes through links, and so would delete what one leads to."""
        folder = self._document.folder
        size = 0
        for path in leaving:
            if (folder / path).is_symlink():
                raise ValueError(f"{path} is a link to another file. Move or delete it in your file manager.")
            if path.lower().endswith(".gz"):  # the document would hold it unpacked, and undo would write it so
                raise ValueError(f"{path} is gzipped. Move or delete it in your file manager, and then relink it.")
            size += (folder / path).stat().st_size if (folder / path).is_file() else 0
        if size > MOST_BYTES_A_STEP:
            raise ValueError(f"That is {size / 2**30:.1f} GiB, and one step can hold 1 GiB. Take fewer files at once.")
        for path in arriving:  # Windows and macOS would keep such a folder's old spelling
            within = posixpath.dirname(path)
            if within and (stored := _stored_spelling(folder, within)) not in (None, within):
                raise ValueError(
                    f"{within} differs only in letter case from {stored}. Give it some other name and save, first."
                )

    def _carry_side_files(self, usage: Usage, moves: Moves) -> dict[str, str]:
        """Adds to `moves` those that go along. Returns the copies that binary models need: the source of each."""
        copies: dict[str, str] = {}
        for holder in (holders := list(moves)):
            old_folder = posixpath.dirname(holder)
            new_folder = posixpath.dirname(moves[holder])
            sides = usage.side_files_of(holder) if old_folder != new_folder else {}
            for name, side in sides.items():
                taken = {caseless(path) for path in (*moves.values(), *copies)}
                is_within = side.startswith(f"{old_folder}/") or not old_folder
                relative = side.removeprefix(f"{old_folder}/") if is_within else posixpath.basename(side)
                place = _spelt_as_the_project(usage, posixpath.join(new_folder, relative))
                if side in moves or usage.find(place) or caseless(place) in taken:
                    continue
                if is_within and self._is_only_for(usage, side, moves):
                    moves[side] = place
                    holders.append(side)
                elif not can_be_rewritten(holder) and find_side_file(moves[holder], name, usage.find) != side:
                    copies[place] = side
        return copies

    def _repointed_models(self, usage: Usage, moves: Moves, copies: Mapping[str, str]) -> dict[str, bytes]:
        """Those that would no longer find a side file, by their old paths."""
        after = {caseless(path): path for path in (*(moves.get(each, each) for each in usage.files), *copies)}
        changed = {}
        for holder in usage.side_files if any(map(may_be_side_file, moves)) else moves:
            new = moves.get(holder, holder)
            lost = {}
            for name, side in usage.side_files_of(holder).items():
                found = find_side_file(new, name, lambda path: after.get(caseless(path)))
                if found != moves.get(side, side) and copies.get(found or "") != side:
                    lost[name] = moves.get(side, side)
            if lost and not can_be_rewritten(holder):
                raise ValueError(
                    f"{holder} would no longer find {usage.side_files_of(holder)[next(iter(lost))]}, and its format "
                    "can't be edited here. Keep that file's name, and keep the two together."
                )
            if lost:
                changed[holder] = with_side_files(new, self._read(holder), lost)
        return changed

    def _followed(self, usage: Usage, follow: Visit, moves: Moves) -> dict[str, bytes]:
        """The levels, prefabs, legends, scripts and settings that change, by their old paths."""
        changed = {}
        for holder in usage.holders():
            try:
                before = data = self._read(holder)
                if holder.lower() == GAME_FILE:
                    data = self._followed_in_game_file(usage, data, follow, moves)
                elif kind_of(holder) == "legend" and holder in moves:
                    data = _moved_legend(usage, data, holder, moves)
                else:
                    data = visit_file(holder, data, follow, follow)
            except GlowtownError as error:
                self._warn(f"{holder} is left as it is, since it can't be read. {error}")
                continue
            if data != before:
                changed[holder] = data
        return changed

    def _followed_in_game_file(self, usage: Usage, data: bytes, follow: Visit, moves: Moves) -> bytes:
        # A file that was once in the new place may have left its options behind.
        data = without_import_options(data, [new for old, new in moves.items() if caseless(old) != caseless(new)])
        data = visit_literals(data, GAME_FILE, follow)
        main = "" if self._document.game.script else next(filter(None, map(usage.find, USUAL_SCRIPTS)), "")
        return with_value(data, "script", moves[main]) if main in moves else data

    def _follow_in_objects(self, follow: Visit) -> None:
        document = self._document
        for object_id in document.ids():
            for field, value in changed_fields(document.get(object_id), follow, follow).items():
                document.set(object_id, field, value)


def _following(usage: Usage, moves: Moves, folders: Moves) -> Visit:
    """A script may hold only the start of a path, such as "assets/trees/", which follows its folder."""

    def follow(written: str, user: str) -> str:
        if (found := usage.find(written)) in moves:
            return moves[found]
        for old, new in folders.items():
            if written.lower().startswith(f"{old.lower()}/") or ("/" in old and written.lower() == old.lower()):
                return new + written[len(old) :]
        return written

    return follow


def _moved_legend(usage: Usage, data: bytes, legend: str, moves: Moves) -> bytes:
    """Its kits are named from its own folder."""

    def follow(written: str, user: str) -> str:
        piece = usage.find(posixpath.join(posixpath.dirname(legend), written))
        if piece is None or kind_of(piece) != "model":
            return written
        return posixpath.relpath(f"/{moves.get(piece, piece)}", posixpath.dirname(f"/{moves[legend]}"))

    return visit_literals(data, legend, follow)


def _check_move(old: str, new: str) -> None:
    if suffix_of(old) != suffix_of(new):
        raise ValueError(f'{old} must keep its ending, "{suffix_of(old)}", which tells its format.')
    if old.lower() in CLIENT_SCRIPTS:
        raise ValueError(f"{old} is found by that very name, and so must keep it.")
    if kind_of(old) == "prefab" and kind_of(new) != "prefab":
        raise ValueError(f"{old} is a prefab, and so must stay within prefabs/.")
    is_panel = old.lower().startswith("editor/") and suffix_of(old) == ".lua"
    if kind_of(old) != kind_of(new) or is_panel:
        raise ValueError(f"{old} would be another kind of file as {new}. Choose another folder.")
    if kind_of(new) != "prefab" and new.lower().startswith("prefabs/") and not new.endswith(FOLDER_MARKER):
        raise ValueError(f"{old} is no prefab, and prefabs/ is only for those. Choose another folder.")


def _free_path(usage: Usage, path: str, leaving: str = "") -> str:
    """Checked to be one that every system can hold, and that nothing else has in any letter case."""
    for name in path.split("/"):
        if not _NAME.fullmatch(name) or is_hidden(name) or len(name.encode(errors="replace")) > _LONGEST_NAME_BYTES:
            raise ValueError(
                f'"{name}" can\'t be a name. Keep it short, with no dot or space at its ends, and none of <>:"\\|?*#%.'
            )
        refuse_device_name(name)
    if clean_path(path) != path:
        raise ValueError(f'"{path}" can\'t be a path within the project. Choose another name.')
    path = _spelt_as_the_project(usage, path)
    for taken in (*usage.files, *usage.folders):
        if caseless(taken) == caseless(path) and taken != leaving:
            raise ValueError(f"There is already a {taken}. Choose another name.")
    if file := next(filter(None, map(usage.find, _folders_above(path))), None):
        raise ValueError(f"{file} is a file, so nothing can go inside it. Choose another folder.")
    return path


def _folders_above(path: str) -> list[str]:
    """The nearest comes first."""
    return [path[:end] for end in reversed(range(len(path))) if path[end] == "/"]


def _spelt_as_the_project(usage: Usage, path: str) -> str:
    """So that "Assets/" is never made beside "assets/", even one that an unsaved move has emptied."""
    emptied = [folder for file in usage.moved_away for folder in _folders_above(file)]
    known = {folder.lower(): folder for folder in (*emptied, *usage.folders)}
    above = next((folder for folder in _folders_above(path) if folder.lower() in known), "")
    return known[above.lower()] + path[len(above) :] if above else path


def _stored_spelling(folder: Path, path: str) -> str | None:
    def names_in(within: str) -> list[str]:
        return [entry.name for entry in (folder / within).iterdir()] if (folder / within).is_dir() else []

    return match_spelling(path, names_in, path, lambda warning: None)
