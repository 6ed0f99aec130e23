"""The project's levels, as the panels see them."""

from collections.abc import Callable
from dataclasses import dataclass

from glowtown.core.api import python_only
from glowtown.editor.api.edits import Edits
from glowtown.editor.api.legend import LegendApi
from glowtown.editor.document.legends import ProjectLegends
from glowtown.editor.document.levels import ProjectLevels
from glowtown.editor.document.starter_objects import StarterObjects
from glowtown.editor.viewport import Viewport
from glowtown.editor.viewport.state import Selection
from glowtown.project.sources import level_name


@dataclass(frozen=True)
class LevelInfo:
    name: str
    path: str
    is_open: bool
    is_first: bool


class Levels:
    """Each change returns whether it was made. If it wasn't, the log says why."""

    legend: LegendApi
    wants_another_project: bool
    """Whether quitting should lead to the start screen."""

    def __init__(self, viewport: Viewport, edits: Edits) -> None:
        self._viewport = viewport
        self._edits = edits
        self._levels = ProjectLevels(viewport.document)
        self._starters = StarterObjects(viewport.document)
        self._shown = self._levels.current
        self.legend = LegendApi(viewport, edits, ProjectLegends(viewport.document, self._levels))
        self.wants_another_project = False

    def listed(self) -> list[LevelInfo]:
        levels = self._levels
        paths = self._edits.attempt(levels.paths) or []
        return [LevelInfo(level_name(path), path, path == levels.current, path == levels.first) for path in paths]

    def open(self, path: str) -> bool:
        return self._change(lambda: self._levels.open(path))

    def add(self, name: str, cells: int) -> bool:
        return self._change(lambda: self._levels.add(name.strip(), cells))

    def duplicate(self, path: str, name: str) -> bool:
        return self._change(lambda: self._levels.duplicate(path, name.strip()))

    def rename(self, path: str, name: str) -> bool:
        is_done = self._change(lambda: self._levels.rename(path, name.strip()))
        if is_done and name.strip() != level_name(path):
            self._warn_of_scripts(level_name(path))
        return is_done

    def delete(self, path: str) -> bool:
        if is_done := self._change(lambda: self._levels.delete(path)):
            self._warn_of_scripts(level_name(path))
        return is_done

    def start_in(self, path: str) -> bool:
        return self._change(lambda: self._levels.start_in(path))

    @python_only
    def follow_document(self) -> None:
        """Once a frame, after any edits."""
        self._edits.attempt(self._levels.follow_undo)
        if self._starters.follow_map():
            self._viewport.notify("The ground has replaced the floor, and its objects have moved to the start.", "info")
        if self._shown != self._levels.current:
            self._shown = self._levels.current
            self._viewport.context.selection = Selection()
            self._viewport.frame_selection()

    def _change(self, action: Callable[[], None]) -> bool:
        refusals = self._edits.refusals
        self._edits.alone(action)
        return refusals == self._edits.refusals

    def _warn_of_scripts(self, name: str) -> None:
        if scripts := self._edits.attempt(self._levels.scripts_naming, name):
            message = f'"{name}" is still written in {", ".join(scripts)}. Change it there if it means the level.'
            self._viewport.notify(message, "warning")
