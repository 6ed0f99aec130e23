"""What the start screen has as `self`: recent projects, and making a new one in the background."""

# os.path, unlike pathlib, raises nothing for a half-typed name.
# ruff: noqa: PTH100, PTH111, PTH112, PTH118

import os
from dataclasses import dataclass
from pathlib import Path

from glowtown.core.api import python_only
from glowtown.core.claims import temporary_folder
from glowtown.core.errors import GlowtownError
from glowtown.core.files import refuse_device_name
from glowtown.core.jobs import Job, Pending, ThreadPerJob
from glowtown.editor.api.editor import Editor
from glowtown.editor.document.catalogue import kind_by_suffix
from glowtown.editor.document.opening import NEW_MAP_CELLS, is_project
from glowtown.editor.document.pictures import blank_png
from glowtown.editor.document.records import Notice
from glowtown.editor.recent import recent_projects
from glowtown.level.legend import DEFAULT_LEGEND
from glowtown.level.project import GAME_FILE
from glowtown.osm.place import Region, import_place, is_osm
from glowtown.osm.reading import has_osm_name
from glowtown.project.sources import Request
from glowtown.publish.new_project import check_new_project, create_project, parse_centre

BLANK = "blank"
"""The `city` template, on bare ground."""


@dataclass(frozen=True)
class Listed:
    name: str
    path: str
    kind: str
    """project, folder, map or legend."""


@dataclass(frozen=True)
class Work:
    text: str
    share: float


@dataclass(frozen=True)
class Choice:
    folder: Path
    notices: tuple[Notice, ...] = ()
    """For the editor's console."""


class _CancelledError(Exception):
    pass


class Start:
    map: str
    """A picture or an OpenStreetMap file to start from, or empty text. So are the next three, as they were typed."""
    legend: str
    centre: str
    metres: str
    problem: str

    def __init__(self, problem: str) -> None:
        self.map = self.legend = self.centre = self.metres = ""
        self.problem = problem
        self._choice: Choice | None = None
        self._making: Pending[Choice] | None = None
        self._work = Work("", 0)
        self._is_cancelled = False

    @property
    def here(self) -> str:
        return str(Path.cwd())

    @property
    def home(self) -> str:
        return str(Path.home())

    @property
    def is_real_place(self) -> bool:
        return bool(self.map) and is_osm(_expanded(self.map))

    @property
    def work(self) -> Work | None:
        """While a project is being made."""
        return self._work if self._making else None

    def recent(self) -> list[Listed]:
        return [Listed(folder.name, str(folder), "project") for folder in recent_projects()]

    def resolved(self, folder: str, name: str) -> str:
        return os.path.abspath(os.path.join(_expanded(folder), _expanded(name)))

    def entries(self, folder: str) -> list[Listed]:
        """Its folders, and then its maps and legends."""
        try:
            with os.scandir(folder) as listing:
                kinds = [(each, _kind_of(each.path)) for each in listing if each.name[0] != "."]
        except (OSError, ValueError):
            self.problem = f"{folder}: cannot be listed. Check its name and permissions."
            return []
        found = [Listed(each.name, each.path, kind) for each, kind in kinds if kind]
        return sorted(found, key=lambda each: (each.kind in ("map", "legend"), each.name.lower()))

    def open(self, folder: str) -> None:
        if _kind_of(folder) == "project":
            self._choice = Choice(Path(folder))
        else:
            self.problem = f"{folder}: there is no {GAME_FILE} here, so it is not a project."

    def create(self, parent: str, name: str, template: str) -> None:
        if not self._making:
            self.problem = ""
            self._is_cancelled = False
            self._work = Work("Making the project", 0)
            self._making = ThreadPerJob().submit(self._make(parent, name.strip(), template))

    def cancel(self) -> None:
        """It stops when the map is next read from. A project that is being written is finished."""
        self._is_cancelled = True

    @python_only
    def drop(self, path: Path) -> None:
        self.problem = ""
        kind = _kind_of(str(path))
        if kind in ("project", "folder") or path.name.lower() == GAME_FILE:
            self.open(str(path if path.is_dir() else path.parent))
        elif kind == "legend":
            self.legend = str(path)
        elif kind == "map" or is_osm(str(path)):
            self.map = str(path)
        else:
            self.problem = f"{path.name}: drop a project's folder, a picture, an OpenStreetMap file or a legend."

    @python_only
    def poll(self) -> Choice | None:
        """The project to edit, once there is one."""
        if (making := self._making) and making.done():
            self._making = None
            try:
                self._choice = making.result()
            except (GlowtownError, ValueError) as error:
                self.problem = str(error)
            except _CancelledError:
                pass
        return self._choice

    def _make(self, parent: str, name: str, template: str) -> Job[Choice]:
        if not name.strip(".") or set(name) & set('/\\:*?"<>|'):
            raise ValueError(f'"{name}" can\'t be the name of a folder. Use letters, digits, - and _.')
        refuse_device_name(name)
        folder = Path(self.resolved(parent, name))
        is_blank = template == BLANK
        template = "city" if is_blank else template
        check_new_project(folder, template, python=False)
        source = _expanded(self.map)
        place = import_place(source, self._region(), self._report) if self.is_real_place else None
        yield 0.9
        self._work = Work("Building the town", 0.9)
        with temporary_folder() as scratch:
            if is_blank and not source:
                (blank := scratch / "map.png").write_bytes(blank_png(NEW_MAP_CELLS, NEW_MAP_CELLS, DEFAULT_LEGEND))
                source = str(blank)
            legend = _expanded(self.legend) if self.map and not place else ""
            request = Request(source or None, legend=legend or None, progress=self._report)
            warnings = create_project(folder, template, request, Editor, place=place)
        made = Notice(f"Made {folder}. {place.summary if place else ''}".strip())
        return Choice(folder, (made, *(Notice(warning, "warning") for warning in warnings)))

    def _region(self) -> Region:
        if self.metres.strip() and not self.metres.strip().isdecimal():
            raise ValueError(f'"{self.metres}" is not a size. Write the side of the map in whole metres, like 600.')
        metres = float(self.metres) if self.metres.strip() else None
        return Region(parse_centre(self.centre) if self.centre.strip() else None, metres)

    def _report(self, name: str, done: int, total: int | None) -> None:
        if self._is_cancelled:
            raise _CancelledError
        share = done / total if total else 0
        self._work = Work("Painting the map" if share >= 1 else f"Reading {Path(name).name}", 0.8 * share)


def _expanded(path: str) -> str:
    return os.path.expanduser(path.strip())


def _kind_of(path: str) -> str | None:
    if os.path.isdir(path):
        try:
            return "project" if is_project(Path(path)) else "folder"
        except GlowtownError:
            return "folder"
    if path.lower().endswith(".toml"):
        return "legend"
    return "map" if kind_by_suffix(path) == "image" or has_osm_name(path) else None
