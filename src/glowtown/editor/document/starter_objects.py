"""Moves the `empty` template's objects into a town that is started or painted round them, as `glowtown new` would."""

from dataclasses import replace

import numpy as np

from glowtown.editor.document.document import Document
from glowtown.editor.document.records import Edit, Item
from glowtown.level.objects import PlacedObject
from glowtown.publish.new_project import FLOOR, moved_by, start_of, template_objects


class StarterObjects:
    """A map replaces the floor. The rest then keep to the town's start, until the user moves the hero."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._state = document._state
        self._template = template_objects("empty")
        self._seen = self._state.level_path, document.cells

    def follow_map(self) -> bool:
        """Once a frame. What it does is part of the step that changed the map. Returns whether the floor went."""
        document = self._document
        level, before = self._seen
        if document.cells is before or document.in_gesture:
            return False
        self._seen = self._state.level_path, document.cells
        is_new_step = document._done and not document._undone and "cells" in document._done[-1].edit.values
        if level != self._state.level_path or not (is_new_step and document.cells.size):
            return False
        names = {each.name for each in self._template}
        objects = self._state.level_objects()
        named = {key: item for key, item in objects.items() if item.placed.name in names}
        if not named:
            return False
        metres = document.settings.cell_metres
        old = start_of(before, metres) if before.size else (0.0, 0.0)
        new = start_of(document.cells, metres)
        usual = [moved_by(each, *old) for each in self._template]
        untouched = {key: item for key, item in named.items() if any(_is_like(item.placed, each) for each in usual)}
        floors = [key for key, item in untouched.items() if item.placed.name == FLOOR]
        changes: dict[int, Item | None] = {}
        if before.size:
            moving = list(untouched) if any(item.placed.name == "hero" for item in untouched.values()) else []
        else:
            # All that stood on the floor goes along. A floor that holds other objects is the user's own.
            floors = [key for key in floors if not document.children(key)]
            moving = document.children() if floors else []
        for key in moving:
            if (item := objects.get(key)) and item.parent is None:
                changes[key] = replace(item, placed=moved_by(item.placed, new[0] - old[0], new[1] - old[1]))
        gone = [] if before.size else floors
        document._done[-1].edit.absorb(self._state.apply(Edit(changes | dict.fromkeys(gone))))
        return bool(gone)


def _is_like(placed: PlacedObject, other: PlacedObject) -> bool:
    return placed.name == other.name and np.allclose(placed.position, other.position, rtol=0, atol=0.001)
