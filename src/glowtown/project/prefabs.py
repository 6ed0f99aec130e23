"""Reads prefabs, and fills in the objects that name them."""

from collections.abc import Callable
from dataclasses import replace

from glowtown.archive.mount import Mount
from glowtown.core.errors import GlowtownError, suggest
from glowtown.level.components import SHAPES
from glowtown.level.objects import PlacedObject, prefab_name, prefab_path
from glowtown.level.project import read_prefab


class Prefabs:
    def __init__(self, files: Mount, read: Callable[[str], bytes | None], warn: Callable[[str], None]) -> None:
        """Files are read through `read`, so that the owner learns which are used."""
        self.known: dict[str, PlacedObject] = {}
        """Those that have been read, by path. Clear it when one changes."""
        self._files = files
        self._read = read
        self._warn = warn

    def resolved(self, placed: PlacedObject, within: tuple[str, ...] = ()) -> PlacedObject:
        """With its prefab, and those of its children, filled in."""
        if placed.children:
            placed = replace(placed, children=tuple(self.resolved(child, within) for child in placed.children))
        return placed.over(self.named(placed.prefab, within)) if placed.prefab else placed

    def named(self, name: str, within: tuple[str, ...] = ()) -> PlacedObject:
        """With the prefabs in it filled in. `within` are those that led to it."""
        path = prefab_path(name)
        name = prefab_name(name)
        if path in self.known:
            return self.known[path]
        place = self._files.describe(path)
        if name in within:
            raise GlowtownError(f"{place}: this prefab contains itself ({' > '.join((*within, name))}). Take it out.")
        if (data := self._read(path)) is None:
            files = [file for file in self._files.files() or [] if file.lower().startswith("prefabs/")]
            fix = suggest(name, [*SHAPES, *map(prefab_name, files)])
            raise GlowtownError(f'{place}: there is no shape or prefab "{name}". {fix}')
        prefab, notes = read_prefab(data, place)
        for note in notes:
            self._warn(note)
        self.known[path] = self.resolved(prefab, (*within, name))
        return self.known[path]
