"""Which of a project's files go out with it. A file stays home unless there is a reason for it to go."""

import contextlib
import os
import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec

from glowtown.archive.paths import caseless, clean_path, printable, tidy_path
from glowtown.assets.requests import MODEL_SUFFIXES, clip_path
from glowtown.city.generate import GENERATOR_VERSION
from glowtown.core.errors import GlowtownError
from glowtown.core.files import is_one_of
from glowtown.core.text import decode_text
from glowtown.fonts.face import split_name
from glowtown.level.legend import BUNDLED_KIT_PREFIX, read_legend
from glowtown.level.project import CLIENT_SCRIPTS, GAME_FILE, SCRIPT_SUFFIXES, USUAL_SCRIPTS, read_level_settings
from glowtown.project.content import is_level, meant_by, named_from
from glowtown.project.models import GameModels
from glowtown.project.script_files import strings_in
from glowtown.project.sources import Source
from glowtown.publish import kinds
from glowtown.publish.kinds import is_playable, suffix_of
from glowtown.runtime.runtime import Runtime

SITE_MARKER = ".glowtown-site.json"
PLAYTEST_MARKER = ".glowtown-playtest"
TOOL_MARKERS = (SITE_MARKER, "pyvenv.cfg")
"""A folder that holds one of these is a tool's, and no part of the game."""

_KEYS = "Keys and certificates"
_RECORDINGS = "Recordings"
_BACKUPS = "Backups"
_EXCLUDED = f"Excluded by {GAME_FILE}"
_IGNORED = "Ignored by Git, and not named by the game"
_LINKS = "Links that lead outside the project"
_TOOLS = "Hidden files, and those of tools"
_UNUSED = "Not named by the game"
_MOST_LISTED = 40


@dataclass(frozen=True)
class Contents:
    first: list[str]
    """The files that the first scene is built from."""
    others: list[str]
    left_out: dict[str, str]
    """The reason for each."""
    is_project: bool = True

    def __len__(self) -> int:
        return len(self.first) + len(self.others)

    def summary(self) -> list[str]:
        """Lines that say what was left out. A folder stands for its files if they all stay for one reason."""
        reasons_in: dict[PurePosixPath, set[str]] = {}
        for path, reason in (self.left_out | dict.fromkeys(self.first + self.others, "")).items():
            for folder in PurePosixPath(path).parents:
                reasons_in.setdefault(folder, set()).add(reason)
        groups: dict[str, dict[str, None]] = {}
        for path, reason in sorted(self.left_out.items()):
            whole = [f"{folder}/" for folder in PurePosixPath(path).parents if reasons_in[folder] == {reason}]
            groups.setdefault(reason, {})[printable(whole[-1] if whole else path)] = None
        lines = [f"  {reason}: {_listed([*names])}" for reason, names in sorted(groups.items())]
        fix = f'add it to "include" in {GAME_FILE}' if self.is_project else "name it in full in the program"
        return [f"Left out (to ship any of these, {fix}):", *lines] if lines else []


def level_files(source: Source) -> list[str]:
    """Those that the first scene is built from."""
    has_level = not source.program or source.files.read_optional(source.game.level) is not None
    named = (GAME_FILE, source.game.level if has_level else "", source.level.map, source.level.legend)
    return [tidy_path(name) for name in named if name]


def other_files(source: Source, output: Path) -> list[str]:
    """The rest of the game's content."""
    return select_contents(source, output).others


def select_contents(
    source: Source, output: Path, named: Collection[str] = (), program: Mapping[str, str] | None = None
) -> Contents:
    """It warns of a file that the game names and that stays home, and raises if the game can't start without it.

    For a source that a program loads, `program` has the text of its Python, and `named` its files that lie here.
    """
    first = [*dict.fromkeys(level_files(source))] if source.is_project else []
    listed = source.files.files() if source.is_project else []
    if listed is None:
        source.warn(
            f"{source.files.name}: a folder on a web server can't be listed, so only its level, its scripts and the "
            "files that they name were copied. To include everything, use a zip of the project."
        )
    with source.guessing():
        scripts = [source.game.script] if source.game.script else []
        scripts += [*(() if scripts else USUAL_SCRIPTS), *CLIENT_SCRIPTS] if source.is_project else []
        needed = first + [path for path in scripts if source.files.read_optional(path) is not None]
        fonts = [split_name(font)[0] for font in source.game.ui.fonts]
        references = References(source)
        references.note([*needed, *named, *filter(None, [source.game.icon]), *fonts])
        for path, text in (program or {}).items():
            references.hear(text, path)
        if not source.is_project and (program or source.program):
            references.follow(named_from(source, needed))
            listed = _within_reach(source, references)
        selection = _Selection(source, listed or [], references, output)
        shipped, left_out = selection.run()
    for path, reason in left_out.items():
        problem = f"{source.files.describe(path)}: the game uses this file, but it is left out ({reason})."
        fix = 'Take it out of "exclude".' if reason == _EXCLUDED else 'If it is no secret, name it in "include".'
        if caseless(path) in map(caseless, needed):
            raise GlowtownError(f"{problem} {fix}")
        if caseless(path) in references.named:
            source.warn(f"{problem} {fix}")
    taken = set(map(caseless, first))
    others = [path for path in sorted(shipped) if caseless(path) not in taken]
    return Contents(first, others, left_out | dict.fromkeys(_links_outside(source), _LINKS), source.is_project)


def check_scripts(game: Runtime, paths: Iterable[str]) -> None:
    """Without running them. The game's own must compile, and any other gets a warning if it doesn't."""
    main = game.source.main_path()
    for path in [path for path in paths if path.lower().endswith(SCRIPT_SUFFIXES)]:
        game.scripts.compile(path)
        for failure in game.take_failures():
            if path == main:
                raise GlowtownError(str(failure))
            game.warn(str(failure))


class _Selection:
    """Each file that goes may name more, so the rest are judged again until no more go."""

    def __init__(self, source: Source, listed: list[str], references: "References", output: Path) -> None:
        self._source = source
        self._listed = listed
        self._output = output
        self._lower = {path.lower() for path in listed}
        self._include = _patterns(source.game.include, f"{GAME_FILE}: include")
        self._exclude = _patterns(source.game.exclude, f"{GAME_FILE}: exclude")
        self._included_by_name = {_as_pattern(name).removeprefix("/") for name in source.game.include}
        self._tool_folders = tuple(_folders_with(TOOL_MARKERS, listed) - {""})
        self._reports = {f"{folder}report.json" for folder in _folders_with([PLAYTEST_MARKER], listed)}
        self._ignores = {
            folder: _git_ignores(source, f"{folder}.gitignore")
            for folder in sorted(_folders_with([".gitignore"], listed))
            if not self._is_a_tools(folder)
        }
        self.references = references

    def run(self) -> tuple[list[str], dict[str, str]]:
        """The files that go, and why each of the others doesn't."""
        shipped: dict[str, None] = {}
        known = set(map(caseless, self._listed))
        while True:
            unlisted = [path for key, path in self.references.named.items() if key not in known and self._exists(path)]
            folders = {f"{folder}/".removeprefix("./") for path in shipped for folder in PurePosixPath(path).parents}
            paths = [path for path in self._listed + unlisted if path not in shipped]
            reasons = {path: self._reason_to_stay(path, folders) for path in paths}
            if not (going := [path for path, reason in reasons.items() if not reason]):
                return [*shipped], reasons
            shipped |= dict.fromkeys(going)
            self.references.follow(going)

    def _reason_to_stay(self, path: str, shipped_folders: set[str]) -> str:
        """Empty if it goes."""
        if self._exclude.match_file(caseless(path)):
            return _EXCLUDED
        if caseless(path) in self._included_by_name:
            return ""
        if kinds.has_key_name(path):
            return _KEYS
        is_included = self._include.match_file(caseless(path)) and not kinds.is_hidden(path)
        if not is_included and (reason := self._usual_reason(path, shipped_folders)):
            return reason
        local = self._source.files.local_path(path)
        if local and is_one_of(self._output, [local]):
            return _TOOLS
        return _KEYS if kinds.holds_key(self._source.files.read(path)) else ""

    def _usual_reason(self, path: str, shipped_folders: set[str]) -> str:
        if suffix_of(path) == ".replay":
            return _RECORDINGS
        if caseless(path) in self.references.named:
            return ""
        if self._is_a_tools(path):
            return _TOOLS
        if self.references.names(path):
            return ""
        if kinds.is_backup(path, self._lower):
            return _BACKUPS
        if self.references.may_name(path):
            return ""
        if self._is_ignored(path):
            return _IGNORED
        if kinds.licensed_folder(path) in shipped_folders:
            return ""
        if not self._source.is_project:
            return _UNUSED
        if kinds.is_usual_content(path):
            return ""
        is_top_json = "/" not in path and suffix_of(path) == ".json"
        return "" if is_top_json and is_level(self._source.files.read(path)) else _UNUSED

    def _is_a_tools(self, path: str) -> bool:
        is_panel = path.lower().startswith("editor/") and suffix_of(path) == ".lua"
        return is_panel or kinds.is_hidden(path) or path.startswith(self._tool_folders) or path in self._reports

    def _is_ignored(self, path: str) -> bool:
        """The deepest .gitignore that has a word on it decides."""
        above = [folder for folder in self._ignores if path.startswith(folder)]
        verdicts = [self._ignores[folder].check_file(caseless(path.removeprefix(folder))).include for folder in above]
        return next((verdict for verdict in reversed(verdicts) if verdict is not None), False)

    def _exists(self, path: str) -> bool:
        try:
            return self._source.files.read_optional(path) is not None
        except GlowtownError:
            return False


def _within_reach(source: Source, references: "References") -> list[str]:
    """The files beside a lone program, and those in the folders that it mentions. It may lie among far more."""
    if source.folder is None:
        return source.files.files() or []
    paths = []
    for entry in sorted(source.folder.iterdir()):
        if entry.is_symlink() or kinds.is_hidden(entry.name) or clean_path(entry.name) != entry.name:
            continue
        if entry.is_file():
            paths.append(entry.name)
        elif entry.is_dir() and references.mentions_folder(entry.name):
            paths += [f"{entry.name}/{path}" for path in source.locate(str(entry)).mount.files() or []]
    return paths


def _as_pattern(text: str) -> str:
    return caseless(text).replace("\\", "/").removeprefix("./")


def _patterns(patterns: Iterable[str], place: str) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(map(_as_pattern, patterns))
    except ValueError as error:
        raise GlowtownError(f"{place} has a faulty pattern ({error}). Write each as a line of .gitignore.") from None


def _git_ignores(source: Source, path: str) -> GitIgnoreSpec:
    """Git passes over a line that ends in a backslash or has only "!", which pathspec would refuse."""
    lines = caseless(decode_text(source.files.read(path))).splitlines()
    return GitIgnoreSpec.from_lines(line for line in lines if line.strip() != "!" and not line.rstrip().endswith("\\"))


def _folders_with(names: Iterable[str], paths: list[str]) -> set[str]:
    """Each ends in a slash, but for the top one, which is empty."""
    return {path.removesuffix(name) for name in names for path in paths if posixpath.basename(path) == name}


def _links_outside(source: Source) -> list[str]:
    """A mount doesn't list these."""
    settings = source.files.local_path(GAME_FILE) if source.is_project else None
    if not settings or settings.name.lower() != GAME_FILE:
        return []
    links: list[str] = []
    for folder, folders, files in os.walk(top := settings.parent):
        folders[:] = [] if "pyvenv.cfg" in files else [name for name in folders if not kinds.is_hidden(name)]
        paths = [path for name in folders + files if (path := Path(folder, name)).is_symlink()]
        outside = [path for path in paths if not Path(os.path.realpath(path)).is_relative_to(top)]
        links += [path.relative_to(top).as_posix() for path in outside]
    return links


def _listed(names: list[str]) -> str:
    more = f", and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more


# Finds the files that a game's other files name, whether in full or in pieces that a script puts together.

_PLACEHOLDER = re.compile(r"%[-\d.]*[a-z]|\{[^{}]*\}|\*")
_START_OF_A_NAME = re.compile(r"[^\W\d].*(?:[_-]|\D(?=\d+\.))")
"""Up to its last part, as in "stage2.png" or "hero_sad.png"."""


class References:
    """What the files that it has followed so far name."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._models = GameModels(source)
        self.named: dict[str, str] = {}
        """Those that are named in full, as they were written, by their caseless paths."""
        self._pieces: set[str] = set()

    def note(self, paths: Collection[str]) -> None:
        for path in filter(None, map(clean_path, paths)):
            self.named.setdefault(caseless(path), path)

    def follow(self, paths: Collection[str]) -> None:
        """Models are imported, since only their readers know which side files they use."""
        with self._source.guessing():
            texts = [path for path in paths if path.lower().endswith((*SCRIPT_SUFFIXES, ".json"))]
            for path in texts:
                self.note([each for each in named_from(self._source, [path], deep=False) if each != path])
                with contextlib.suppress(GlowtownError):
                    self._read_text(path)
            manager = self._models.manager
            models = [path for path in paths if suffix_of(path) in MODEL_SUFFIXES]
            assets = [manager.load(self._models.request_for(path)) for path in models]
            manager.wait(assets)
            self.note([path for asset in assets for path in asset.files.paths[1:]])

    def hear(self, text: str, path: str) -> None:
        """As `follow`, for a script that lies elsewhere."""
        self.note(meant_by(text, path))
        self._note_strings(text, path)

    def mentions_folder(self, name: str) -> bool:
        """For one at the top."""
        return any(piece.partition("/")[0] == caseless(name) for piece in (*self._pieces, *self.named))

    def names(self, path: str) -> bool:
        """Whether it is named in full, or its folder and its own name both are."""
        folder, name = posixpath.split(caseless(path))
        stem, suffix = posixpath.splitext(name)
        is_quoted = name in self._pieces or (stem in self._pieces and suffix in self._pieces)
        return caseless(path) in self.named or (is_quoted and (not folder or self._is_begun(path)))

    def may_name(self, path: str) -> bool:
        """Whether a script could put its name together, as in `"sounds/" .. name` or `"level" .. number`."""
        return self._is_begun(path) and (is_playable(path) or suffix_of(path) in self._pieces - {""})

    def _is_begun(self, path: str) -> bool:
        """A word such as "docs" is too weak to stand for the folders within that folder."""
        folded = caseless(path)
        if "/" in folded:
            starts = [posixpath.dirname(folded), *(folded[:end] for end in range(folded.index("/") + 1, len(folded)))]
        else:
            starts = [found[0]] if (found := _START_OF_A_NAME.match(folded)) else []
        return not self._pieces.isdisjoint(starts)

    def _note_strings(self, text: str, path: str) -> None:
        strings = strings_in(text, path)
        self.note([font for string in strings if (font := split_name(string)[0]) != string])
        self.note([clip_path(string) for string in strings if "#" in string and clip_path(string)])
        if "__file__" in text and (folder := posixpath.dirname(path)):
            strings += [folder, *(f"{folder}/{string}" for string in strings)]
        for string in strings if path.lower().endswith(SCRIPT_SUFFIXES) else ():
            pieces = _PLACEHOLDER.split(caseless(string).replace("\\", "/").removeprefix("./"))
            self._pieces.update(pieces)
            # `require` takes dots for slashes.
            self._pieces.update(piece.replace(".", "/") for piece in pieces if piece.endswith("."))

    def _read_text(self, path: str) -> None:
        data = self._source.files.read(path)
        self._note_strings(decode_text(data), path)
        if not path.lower().endswith(SCRIPT_SUFFIXES) and not path.lower().startswith("prefabs/"):
            level = read_level_settings(data, path, GENERATOR_VERSION)[0]
            self.note([level.map, level.legend])
            if level.legend:
                self._read_legend(level.legend)

    def _read_legend(self, path: str) -> None:
        legend = read_legend(self._source.files.read(path), path)[0]
        pieces = [piece for kind in legend.building_types for piece in kind.kit.values()]
        folder = posixpath.dirname(path.replace("\\", "/"))
        self.note([posixpath.join(folder, piece) for piece in pieces if not piece.startswith(BUNDLED_KIT_PREFIX)])
