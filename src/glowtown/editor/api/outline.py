"""The outliner's rows. They are listed again only when the tree changes, and described only when in view."""

import posixpath
from dataclasses import dataclass

from glowtown.editor.viewport import Viewport


@dataclass(frozen=True)
class OutlineRow:
    id: int
    label: str
    detail: str
    depth: int
    open: bool | None
    """None if it has no children."""
    selected: bool
    missing: bool


class Outline:
    version: int

    def __init__(self, viewport: Viewport) -> None:
        self._document = viewport.document
        self._viewport = viewport
        self._watcher = self._document.watch()
        self._search = ""
        self.version = 0
        self._open: set[int] = set()
        self._depths: dict[int, int] | None = None
        """Of the rows, in order. None when they must be listed again."""
        self._ids: list[int] = []
        self._picked: tuple[int, ...] = ()

    def count(self, search: str) -> int:
        """Call it first in a frame. A search lists the objects that have its words in their name, model or tags."""
        if self._watcher.take().tree or search != self._search:
            self._search = search
            self._depths = None
        return len(self._listed())

    def rows(self, first: int, last: int) -> list[OutlineRow]:
        document = self._document
        depths = self._listed()
        selected = set(self._viewport.selection.objects)
        rows = []
        for each in filter(document.__contains__, self._ids[first - 1 : last]):
            placed = document.get(each)
            missing = bool(document.missing(each))
            is_open = each in self._open if document.children(each) and not self._search else None
            kind = "light" if placed.light else posixpath.basename(placed.model) if placed.name else ""
            detail = "missing" if missing else "prefab" if placed.prefab else kind
            row = OutlineRow(each, document.label(each), detail, depths[each], is_open, each in selected, missing)
            rows.append(row)
        return rows

    def set_open(self, id: int, is_open: bool) -> None:
        (self._open.add if is_open else self._open.discard)(id)
        self._depths = None

    def pick(self, id: int, toggle: bool, extend: bool) -> None:
        selected = self._viewport.selection.objects
        rows = self._listed()
        if extend and selected and selected[-1] in rows and id in rows:
            anchor = selected[-1]
            start, end = sorted((self._ids.index(anchor), self._ids.index(id)))
            self._viewport.select([*(each for each in self._ids[start : end + 1] if each != anchor), anchor])
        elif toggle:
            self._viewport.select([each for each in selected if each != id] + [id] * (id not in selected))
        else:
            self._viewport.select([id])
        self._picked = self._viewport.selection.objects

    def newly_selected(self) -> int | None:
        """The row of an object that has just been selected somewhere else. Its parents are opened."""
        selected = self._viewport.selection.objects
        is_new = selected != self._picked
        self._picked = selected
        if not (is_new and selected and selected[-1] in self._document):
            return None
        parent = self._document.parent(selected[-1])
        while parent is not None:
            if parent not in self._open:
                self.set_open(parent, True)
            parent = self._document.parent(parent)
        return self._ids.index(selected[-1]) + 1 if selected[-1] in self._listed() else None

    def _listed(self) -> dict[int, int]:
        if self._depths is None:
            self._depths = self._found() if self._search.strip() else self._unfolded()
            self._ids = list(self._depths)
            self.version += 1
        return self._depths

    def _found(self) -> dict[int, int]:
        words = self._search.lower().split()
        found = {}
        for each in self._document.ids():
            placed = self._document.get(each)
            text = " ".join([self._document.label(each), placed.model, placed.prefab, *placed.tags]).lower()
            if all(word in text for word in words):
                found[each] = 0
        return found

    def _unfolded(self) -> dict[int, int]:
        depths: dict[int, int] = {}

        def visit(parent: int | None, depth: int) -> None:
            for each in self._document.children(parent):
                depths[each] = depth
                if each in self._open and each in self._document:
                    visit(each, depth + 1)

        visit(None, 0)
        return depths
