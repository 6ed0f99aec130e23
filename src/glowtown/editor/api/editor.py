"""The `editor` that a project's own panels, and the console, see."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from glowtown.core import checks
from glowtown.core.api import Data
from glowtown.core.fields import settings_of
from glowtown.editor.api.commands import Command, Commands
from glowtown.editor.api.edits import Edits
from glowtown.editor.api.log import Level, Log
from glowtown.editor.viewport import Viewport
from glowtown.level.components import PARTS
from glowtown.level.objects import PlacedObject
from glowtown.scripting import Script

_FIELDS = (
    *settings_of(PlacedObject),
    *PARTS,
    *(f"{part}.{name}" for part, schema in PARTS.items() for name in settings_of(schema)),
)


class Editor:
    """The level that is being edited. Objects are known by ids, which last until the editor closes.

    The edits of one frame, or of one drag of a widget, are one undo step. One that is refused shows a message,
    changes nothing and returns nil.
    """

    def __init__(
        self, viewport: Viewport, edits: Edits, commands: Commands, log: Log, caller: Callable[[], Script | None]
    ) -> None:
        self._document = viewport.document
        self._viewport = viewport
        self._edits = edits
        self._commands = commands
        self._log = log
        self._caller = caller

    @property
    def selection(self) -> list[int]:
        """The ids of the selected objects. Assign a list to change the selection."""
        return list(self._viewport.selection.objects)

    @selection.setter
    def selection(self, ids: Sequence[int]) -> None:
        self._viewport.select(ids)

    @property
    def playing(self) -> bool:
        """Whether the level is being played in the editor."""
        return self._viewport.playing

    def objects(self) -> list[int]:
        """The id of every object in the level, or in the prefab that is open, each parent before its children."""
        return self._document.editable_ids()

    def get(self, id: int, field: str) -> Data:
        """An object's field as a level file names it, such as "position", "body.mass" or "data.score", or "parent"."""
        part, _, key = field.partition(".")
        if part != "data":
            checks.choice(field, "field", (*_FIELDS, "parent"))
        if id not in self._document:
            return None
        if field == "parent":
            return self._document.parent(id)
        value = getattr(self._document.resolved(id), part)
        if part in PARTS and value:
            value = {name: getattr(value, name) for name in settings_of(value)}
        return _plain(value.get(key) if key and value is not None else value)

    def set(self, ids: int | Sequence[int], field: str, value: Data) -> None:
        """Change a field of one object, or of several. "body", "light" and "sound" take a table, or nil for none."""
        ids = [ids] if isinstance(ids, int) else ids
        if field == "parent":
            self._edits.edit("Parent", self._document.set_parent, ids, value)
        else:
            self._edits.edit(f"Set {field}", self._document.set, ids, field, _listed(field, value), held=True)

    def add(self, fields: Mapping[str, Data]) -> int | None:
        """Add an object with these fields, such as `{model = "box", position = {0, 1, 0}}`. Returns its id."""
        return self._edits.edit("Add", self._document.add, {key: _listed(key, value) for key, value in fields.items()})

    def place(self, path: str) -> int | None:
        """Stand a shape, a model or "prefabs/NAME.json" in the middle of the view, and select it. Returns its id."""
        return self._edits.edit("Add", self._viewport.placing.place, path)

    def delete(self, ids: int | Sequence[int]) -> None:
        """Remove one object or several from the level, with their children."""
        self._edits.edit("Delete", self._document.delete, [ids] if isinstance(ids, int) else ids)

    def paint(self, paint: str, x: int, y: int, width: int = 1, height: int = 1) -> None:
        """Fill a rectangle of the map's cells with one of the legend's meanings, such as "road"."""
        opposite = x + checks.whole(width, "width", 1) - 1, y + checks.whole(height, "height", 1) - 1
        self._edits.edit("Paint", self._document.paint_rectangle, (x, y), opposite, paint)

    def assets(self, kind: Literal["model", "prefab", "script", "image", "sound"]) -> list[str]:
        """The paths of the project's files of one kind."""
        return list(self._document.assets().get(kind, ()))

    def notify(self, message: str, severity: Level = "info") -> None:
        """Show a message in the status line and the console."""
        self._log.add(message, severity)

    def command(
        self,
        name: str,
        run: Callable[[], Any],
        *,
        shortcut: str | Sequence[str] = (),
        menu: str = "",
        when: Callable[[], Any] | None = None,
        in_play: bool = False,
    ) -> None:
        """Add a command to the palette, and to a `menu`, which may be new.

        It is available if `when` returns true, and during play only with `in_play`.
        """
        shortcuts = [shortcut] if isinstance(shortcut, str) else shortcut
        self._commands.add(Command(name, run, shortcuts, menu, when, in_play, self._caller()))

    def run(self, name: str) -> bool:
        """Run a command, such as "Save", if it is available. Returns whether it was."""
        return self._commands.run(name)


def _listed(field: str, value: Any) -> Any:
    """Lua's vectors arrive with named keys, and so does its empty list."""
    if isinstance(value, dict) and not field.startswith("data"):
        if value.keys() in ({*"xyz"}, {*"xyzw"}) or (field in ("tags", "children") and not value):
            return [value[axis] for axis in "xyzw"[: len(value)]]
        return {key: _listed(key, item) for key, item in value.items()}
    return value


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [*map(_plain, value)] if isinstance(value, list | tuple) else value
