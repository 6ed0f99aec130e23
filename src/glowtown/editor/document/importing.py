"""Brings dropped files into a project, in the background."""

import contextlib
import itertools
import posixpath
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from glowtown import archive
from glowtown.archive.paths import clean_path, tidy_path
from glowtown.assets.desktop_converter import DesktopConverter
from glowtown.assets.locating import locate_model
from glowtown.assets.requests import ImportOptions, ModelRequest
from glowtown.core.errors import GlowtownError
from glowtown.core.files import write_together
from glowtown.core.jobs import Job, ThreadPerJob
from glowtown.editor.document.catalogue import kind_by_suffix
from glowtown.editor.document.records import Notice
from glowtown.level.image import decode_image

_OWN_FOLDER = ".model/"
"""What `locate_model` calls the folder of a model that was named directly."""


# Where imported files go in a project. Nothing is overwritten unasked, and a file that is already there is used again.


@dataclass(frozen=True)
class Bundle:
    """A file with its side files, which must stay where they are in relation to it."""

    kind: str
    path: str
    files: dict[str, bytes]
    home: str
    """The name of the folder or the zip that it came in, if it did."""
    already_at: str | None


def _copy_in(project: Path, bundles: list[Bundle], current: archive.Mount | None) -> list[str]:
    """All of them, or none. Returns the path of each in the project."""
    planned: dict[str, bytes] = {}
    paths = [bundle.already_at or _plan(project, bundle, planned, current) for bundle in bundles]
    write_together({project / path: data for path, data in planned.items()})
    return paths


def _plan(project: Path, bundle: Bundle, planned: dict[str, bytes], current: archive.Mount | None) -> str:
    def look(place: str) -> bytes | bool | None:
        """A place that unsaved edits have filled or emptied is in use, whatever the disk has there."""
        data = _look(project, place)
        return (
            False if data is False or (current and (current.read_optional(place) is None) != (data is None)) else data
        )

    taken = {path.lower(): data for path, data in planned.items()}
    for places in _layouts(bundle, _root(project, "scripts" if bundle.kind == "script" else "assets")):
        there = {path: taken.get(place.lower(), look(place)) for path, place in places.items()}
        if all(data is None or data == bundle.files[path] for path, data in there.items()):
            planned |= {places[path]: bundle.files[path] for path, data in there.items() if data is None}
            break
    return places[bundle.path]


def _earlier_places(project: Path, bundle: Bundle, known: Sequence[str]) -> dict[str, str]:
    """If the project has a file that this may be a newer export of: where each of the bundle's would go."""
    spelling = {path.lower(): path for path in known}
    places = next(_layouts(bundle, _root(project, "scripts" if bundle.kind == "script" else "assets")))
    if places[bundle.path].lower() not in spelling:
        name = posixpath.basename(bundle.path).lower()
        namesakes = [path for path in known if posixpath.basename(path).lower() == name]
        # Every pack has its "colormap.png", so within one a name alone means nothing.
        if bundle.home or len(namesakes) != 1:
            return {}
        relative = {path: posixpath.relpath(f"/{path}", posixpath.dirname(f"/{bundle.path}")) for path in bundle.files}
        places = {path: tidy_path(posixpath.join(posixpath.dirname(namesakes[0]), relative[path])) for path in relative}
    if any(clean_path(place) != place for place in places.values()):
        return {}
    return {path: spelling.get(place.lower(), place) for path, place in places.items()}


def _root(project: Path, name: str) -> str:
    """As the project spells it."""
    found = next((entry for entry in sorted(project.iterdir(), reverse=True) if entry.name.lower() == name), None)
    if found and not found.is_dir():
        raise GlowtownError(f"{found}: imported files go in a folder of this name, but it is a file. Rename it.")
    return found.name if found else name


def _layouts(bundle: Bundle, root: str) -> Iterator[dict[str, str]]:
    """Ever more places to try: for each file, its path in the project."""
    paths = list(bundle.files)
    stem, suffix = posixpath.splitext(posixpath.basename(bundle.path))
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    if bundle.home:
        wrapper = f"{bundle.home}/" if all(path.startswith(f"{bundle.home}/") for path in paths) else ""
        for ending in endings:
            yield {path: f"{root}/{bundle.home}{ending}/{path.removeprefix(wrapper)}" for path in paths}
    elif len(paths) == 1:
        yield from ({bundle.path: f"{root}/{stem}{ending}{suffix}"} for ending in endings)
    else:
        # A model that finds its textures beside its own folder keeps a folder of its own.
        own = "" if all(path.startswith(_OWN_FOLDER) for path in paths) else "models/"
        names = {path: own + path.removeprefix(_OWN_FOLDER) if path.startswith(_OWN_FOLDER) else path for path in paths}
        if not own:
            yield {path: f"{root}/{name}" for path, name in names.items()}
        for ending in endings:
            yield {path: f"{root}/{stem}{ending}/{name}" for path, name in names.items()}


def _look(project: Path, path: str) -> bytes | bool | None:
    """A file's bytes, None if the place is free, or False if something else is in the way.

    Names that differ only in case count as one, as they do on other systems.
    """
    place = project
    for part in path.split("/"):
        if not place.is_dir():
            return False
        found = next((entry for entry in place.iterdir() if entry.name.lower() == part.lower()), None)
        if found is None:
            return None
        if found.name != part:
            return False
        place = found
    return place.read_bytes() if place.is_file() else False


# Checking and copying them, on threads.

_MOST_FILES = 2000
_SIDE_SUFFIXES = (".mtl", ".bin")


class Import:
    """One dropped file, folder or zip. The lists are of paths in the project, and are complete once it is done."""

    def __init__(self, source: Path) -> None:
        self.source = source
        self.name = source.name
        self.progress = 0.0
        self.done = self.cancelled = False
        self.error: str | None = None
        """Why nothing was imported."""
        self.warnings: list[str] = []
        self.models: list[str] = []
        self.scripts: list[str] = []
        self.images: list[str] = []
        self.sounds: list[str] = []
        self.newer: dict[str, bytes] = {}
        """While it waits for an answer: the project's files of which it has other versions, and those versions."""
        self.replaced: list[str] = []
        self.answered = threading.Event()

    def answer(self, is_replaced: bool) -> None:
        """Replacing is an edit, and so is left to the caller. Otherwise, both versions are kept."""
        self.replaced = list(self.newer) if is_replaced else []
        self.newer = {}
        self.answered.set()

    def cancel(self) -> None:
        self.cancelled = True
        self.answer(False)

    def notices(self) -> list[Notice]:
        """Of how it ended."""
        if self.error:
            return [Notice(self.error, "info" if self.cancelled else "error")]
        paths = self.models + self.scripts + self.images + self.sounds
        summary = f"Imported {paths[0]}" if len(paths) == 1 else f"Imported {len(paths)} files from {self.name}"
        others = f" and {len(self.replaced) - 1} more" if len(self.replaced) > 1 else ""
        endings = ([summary] if paths else []) + [f"Replaced {path}{others}" for path in self.replaced[:1]]
        return [*(Notice(warning, "warning") for warning in self.warnings), *map(Notice, endings)]


class Importer:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._converter = DesktopConverter()
        self._imports: list[Import] = []
        self._converting = threading.Semaphore(2)
        self._copying = threading.Lock()
        self._current: archive.Mount | None = None
        self._listed: Callable[[], Sequence[str]] = tuple

    def ask_before_doubling(self, current: archive.Mount, listed: Callable[[], Sequence[str]]) -> None:
        """From now on, a newer version of one of the project's files waits for `Import.answer`."""
        self._current = current
        self._listed = listed

    @property
    def active(self) -> list[Import]:
        return [each for each in self._imports if not each.done]

    def start(self, paths: Iterable[Path]) -> list[Import]:
        """One for each path, except that files which come with a model among them, such as its .mtl, get none."""
        dropped = [Path(path).absolute() for path in dict.fromkeys(paths)]
        beside_models = {path.parent for path in dropped if kind_by_suffix(path.name) == "model"}
        near_models = [path for path in dropped if path.parent in beside_models]
        side_files = {path for path in near_models if path.suffix.lower() in _SIDE_SUFFIXES}
        started = [Import(path) for path in dropped if path not in side_files]
        self._imports += started
        for each in started:
            ThreadPerJob().submit(self._run(each, self._listed()))
        return started

    def take_finished(self) -> list[Import]:
        finished = [each for each in self._imports if each.done]
        self._imports = [each for each in self._imports if each not in finished]
        return finished

    def close(self) -> None:
        for each in self._imports:
            each.cancel()
        with self._copying:  # so that no model is left without its side files
            self._converter.close()

    def _run(self, job: Import, known: Sequence[str]) -> Job[None]:
        try:
            with self._converting, contextlib.ExitStack() as stack:
                bundles = yield from self._check_all(job, stack)
            bundles = self._without_replacements(job, bundles, known)
            with self._copying:
                _stop_if_cancelled(job)
                paths = _copy_in(self._folder, bundles, self._current)
            for bundle, path in zip(bundles, paths, strict=True):
                getattr(job, f"{bundle.kind}s").append(path)
        except GlowtownError as error:
            job.error = str(error)
        except Exception as error:  # on a thread it would go unseen, and the import would seem to have worked
            job.error = f"{job.source}: could not be imported ({error!r})."
        finally:
            job.progress = 1.0
            job.done = True

    def _without_replacements(self, job: Import, bundles: list[Bundle], known: Sequence[str]) -> list[Bundle]:
        """It waits for the user if any are newer versions. One that the project has exactly is used where it is."""
        if (current := self._current) is None:
            return bundles
        newer: dict[str, bytes] = {}
        others = []
        for bundle in bundles:
            places = {} if bundle.already_at else _earlier_places(self._folder, bundle, known)
            files = {place: bundle.files[path] for path, place in places.items()}
            differing = {place: data for place, data in files.items() if current.read_optional(place) != data}
            newer |= differing
            if not differing:
                others.append(replace(bundle, already_at=places[bundle.path]) if places else bundle)
        if not newer:
            return others
        job.newer = newer
        job.answered.wait()
        return [bundle for bundle in others if not bundle.already_at] if job.replaced else bundles

    def _check_all(self, job: Import, stack: contextlib.ExitStack) -> Job[list[Bundle]]:
        """In a folder or a zip, a bad file is left out with a warning."""
        mount, paths, home = self._open(job, stack)
        bundles: list[Bundle] = []
        failures: list[str] = []
        used: set[str] = set()
        for index, path in enumerate(paths):
            if path.lower() in used and kind_by_suffix(path) != "model":
                continue
            try:
                files = yield from self._check(job, mount, path, index, len(paths))
            except GlowtownError as error:
                failures.append(str(error))
            else:
                used.update(map(str.lower, files))
                bundles.append(Bundle(kind_by_suffix(path) or "", path, files, home, self._within_project(mount, path)))
            _stop_if_cancelled(job)
        if not bundles:
            raise GlowtownError("\n".join(failures))
        job.warnings += failures
        return bundles

    def _open(self, job: Import, stack: contextlib.ExitStack) -> tuple[archive.Mount, list[str], str]:
        """A mount, the files to import from it with models first, and a name for a folder of them, if they need one."""
        settings = archive.Settings(warn=job.warnings.append)
        if kind_by_suffix(job.name) == "model" and job.source.is_file():
            if (source := job.source.resolve()).is_relative_to(project := self._folder.resolve()):
                return archive.locate(str(project), settings).mount, [source.relative_to(project).as_posix()], ""
            mount, path = locate_model(str(job.source), settings)
            stack.callback(mount.close)
            return mount, [path], ""
        location = archive.locate(str(job.source), settings)
        stack.callback(location.mount.close)
        listed = [location.file] if location.file else location.mount.files() or []
        shown = [path for path in listed if location.file or not any(part[0] == "." for part in path.split("/"))]
        paths = sorted(filter(kind_by_suffix, shown), key=lambda path: kind_by_suffix(path) != "model")
        if not paths:
            problem = "Glowtown can't use this kind of file" if location.file else "nothing in it can be imported"
            raise GlowtownError(
                f"{job.source}: {problem}. Drop models, scripts, images or sounds, or a folder or zip of them."
            )
        if len(paths) > _MOST_FILES:
            raise GlowtownError(f"{job.source}: the limit is {_MOST_FILES:,} files at once. Drop a smaller folder.")
        return location.mount, paths, "" if location.file else job.source.stem if job.source.is_file() else job.name

    def _check(self, job: Import, mount: archive.Mount, path: str, index: int, count: int) -> Job[dict[str, bytes]]:
        """The file and its side files, by their paths in the mount."""
        files = {path: mount.read(path)}
        name = mount.describe(path)
        kind = kind_by_suffix(path)

        def read_and_keep(wanted: str) -> bytes | None:
            data = files[wanted] if wanted in files else mount.read_optional(wanted)
            if data is not None:
                files[posixpath.normpath(wanted)] = data
            return data

        if kind == "model":
            request = ModelRequest(f"import:{name}", ImportOptions(), mount, path)
            with contextlib.closing(self._converter.convert(request, read_and_keep)) as converting:
                for progress in converting:
                    job.progress = max(job.progress, min((index + progress) / count, 0.99))
                    _stop_if_cancelled(job)
                    yield job.progress
        elif kind == "image":
            decode_image(files[path], name)
        elif kind == "sound":
            from glowtown.sound._desktop.decoding import open_sound

            try:
                open_sound(files[path])
            except ValueError as error:
                raise GlowtownError(f"{name}: this sound can't be played: {error}. Save it as WAV or OGG.") from None
        elif b"\0" in files[path] and not files[path].startswith((b"\xff\xfe", b"\xfe\xff")):
            raise GlowtownError(f"{name}: this is not a text file. A script is Lua or Python source.")
        job.progress = min((index + 1) / count, 0.99)
        return files

    def _within_project(self, mount: archive.Mount, path: str) -> str | None:
        local = mount.local_path(path)
        project = self._folder.resolve()
        if local is None or local.suffix.lower() == ".zip" or not local.resolve().is_relative_to(project):
            return None
        return local.resolve().relative_to(project).as_posix()


def _stop_if_cancelled(job: Import) -> None:
    if job.cancelled:
        raise GlowtownError(f"Importing {job.name} was cancelled.")
