"""Undo and redo. A step is the inverse of an edit, and applying it gives the step that goes the other way."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from glowtown.editor.document.records import Edit
from glowtown.editor.document.state import State
from glowtown.level.project import GAME_FILE


class _Step(NamedTuple):
    name: str
    edit: Edit


class History:
    """Each edit is one step, unless it is part of a gesture."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._done: list[_Step] = []
        self._undone: list[_Step] = []
        self._gestures: list[_Step] = []

    @property
    def undo_name(self) -> str | None:
        steps = self._gestures[:1] if any(step.edit for step in self._gestures) else self._done
        return steps[-1].name if steps else None

    @property
    def redo_name(self) -> str | None:
        return self._undone[-1].name if self._undone else None

    @property
    def in_gesture(self) -> bool:
        return bool(self._gestures)

    def begin(self, name: str) -> None:
        """Edits until `end` make one step. Gestures nest, and the outermost names it."""
        self._gestures.append(_Step(name, Edit()))

    def end(self) -> None:
        """A gesture that changed nothing leaves no step. With none begun, this does nothing."""
        if self._gestures:
            self._remember(*self._gestures.pop())

    def rewind(self) -> None:
        """Take back the gesture so far, and go on with it: for a line that follows the mouse."""
        if self._gestures:
            name, inverse = self._gestures.pop()
            self._state.apply(inverse)
            self.begin(name)

    def cancel(self) -> None:
        """Take back the gesture, and end it."""
        self.rewind()
        self.end()

    @contextlib.contextmanager
    def gesture(self, name: str) -> Iterator[None]:
        """An error takes its edits back."""
        self.begin(name)
        try:
            yield
        except BaseException:
            self.cancel()
            raise
        self.end()

    def undo(self) -> str | None:
        """Returns the step's name, or None if there is none. It ends any gesture first."""
        return self._move(self._done, self._undone)

    def redo(self) -> str | None:
        return self._move(self._undone, self._done)

    def _do(self, name: str, edit: Edit) -> None:
        self._remember(name, self._state.apply(edit))

    def _remember(self, name: str, inverse: Edit) -> None:
        if self._gestures:
            self._gestures[-1].edit.absorb(inverse)
        elif inverse := self._state.compact(inverse):
            self._done.append(_Step(name, inverse))
            self._undone.clear()

    def _forget_file(self, path: str, renumbers_cells: bool) -> None:
        """Take a file out of every step, so that undoing can't put an older version back."""
        for steps in (self._done, self._undone):
            # Cells are numbered by the old legend, and a working copy would be written over its prefab.
            stale = [
                at
                for at, (_, edit) in enumerate(steps)
                if (renumbers_cells and {"cells", "legend"} & edit.values.keys())
                or ((opened := edit.values.get("open_prefab")) and opened.path == path)
            ]
            del steps[: max(stale, default=-1) + 1]
            for step in steps:
                step.edit.files.pop(path, None)
                if path == GAME_FILE:
                    step.edit.values.pop("game", None)
            steps[:] = [step for step in steps if step.edit]

    def _move(self, source: list[_Step], target: list[_Step]) -> str | None:
        while self._gestures:
            self.end()
        if not source:
            return None
        name, edit = source.pop()
        target.append(_Step(name, self._state.compact(self._state.apply(edit))))
        return name
