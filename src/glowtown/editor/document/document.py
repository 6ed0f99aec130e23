"""The interface. Bad arguments raise ValueError or TypeError, and files GlowtownError; then nothing has changed.

Result types, all importable from `glowtown.editor.document` once the implementation lands:

Changes: objects (set of ids that were added, changed, deleted, or moved by a parent), tree (bool: added, deleted,
    reparented or renamed), city (`level()` is another), settings, models (import options) (bools). A watcher's first has all.
Notice: message, level ("info" | "warning" | "error").
BuildingInfo: x, y, width, height, type, floors, material, pin (its id or None).   WallInfo: x, y, storey, opening, damage.
level.pins.Pin: id, x, y, width, height, type, floors, material, walls; level.pins.MATERIALS, OPENINGS; level.ponds.PondSettings
Import: name, progress (0..1), done, error (str | None), warnings, models, scripts, images, sounds (project paths), cancel().
Task: name, status (a line), done, error (str | None), output (Path), cancel().
Snapshot: request (game.sources.Request, for `game.runtime.load`; use dataclasses.replace to set warn), close().
Recovery: time (seconds since the epoch), files.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

Cell = tuple[int, int]


class Document:
    folder: Path
    level_path: str
    mount: Any  # archive.Mount of the folder, for loading assets
    revision: int  # rises with every change
    game: Any  # GameSettings
    settings: Any  # LevelSettings, with .pins and .ponds, and without objects
    legend: Any  # Legend; legend.meanings are the paints
    cells: Any  # read-only uint8 [y, x]; 0 x 0 with no map
    importer: Any  # .start(paths) -> list[Import], one for each path; .active: list[Import]. Keep them and check .done
    tasks: list[Any]  # running Tasks. `poll` reports how each Task and Import ends.
    dirty: bool
    conflicts: list[str]  # files changed on disk under unsaved edits
    recovery: Any  # Recovery | None
    undo_name: str | None
    redo_name: str | None

    @staticmethod
    def open(folder: Path | str, level: str | None = None) -> "Document": ...
    def watch(self) -> Any: "A Watcher, whose `take()` gives the Changes since it was last called."
    def poll(self) -> list[Any]: "Once a frame: disk changes, autosave, imports and tasks. Returns Notices."
    def close(self, discard: bool = False) -> None: "Unless `discard`, unsaved edits are left for recovery."

    # Undo. Every edit is one step, unless it is within begin and end, which nest.
    def begin(self, name: str) -> None: ...
    def end(self) -> None: ...
    def cancel(self) -> None: "Take back the gesture, and end it."
    def rewind(self) -> None: "Take back the gesture so far, and go on with it: for previews of lines and rectangles."
    def gesture(self, name: str) -> Any: "A context manager, which takes its edits back on an error."
    def undo(self) -> str | None: ...
    def redo(self) -> str | None: ...

    # Objects. `id in document` works. A pose is ten floats: position, quaternion, scale.
    def ids(self) -> list[int]: "All, each parent before its children, in the outliner's order."
    def children(self, parent: int | None = None) -> list[int]: ...
    def parent(self, object_id: int) -> int | None: ...
    def get(self, object_id: int) -> Any: "The PlacedObject as written, without children."
    def resolved(self, object_id: int) -> Any: "With its prefab filled in. Its children are only the prefab's."
    def prefab(self, name: str) -> Any: "Resolved. Raises GlowtownError."
    def label(self, object_id: int) -> str: "Its name, or that of its model or prefab."
    def missing(self, object_id: int) -> list[str]: "The files that it names and that aren't there."
    def local_pose(self, object_id: int) -> Sequence[float]: ...
    def world_pose(self, object_id: int) -> Sequence[float]: ...
    def topmost(self, ids: Iterable[int]) -> list[int]: "Those with no ancestor among them."
    def add(self, values: Mapping[str, Any], parent: int | None = None) -> int: "`values` as in level.json."
    def delete(self, ids: Iterable[int]) -> None: ...
    def duplicate(self, ids: Iterable[int]) -> list[int]: ...
    def copy(self, ids: Iterable[int]) -> str: ...
    def paste(self, text: str, parent: int | None = None) -> list[int]: ...
    def set(self, ids: int | Iterable[int], field: str, value: Any) -> None:
        """"name", "position", "body.mass", "data.key"...; "body" takes a table ({} for the usual) or None."""
    def set_world_poses(self, poses: Mapping[int, Sequence[float]], name: str = "Move") -> None: ...
    def set_parent(self, ids: Iterable[int], parent: int | None) -> None: ...
    def make_prefab(self, object_id: int, name: str | None = None) -> str: "Returns its path."

    # The map. Cells are (x, y), and may lie off it. `paint` is one of `legend.meanings`.
    def level(self) -> Any: "The Level: the same object until it changes."
    def city(self) -> Any: "The CityModel of `level()`, cached. Don't damage it."
    def paint_stroke(self, cells: Sequence[Cell], paint: str, size: int = 1) -> None: "A square brush, joining the cells."
    def paint_line(self, start: Cell, end: Cell, paint: str, size: int = 1) -> None: ...
    def paint_rectangle(self, corner: Cell, opposite: Cell, paint: str) -> None: "Filled, both corners included."
    def paint_fill(self, cell: Cell, paint: str) -> None: ...
    def replace_map(self, image: Path) -> None: ...
    def start_map(self, width: int = 64, height: int = 64) -> None: ...

    # Settings
    def set_setting(self, field: str, value: Any) -> None: "Any `setting` of LevelSettings but generator."
    def add_pond(self, position: Sequence[float], radius: float = 4, depth: float = 0.8) -> int: "Returns its index."
    def set_pond(self, index: int, field: str, value: Any) -> None: ...
    def remove_pond(self, index: int) -> None: ...
    def import_options(self, model: str) -> Any: "ModelSettings"
    def set_import_option(self, model: str, field: str, value: Any) -> None: ...
    def assets(self) -> Mapping[str, Sequence[str]]:
        """Paths by kind: model, prefab, script, image, sound, level, legend. The same object until that changes."""

    # Pins
    def building_at(self, cell: Cell) -> Any: "BuildingInfo | None"
    def set_building(self, cell: Cell, field: str, value: Any) -> None: "type, floors or material. It pins the building."
    def pin(self, cell: Cell) -> int: ...
    def wall_at(self, place: tuple[int, int, int]) -> Any: "WallInfo | None, from x, y and storey."
    def set_wall(self, place: tuple[int, int, int], field: str, value: Any) -> None:
        """opening ("door", "window" or "plain") or damage (0 to 1, which is gone)."""
    def unpin(self, pin_id: int) -> None: ...
    def orphans(self) -> list[Any]: "Pins whose paint is gone."

    # Files
    def save(self) -> list[str]: "The files written. Raises GlowtownError on a conflict or a full disk."
    def resolve(self, path: str, keep: str) -> None: "`keep` is mine or theirs."
    def recover(self) -> None: ...
    def discard_recovery(self) -> None: ...
    def snapshot(self) -> Any: "The unsaved state, starting in this level, for Play."
    def export(self, output: Path) -> Any: "A Task that writes a .glb."
    def pack(self, output: Path) -> Any: ...
    def publish(self, output: Path) -> Any: ...
