"""What the built-in panels have as `self`. Unlike `editor`, it may change from one release to the next."""

from collections.abc import Callable
from dataclasses import dataclass

from glowtown.editor.api.assets import Assets
from glowtown.editor.api.commands import Commands
from glowtown.editor.api.edits import Edits
from glowtown.editor.api.files import Files
from glowtown.editor.api.forms import Forms
from glowtown.editor.api.levels import Levels
from glowtown.editor.api.log import Log
from glowtown.editor.api.outline import Outline
from glowtown.editor.api.view import View
from glowtown.editor.viewport import ToolSettings, Viewport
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
            self._objects = len(document.ids())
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
