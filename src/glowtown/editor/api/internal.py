"""What the built-in panels have as `self`. Unlike `editor`, it may change from one release to the next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from glowtown.editor.api.assets import Assets
from glowtown.editor.api.commands import Commands
from glowtown.editor.api.edits import Edits
from glowtown.editor.api.files import Files
from glowtown.editor.api.forms import Forms
from glowtown.editor.api.levels import Levels
from glowtown.editor.api.log import Log
from glowtown.editor.api.outline import Outline
from glowtown.editor.api.prefabs import Prefabs
from glowtown.editor.api.view import View
from glowtown.editor.viewport import ToolSettings, Viewport
from glowtown.editor.viewport.camera import UP
from glowtown.editor.viewport.poses import foot_of
from glowtown.level.legend import hex_colour
from glowtown.runtime.ui_frames import UiFrames


@dataclass(frozen=True)
class State:
    """What nearly every panel asks in every frame."""

    selected: int
    objects: int
    dirty: bool
    has_map: bool
    can_paste: bool
    undo: str | None
    redo: str | None


@dataclass(frozen=True)
class Swatch:
    name: str
    colour: str


@dataclass(frozen=True)
class Orphan:
    id: int
    label: str


class InternalApi:
    tools: ToolSettings
    commands: Commands
    log: Log
    outline: Outline
    forms: Forms
    prefabs: Prefabs
    assets: Assets
    files: Files
    levels: Levels
    view: View

    def __init__(
        self, viewport: Viewport, ui: UiFrames, edits: Edits, log: Log, failures: Callable[[], list[str]]
    ) -> None:
        self._document = viewport.document
        self._viewport = viewport
        self._edits = edits
        self._failures = failures
        self.tools = viewport.settings
        self.log = log
        self.commands = Commands(lambda: viewport.playing)
        self.outline = Outline(viewport)
        self.forms = Forms(viewport, edits)
        self.prefabs = Prefabs(viewport, edits, log, self.outline)
        self.assets = Assets(viewport, edits, ui)
        self.files = Files(viewport, edits, log)
        self.levels = Levels(viewport, edits)
        self.view = View(viewport, edits)
        self._watcher = self._document.watch()
        self._objects = 0
        self._copied = ""
        self._seen: tuple[object, ...] = ()
        self._revision = 0

    @property
    def revision(self) -> int:
        """Rises when anything that panels list has changed, so that they needn't ask again until then."""
        versions = self._document.revision, self.forms.version, self.assets.version, self._edits.refusals
        if (now := (*versions, self._document.dirty, self._copied, self._viewport.selection)) != self._seen:
            self._seen = now
            self._revision += 1
        return self._revision

    @property
    def hint(self) -> str:
        return self._viewport.status

    def state(self) -> State:
        document = self._document
        if self._watcher.take().tree:
            self._objects = len(document.editable_ids())
        counts = len(self._viewport.selection.objects), self._objects
        flags = document.dirty, bool(document.cells.size), bool(self._copied)
        return State(*counts, *flags, document.undo_name, document.redo_name)

    def failures(self) -> list[str]:
        """What is wrong with the panels' own files."""
        return self._failures()

    def undo(self) -> None:
        if name := self._edits.alone(self._document.undo):
            self.log.add(f"Undid: {name}")

    def redo(self) -> None:
        if name := self._edits.alone(self._document.redo):
            self.log.add(f"Redid: {name}")

    def duplicate(self) -> None:
        self._select(self._edits.edit("Duplicate", self._document.duplicate, self._viewport.selection.objects))

    def copy(self) -> None:
        self._copied = self._edits.attempt(self._document.copy, self._viewport.selection.objects) or self._copied

    def paste(self) -> None:
        self._select(self._edits.edit("Paste", self._document.paste, self._copied))

    def can_delete(self) -> bool:
        selection = self._viewport.selection
        return bool(selection.objects or selection.building)

    def delete(self) -> None:
        """The selected objects, or else the wall piece, or else the building."""
        selection = self._viewport.selection
        refusals = self._edits.refusals
        if selection.objects:
            self._edits.edit("Delete", self._document.delete, selection.objects)
            return
        if selection.wall:
            self._edits.alone(self._document.set_wall, selection.wall, "damage", 1)
            news = "Knocked the wall piece out. Set its damage to 0 to put it back."
        else:
            self._edits.alone(self._document.delete_building, selection.building)
            self._viewport.select([])
            news = "Deleted the building: its lot is now painted as bare ground."
        if refusals == self._edits.refusals:
            self.log.add(news)

    def group(self, name: str) -> bool:
        """The selection goes into a new object at its foot, which is then selected."""
        context = self._viewport.context
        objects, rows = context.chosen()
        foot = foot_of(context.scene.corners(rows), UP).round(3).tolist()
        if group := self._edits.alone(self._document.group, objects, foot, name):
            self._select([group])
        return bool(group)

    def is_marked(self, mark: str) -> bool:
        """Whether the object that was selected last is "locked", or is "hidden"."""
        test = self._document.is_locked if mark == "locked" else self._document.is_hidden
        return any(map(test, self._viewport.selection.objects[-1:]))

    def has_any(self, mark: str) -> bool:
        return bool(self._document.marked(mark))

    def mark(self, mark: str, ids: Sequence[int], is_on: bool) -> None:
        self._edits.alone(self._document.set_locked if mark == "locked" else self._document.set_hidden, ids, is_on)

    def unmark_all(self, mark: str) -> None:
        self.mark(mark, self._document.marked(mark), False)

    def select_all(self) -> None:
        """But for those that are locked or hidden."""
        document = self._document
        ids = document.editable_ids()
        self._viewport.select(each for each in ids if not (document.is_locked(each) or document.is_hidden(each)))

    def make_prefab(self, name: str) -> bool:
        selected = self._viewport.selection.objects
        made = self._edits.alone(self._document.make_prefab, selected[-1], name or None) if selected else None
        if made:
            self.log.add(f"Made {made}.")
        return bool(made)

    def label(self, id: int) -> str:
        return self._document.label(id) if id in self._document else ""

    def align(self) -> None:
        self._edits.alone(self._viewport.placing.align_to_surface)

    def frame(self) -> None:
        self._edits.attempt(self._viewport.frame_selection)

    def play(self) -> None:
        self._edits.alone(self._viewport.play)

    def stop(self) -> None:
        self._edits.alone(self._viewport.stop)

    def palette(self) -> list[Swatch]:
        legend = self._document.legend
        return [Swatch(name, hex_colour(colour)) for name in legend.meanings if (colour := legend.colour_of(name))]

    def start_map(self, side: int) -> None:
        self._edits.alone(self._document.start_map, side, side)

    def ponds(self) -> int:
        return len(self._document.settings.ponds)

    def add_pond(self) -> None:
        """In the middle of the view."""
        context = self._viewport.context
        position = context.point_under(context.projector.middle).round(2).tolist()
        self._edits.edit("Add a pond", self._document.add_pond, position)

    def remove_pond(self, number: int) -> None:
        self._edits.edit("Remove a pond", self._document.remove_pond, number - 1)

    def orphans(self) -> list[Orphan]:
        pins = self._document.orphans()
        return [Orphan(pin.id, f"{pin.type.capitalize() or 'Building'} at {pin.x}, {pin.y}") for pin in pins]

    def unpin(self, id: int) -> None:
        self._edits.edit("Unpin", self._document.unpin, id)

    def _select(self, ids: list[int] | None) -> None:
        if ids:
            self._viewport.select(ids)
