"""What the panels do with prefabs and their instances."""

from dataclasses import dataclass

from glowtown.editor.api.edits import Edits
from glowtown.editor.api.log import Log
from glowtown.editor.api.outline import Outline
from glowtown.editor.document.instances import parts_of
from glowtown.editor.viewport import Viewport
from glowtown.level.objects import prefab_name


@dataclass(frozen=True)
class Opened:
    name: str
    root: int


class Prefabs:
    def __init__(self, viewport: Viewport, edits: Edits, log: Log, outline: Outline) -> None:
        self._document = viewport.document
        self._viewport = viewport
        self._edits = edits
        self._log = log
        self._outline = outline

    def opened(self) -> Opened | None:
        opened = self._document.open_prefab
        return Opened(prefab_name(opened.path), opened.root) if opened else None

    def is_instance(self) -> bool:
        """Whether the object that was selected last is one."""
        return any(self._document.get(each).prefab for each in self._viewport.selection.objects[-1:])

    def overrides(self) -> list[str]:
        """Those of all the selected instances."""
        return list(dict.fromkeys(key for each in self._instances() for key in self._document.overrides(each)))

    def open(self, path: str) -> None:
        """In the middle of the view."""
        context = self._viewport.context
        position = context.point_under(context.projector.middle).round(2).tolist()
        if root := self._edits.alone(self._document.edit_prefab, path, None, position):
            self._show(root, root)

    def open_instance(self, id: int, part: int | None = None) -> None:
        """In that instance's place. `part` is the one to select, as the outliner numbers them."""
        document = self._document
        if not (root := self._edits.alone(document.edit_prefab, document.get(id).prefab, id)):
            return
        # The parts of a prefab within this one are all stood for by its instance.
        owners = [each for each in document.editable_ids() for _ in range(1 + len(parts_of(document.resolved(each))))]
        self._show(root, root if part is None or part + 1 >= len(owners) else owners[part + 1])

    def close(self) -> None:
        if opened := self._document.open_prefab:
            self._edits.alone(self._document.close_prefab)
            self._viewport.select([] if opened.instance is None else [opened.instance])

    def apply(self) -> None:
        """From the instance that was selected last."""
        for each in self._instances()[-1:]:
            refusals = self._edits.refusals
            self._edits.alone(self._document.apply_to_prefab, each)
            if refusals == self._edits.refusals:
                self._log.add(f"Applied to the prefab {self._document.get(each).prefab}. Its instances follow.")

    def revert(self) -> None:
        self._edits.alone(self._document.revert, self._instances())

    def unpack(self) -> None:
        instances = self._instances()
        self._edits.alone(self._document.unpack, instances)
        for each in instances[-1:]:
            self._outline.set_open(each, True)

    def _instances(self) -> list[int]:
        return [each for each in self._viewport.selection.objects if self._document.get(each).prefab]

    def _show(self, root: int, selected: int) -> None:
        self._outline.set_open(root, True)
        self._viewport.select([selected])
