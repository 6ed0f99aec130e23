"""The outliner's rows. They are listed again only when the tree changes, and described only when in view."""

import posixpath
from dataclasses import dataclass
from typing import NamedTuple

from glowtown.editor.document.instances import parts_of
from glowtown.editor.document.references import missing_files
from glowtown.editor.viewport import Viewport
from glowtown.level.objects import PlacedObject
from glowtown.publish.named_files import label_of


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
    prefab: bool
    """Whether it is an instance, or a part of one."""
    part: int | None = None
    """For a part of an instance, its number there. The row's id is then the instance's."""


class _Entry(NamedTuple):
    id: int
    depth: int
    part: tuple[int, PlacedObject] | None = None


class Outline:
    version: int

    def __init__(self, viewport: Viewport) -> None:
        self._document = viewport.document
        self._viewport = viewport
        self._watcher = self._document.watch()
        self._search = ""
        self.version = 0
        self._open: set[int] = set()
        self._entries: list[_Entry] | None = None
        """None when they must be listed again."""
        self._places: dict[int, int] = {}
        """Of each object among the entries."""
        self._picked: tuple[int, ...] = ()

    def count(self, search: str) -> int:
        """Call it first in a frame. A search lists the objects that have its words in their name, model or tags."""
        if self._watcher.take().tree or search != self._search:
            self._search = search
            self._entries = None
        return len(self._listed())

    def rows(self, first: int, last: int) -> list[OutlineRow]:
        selected = set(self._viewport.selection.objects)
        entries = self._listed()[first - 1 : last]
        return [self._row(entry, entry.id in selected) for entry in entries if entry.id in self._document]

    def set_open(self, id: int, is_open: bool) -> None:
        (self._open.add if is_open else self._open.discard)(id)
        self._entries = None

    def pick(self, id: int, toggle: bool, extend: bool) -> None:
        selected = self._viewport.selection.objects
        self._listed()
        rows = self._places
        if extend and selected and selected[-1] in rows and id in rows:
            anchor = selected[-1]
            start, end = sorted((rows[anchor], rows[id]))
            self._viewport.select([*(each for each in rows if start <= rows[each] <= end and each != anchor), anchor])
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
        self._listed()
        return self._places[selected[-1]] + 1 if selected[-1] in self._places else None

    def _row(self, entry: _Entry, is_selected: bool) -> OutlineRow:
        document = self._document
        each = entry.id
        if entry.part:
            number, part = entry.part
            missing = bool(missing_files(part, document.has_file))
            detail = "missing" if missing else "in prefab"
            return OutlineRow(each, label_of(part), detail, entry.depth, None, False, missing, True, number)
        placed = document.get(each)
        missing = bool(document.missing(each))
        has_children = document.children(each) or document.resolved(each).children
        is_open = each in self._open if has_children and not self._search else None
        kind = (
            "prefab"
            if placed.prefab
            else "light"
            if placed.light
            else posixpath.basename(placed.model) * bool(placed.name)
        )
        marks = {"missing": missing, "hidden": document.is_hidden(each), "locked": document.is_locked(each)}
        detail = ", ".join(mark for mark, is_on in marks.items() if is_on) or kind
        return OutlineRow(
            each, document.label(each), detail, entry.depth, is_open, is_selected, missing, bool(placed.prefab)
        )

    def _listed(self) -> list[_Entry]:
        if self._entries is None:
            self._entries = self._found() if self._search.strip() else self._unfolded()
            self._places = {entry.id: place for place, entry in enumerate(self._entries) if not entry.part}
            self.version += 1
        return self._entries

    def _found(self) -> list[_Entry]:
        words = self._search.lower().split()
        found = []
        for each in self._document.editable_ids():
            placed = self._document.get(each)
            text = " ".join([self._document.label(each), placed.model, placed.prefab, *placed.tags]).lower()
            if all(word in text for word in words):
                found.append(_Entry(each, 0))
        return found

    def _unfolded(self) -> list[_Entry]:
        document = self._document
        entries: list[_Entry] = []

        def visit(ids: list[int], depth: int) -> None:
            for each in ids:
                entries.append(_Entry(each, depth))
                if each in self._open:
                    for number, (part, below) in enumerate(parts_of(document.resolved(each))):
                        entries.append(_Entry(each, depth + below, (number, part)))
                    visit(document.children(each), depth + 1)

        visit([document.open_prefab.root] if document.open_prefab else document.children(), 0)
        return entries
