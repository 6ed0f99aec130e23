"""The editor's panels, as the app sees them. They are Lua files, on `ui` and `editor`."""

import contextlib
import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from glowtown.api.ui import Ui
from glowtown.archive import Overlay, Settings, cache_folder, locate
from glowtown.archive.overlay import FolderOverlay
from glowtown.core.errors import GlowtownError
from glowtown.core.files import any_case, atomic_file
from glowtown.core.watching import FileWatcher
from glowtown.editor.api import Editor, InternalApi
from glowtown.editor.api.commands import is_for_typing
from glowtown.editor.api.edits import Edits
from glowtown.editor.api.log import Log
from glowtown.editor.document import Document
from glowtown.editor.viewport import Viewport
from glowtown.fonts.library import Fonts
from glowtown.level.ui_settings import UiSettings
from glowtown.runtime.ui_frames import UiFrames
from glowtown.scripting import Script, ScriptFailure, Scripts
from glowtown.ui.backend import UiInput, UiOutput, is_covered

_REFRESH_SECONDS = 0.3
_FRAMES_TO_END_TYPING = 60
_OVER_A_DIALOG = ("Save", "Quit")
LUA_FOLDER = Path(__file__).with_name("lua")
# Bars come before docks, which share what the bars leave. Of two dialogs, the earlier is shown.
_BUILT_IN = (
    "commands", "menus", "bars", "outliner", "object", "paint", "level", "dialogs", "assets", "console", "palette",
    "files", "view", "prefabs", "levels", "legend", "prompt",
)  # fmt: skip
_OWN_PANELS = any_case("editor/[!.]*.lua")
_PROMPT = "glowtown/prompt.lua"
_LONGEST_REST_SECONDS = 0.1
_FRAMES_TO_SETTLE = 8  # Dear ImGui takes queued presses one frame at a time, and layouts need a few more


class Panels:
    """It offers recovery, and warns of files changed on disk, by itself. The app polls the document."""

    def __init__(self, viewport: Viewport, *, layout_file: Path | None = None) -> None:
        """`layout_file` remembers where the panels are. By default it is in the user's cache folder."""
        self._viewport = viewport
        self._log = log = Log()
        document = viewport.document
        # The editor keeps its own look, but can show the game's text. Warning of its fonts is left to the game.
        fonts = Fonts(UiSettings(fallback_fonts=tuple(document.game.ui.fonts)), document.mount, lambda message: None)
        self.frames = UiFrames(True, document.mount, lambda message: log.add(message, "warning"), fonts)
        self.ui = Ui(self.frames)
        self._edits = edits = Edits(viewport.document, log)
        self._internal = InternalApi(viewport, self.frames, edits, log, lambda: self._scripts.failures())
        self.editor = Editor(viewport, edits, self._internal.commands, log, lambda: self._scripts.manager.current)
        viewport.notify = log.add
        viewport.offer_image = self._internal.files.offer_image
        self._scripts: _PanelScripts = _PanelScripts(viewport.document, self.frames, self.editor, self._internal)
        self._scripts.refresh()
        self._layout_file = layout_file or cache_folder() / "editor-layout.txt"
        self._layout: str | None = None
        self._pressed: list[Callable[[], object]] = []
        self._patience = 0
        """For how many more frames they will wait for a field to give up what was typed in it."""
        self._ends_typing = False
        self._since_refresh = 0.0
        self._free: tuple[float, ...] = (0, 0, *self.frames.given.size)
        self._skipper = _FrameSkipper()
        self._is_editing = False
        self.frames.pace = self._due

    @property
    def should_close(self) -> bool:
        return self._internal.files.may_close

    @property
    def wants_another_project(self) -> bool:
        """Whether the start screen should follow, once it `should_close`."""
        return self._internal.levels.wants_another_project

    @property
    def is_typing(self) -> bool:
        return self.frames.output.keys == "text"

    @property
    def view_rect(self) -> tuple[int, int, int, int]:
        """The pixels that the docked panels leave free: left, top, right and bottom, from the top left."""
        left, top, right, bottom = (round(side * self.frames.given.scale) for side in self._free)
        return left, top, max(right, left + 1), max(bottom, top + 1)

    def run(self) -> None:
        """All Lua for one frame: give it to `UiOverlay.frame`."""
        ui = self.ui
        seconds = self.frames.given.seconds
        if self._layout is None:
            self._layout = ""
            with contextlib.suppress(OSError):
                self._layout = self._layout_file.read_bytes().decode(errors="replace")
            ui.load_layout(self._layout)
        self._log.age(min(seconds, 0.5))
        self._since_refresh += seconds
        if is_due := self._since_refresh > _REFRESH_SECONDS:
            self._since_refresh = 0
            self._scripts.guarded(self._scripts.refresh)
        self._patience = max(self._patience - 1, 0) if ui.is_editing() else 0
        while self._pressed and not self._patience:
            self._scripts.guarded(self._pressed.pop(0))
            self._edits.end_step()
        self._follow_levels()
        self._internal.forms.follow_selection(ui.is_editing())
        self._scripts.frame()
        self._is_editing = ui.is_editing()
        self._edits.end_frame(self._is_editing and not self._viewport.mouse.gesture, seconds * self.is_typing)
        self._follow_levels()
        self._free = ui.free_area()
        if is_due:
            self._layout = ui.save_layout()

    def handle_shortcut(self, key: str, held: Collection[str]) -> bool:
        """For each press that `UiOverlay.take` leaves, and every one while `is_typing`.

        `held` names the buttons that are down, such as "ControlLeft". True if it is a command's, which then runs in
        the next frame, or once the typing has been ended. Don't pass WASDQE while flying.
        """
        shown = self.frames.output
        commands = self._internal.commands
        key = self.frames.keyboard.as_us_key(key)
        if not key or (shown.keys != "none" and is_for_typing(key, held)) or not (name := commands.for_keys(key, held)):
            return False
        is_blocked = any(math.dist(area, (0, 0, *self.frames.given.size)) < 1 for area in shown.areas)
        if is_blocked and name not in _OVER_A_DIALOG:
            return False
        self._after_typing(partial(commands.run, name))
        return True

    def take_legends(self, dropped: Sequence[Path]) -> list[Path]:
        """Returns the other files. Of several legends, a level can have only the last."""
        legends = [path for path in dropped if path.suffix.lower() == ".toml"]
        if legends:
            self._viewport.stop()
            self._internal.levels.legend.offer(legends[-1])
        return [path for path in dropped if path not in legends]

    def widget_places(self) -> dict[str, tuple[int, int]]:
        """For tests: the middle of each widget on show, in pixels, by "Panel/label", such as "Toolbar/Play".

        Menus and tabs are "File", and their items "File/Save". It fills from the frame after the first call.
        """
        return widget_places(self.frames)

    def ask_to_close(self) -> None:
        """Sets `should_close`, at once if nothing is unsaved or being typed, or else when that is settled."""
        if self.is_typing or self._is_editing:
            self._after_typing(self._internal.files.quit)
        else:
            self._internal.files.quit()

    def close(self) -> None:
        """Remembers the layout."""
        self._edits.end_step()
        self._scripts.manager.close()
        if self._layout:
            with contextlib.suppress(GlowtownError), atomic_file(self._layout_file) as file:
                file.write(self._layout.encode())

    def _follow_levels(self) -> None:
        levels = self._internal.levels
        levels.follow_document()
        if levels.wants_another_project and not (self.should_close or self._internal.files.question):
            levels.wants_another_project = False  # the user cancelled

    def _after_typing(self, action: Callable[[], object]) -> None:
        """A number reaches the document only when its field is left."""
        self._pressed.append(action)
        self._ends_typing |= self.is_typing
        if self.is_typing or self._is_editing:
            self._patience = _FRAMES_TO_END_TYPING

    def _due(self, given: UiInput) -> UiInput | None:
        if self._ends_typing:
            given = replace(given, events=[*given.events, ("end_typing",)])
            self._ends_typing = False
        versions = self._internal.revision, self._internal.commands.runs, self._log.version
        state = versions, self._internal.files.question, self._internal.levels.legend.offered, self._viewport.playing
        return self._skipper.due(given, self.frames.output, state, self._is_editing or bool(self._pressed))


def widget_places(frames: UiFrames) -> dict[str, tuple[int, int]]:
    half = frames.given.scale / 2
    return {
        name: (round((left + right) * half), round((top + bottom) * half))
        for name, (left, top, right, bottom) in frames.widget_boxes().items()
    }


class _PanelScripts:
    """Runs the Lua files that make the panels: the editor's own, and any in the project's `editor` folder."""

    def __init__(self, document: Document, ui: UiFrames, editor: Editor, internal: InternalApi) -> None:
        self._folder = document.folder
        self._ui = ui
        self._internal = internal
        self._log = log = internal.log
        self.manager = Scripts(
            Overlay([document.mount, FolderOverlay(locate(str(LUA_FOLDER), Settings()).mount, "glowtown")]),
            {"ui": Ui(ui), "editor": editor},
            seed=0,
            trust_python=lambda path: False,
            on_failure=lambda failure: log.add(str(failure), "error"),
            warn=lambda message: log.add(message, "warning"),
            output=log.add,
        )
        self._running: dict[str, Script] = {}
        self._watcher = FileWatcher()
        self._frames = 0

    def failures(self) -> list[str]:
        # A file's syntax error outlives the file.
        return [
            str(failure)
            for failure in self.manager.failures
            if not failure.file.lower().startswith("editor/") or (self._folder / failure.file).exists()
        ]

    def refresh(self) -> None:
        """Starts new files, reloads saved ones, and drops deleted ones."""
        paths = {f"glowtown/{name}.lua": LUA_FOLDER / f"{name}.lua" for name in _BUILT_IN}
        paths |= {f"{each.parent.name}/{each.name}": each for each in sorted(self._folder.glob(_OWN_PANELS))}
        for path, file in paths.items():
            if path not in self._watcher.files:
                self._watcher.watch(path, file, None)
        changed = self._watcher.changed()
        for path, stamp in changed.items():
            self._watcher.mark_seen(path, stamp)
            if not stamp and path in self._running:
                self._internal.commands.drop(self._running[path])
                self._running.pop(path).detach()
        self.manager.reload_changed()
        broken = {failure.file for failure in self.manager.failures}
        for path in filter(changed.get, paths):
            if script := self._running.get(path):
                # A reload can't tell which commands a file no longer makes, so one that makes any starts afresh.
                if path in broken or not self._internal.commands.drop(script):
                    continue
                script.detach()
            owner = self._internal if path.startswith("glowtown/") else None
            try:
                self._running[path] = self.manager.attach(path, owner)
                self._running[path].call("on_start")
            except GlowtownError as error:
                self._log.add(str(error), "error")

    def frame(self) -> None:
        self._frames += 1
        self.guarded(lambda: self.manager.advance(self._frames))
        for script in list(self._running.values()):
            try:
                with self._ui.script():
                    script.call("on_ui")
            except ValueError as error:
                if script.is_running:
                    script.run(script.stop, ScriptFailure(script.path, None, str(error)))
        if prompt := self._running.get(_PROMPT):
            prompt.revive()  # after a line that never finished

    def guarded(self, action: Callable[[], object]) -> None:
        """For Lua that runs outside any `on_ui`, but within a frame, and so might leave a panel open."""
        try:
            with self._ui.script():
                action()
        except ValueError as error:
            self._log.add(str(error), "error")


class _FrameSkipper:
    """Spares the panels most frames while the user is busy in the view, and nothing that they show is changing."""

    def __init__(self) -> None:
        self._seen: object = None
        self._owed_frames = 0
        self._rested = 0.0
        self._pointer: list[tuple[object, ...]] = []
        """Where it went during the rest."""
        self._is_on_panels = False

    def due(self, given: UiInput, shown: UiOutput, state: object, is_busy: bool) -> UiInput | None:
        """The input for a frame that must be run, or None if the last one will do."""
        moves = [event for event in given.events if event[0] == "pointer"]
        if moves:
            _, x, y = moves[-1]
            self._is_on_panels = is_covered(x, y, shown.areas)
        state = state, given.size, given.scale
        has_input = self._is_on_panels or shown.keys != "none" or len(moves) < len(given.events)
        if is_busy or has_input or state != self._seen:
            self._seen = state
            self._owed_frames = _FRAMES_TO_SETTLE
        self._owed_frames -= 1
        self._rested += given.seconds
        if self._owed_frames < 0 and self._rested < _LONGEST_REST_SECONDS:
            self._pointer = moves[-1:] or self._pointer
            return None
        given = replace(given, seconds=self._rested, events=[*self._pointer, *given.events])
        self._pointer = []
        self._rested = 0.0
        return given
