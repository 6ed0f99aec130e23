"""The File menu's work, and the questions about files that wait for the user's answer."""

# os.path, unlike pathlib, raises nothing for a half-typed name.
# ruff: noqa: PTH100, PTH110, PTH111, PTH112, PTH118

import os
import re
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from glowtown.archive.paths import is_zip_name
from glowtown.core.api import python_only
from glowtown.core.errors import GlowtownError
from glowtown.core.files import atomic_file, refuse_device_name
from glowtown.editor.api.edits import Edits
from glowtown.editor.api.log import Log
from glowtown.editor.document import Import
from glowtown.editor.document.catalogue import kind_by_suffix
from glowtown.editor.viewport import Viewport

_NEW_SCRIPT = """-- `self` is the object that this script is attached to.

function on_start()
end

function on_tick(dt)
end
"""


@dataclass(frozen=True)
class Entry:
    name: str
    path: str
    is_folder: bool


@dataclass(frozen=True)
class Question:
    kind: Literal["recovery", "conflict", "image", "newer", "closing"]
    subject: str
    """A file's name, or for a recovery the time of the edits."""


class Files:
    may_close: bool

    def __init__(self, viewport: Viewport, edits: Edits, log: Log) -> None:
        self._document = viewport.document
        self._viewport = viewport
        self._edits = edits
        self._log = log
        self._images: list[Path] = []
        self._is_closing = self.may_close = False
        self._document.importer.ask_before_doubling(self._document.mount, self._project_files)

    def _project_files(self) -> list[str]:
        return [path for kind, paths in self._document.assets().items() if kind != "folder" for path in paths]

    def _waiting_import(self) -> Import | None:
        return next((each for each in self._document.importer.active if each.newer), None)

    @property
    def project(self) -> str:
        return str(self._document.folder.resolve())

    @property
    def home(self) -> str:
        return str(Path.home())

    @property
    def question(self) -> Question | None:
        document = self._document
        if document.recovery:
            return Question("recovery", time.strftime("%H:%M on %d %B", time.localtime(document.recovery.time)))
        if document.conflicts:
            return Question("conflict", document.conflicts[0])
        if self._is_closing:
            return Question("closing", document.level_path)
        if waiting := self._waiting_import():
            first, *others = waiting.newer
            return Question("newer", f"{first} and {len(others)} more" if others else first)
        return Question("image", self._images[0].name) if self._images else None

    def answer(self, answer: str) -> None:
        """To `question`. Anything that it doesn't offer cancels it, if it can be cancelled."""
        document = self._document
        alone = self._edits.alone
        question = self.question
        match question and question.kind, answer:
            case "recovery", "recover" | "discard":
                alone(document.recover if answer == "recover" else document.discard_recovery)
            case "conflict", "mine" | "theirs":
                alone(document.resolve, document.conflicts[0], answer)
            case "closing", _:
                self.may_close = answer == "discard" or (answer == "save" and self.save())
                self._is_closing = False
            case "newer", _ if waiting := self._waiting_import():
                if answer == "both" or (answer == "replace" and alone(self._replace, waiting)):
                    waiting.answer(is_replaced=answer == "replace")
                else:
                    waiting.cancel()
            case "image", "map":
                alone(document.replace_map, self._images.pop(0))
            case "image", "texture":
                alone(self._viewport.placing.use_as_texture, self._images.pop(0))
            case "image", _:
                del self._images[0]

    def _replace(self, waiting: Import) -> bool:
        self._document.take_in(f"Replace {waiting.name}", {**waiting.newer})
        return True

    @python_only
    def offer_image(self, path: Path) -> None:
        self._images.append(path)

    def quit(self) -> None:
        self._edits.end_step()
        self._is_closing = self._document.dirty
        self.may_close = not self._document.dirty

    def save(self) -> bool:
        if (written := self._edits.alone(self._document.save)) is not None:
            self._log.add(f"Saved {', '.join(written)}." if written else "Everything is saved.")
        return written is not None

    def resolved(self, folder: str, name: str) -> str:
        """`name` may be a whole path, or "..", or start with "~"."""
        return os.path.abspath(os.path.join(folder, os.path.expanduser(name)))

    def kind_at(self, path: str) -> Literal["file", "folder"] | None:
        return "folder" if os.path.isdir(path) else "file" if os.path.exists(path) else None

    def entries(self, folder: str, suffix: str | None = None) -> list[Entry]:
        """Its folders, and then its files that have the suffix, or without one that can be imported."""
        try:
            with os.scandir(folder) as listing:
                found = [Entry(each.name, each.path, os.path.isdir(each)) for each in listing if each.name[0] != "."]
        except OSError as error:
            self._log.add(f"{folder}: cannot be listed ({error.strerror}).", "error")
            return []
        if suffix:
            wanted = [each for each in found if each.is_folder or each.name.lower().endswith(suffix)]
        else:
            wanted = [each for each in found if each.is_folder or is_zip_name(each.name) or kind_by_suffix(each.name)]
        return sorted(wanted, key=lambda each: (not each.is_folder, each.name.lower()))

    def bring_in(self, path: str) -> None:
        self._edits.alone(self._viewport.drop, [Path(path)], False)

    def send_out(
        self, how: Literal["export", "interiors", "pack", "publish", "windows", "linux", "macos"], path: str
    ) -> None:
        self._edits.alone(self._document.start_task, "macOS" if how == "macos" else how.capitalize(), Path(path))

    def task(self) -> str | None:
        """What an export, a pack or a publication is doing."""
        return next((f"{task.name}: {task.status}" for task in self._document.tasks), None)

    def cancel_tasks(self) -> None:
        for task in list(self._document.tasks):
            task.cancel()

    def new_script(self, name: str) -> str | None:
        """Its path in the project."""
        return self._edits.attempt(self._write_script, name.strip().removesuffix(".lua"))

    def _write_script(self, name: str) -> str:
        if not re.fullmatch(r"\w[\w -]{0,60}", name):
            raise ValueError(f'"{name}" can\'t be the name of a script. Use letters, digits, - and _.')
        refuse_device_name(name)
        path = f"scripts/{name}.lua"
        if os.path.exists(target := self._document.folder / path) or self._document.has_file(path):
            raise GlowtownError(f"{path}: this file exists already. Choose another name.")
        with atomic_file(target) as file:
            file.write(_NEW_SCRIPT.encode())
        self._log.add(f"Made {target}. Double-click it in Assets to edit it.")
        return path
