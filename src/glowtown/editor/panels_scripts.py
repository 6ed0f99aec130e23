"""Runs the Lua files that make the panels: the editor's own, and any in the project's `editor` folder."""

from collections.abc import Callable
from pathlib import Path

from glowtown.api.ui import Ui, script_ui
from glowtown.archive import Mount, Overlay, Settings, locate
from glowtown.archive.overlay import Grafted
from glowtown.core.errors import GlowtownError
from glowtown.core.files import any_case
from glowtown.core.watching import FileWatcher
from glowtown.editor.api.commands import Commands
from glowtown.editor.api.log import Log
from glowtown.scripting import Script, ScriptFailure, Scripts

LUA_FOLDER = Path(__file__).with_name("lua")
# Bars come before docks, which share what the bars leave. Of two dialogs, the earlier is shown.
_BUILT_IN = (
    "commands", "menus", "bars", "outliner", "object", "paint", "level", "dialogs", "assets", "console", "palette",
    "files", "prompt",
)  # fmt: skip
_OWN_PANELS = any_case("editor/[!.]*.lua")
_PROMPT = "glowtown/prompt.lua"


class PanelScripts:
    def __init__(self, folder: Path, files: Mount, ui: Ui, editor: object, log: Log) -> None:
        self._folder, self._ui, self._log = folder, ui, log
        self._scripts = Scripts(
            Overlay([files, Grafted(locate(str(LUA_FOLDER), Settings()).mount, "glowtown")]),
            {"ui": ui, "editor": editor},
            seed=0,
            trust_python=lambda path: False,
            on_failure=lambda failure: log.add(str(failure), "error"),
            warn=lambda message: log.add(message, "warning"),
            output=log.add,
        )
        self._running: dict[str, Script] = {}
        self._watcher = FileWatcher()
        self._frames = 0

    @property
    def current(self) -> Script | None:
        return self._scripts.current

    def failures(self) -> list[str]:
        return [str(failure) for failure in self._scripts.failures if not self._is_stale(failure)]

    def refresh(self, internal: object, commands: Commands) -> None:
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
                commands.drop(self._running[path])
                self._running.pop(path).detach()
        self._scripts.reload_changed()
        broken = {failure.file for failure in self._scripts.failures}
        for path in filter(changed.get, paths):
            if script := self._running.get(path):
                # A reload can't tell which commands a file no longer makes, so one that makes any starts afresh.
                if path in broken or not commands.drop(script):
                    continue
                script.detach()
            self._start(path, internal if path.startswith("glowtown/") else None)

    def frame(self) -> None:
        self._frames += 1
        self.guarded(lambda: self._scripts.advance(self._frames))
        for script in list(self._running.values()):
            try:
                with script_ui(self._ui):
                    script.call("on_ui")
            except ValueError as error:
                if script.is_running:
                    script.run(script.stop, ScriptFailure(script.path, None, str(error)))
        if prompt := self._running.get(_PROMPT):
            prompt.revive()  # after a line that never finished

    def guarded(self, action: Callable[[], object]) -> None:
        """For Lua that runs outside any `on_ui`, but within a frame, and so might leave a panel open."""
        try:
            with script_ui(self._ui):
                action()
        except ValueError as error:
            self._log.add(str(error), "error")

    def close(self) -> None:
        self._scripts.close()

    def _start(self, path: str, owner: object) -> None:
        try:
            self._running[path] = self._scripts.attach(path, owner)
            self._running[path].call("on_start")
        except GlowtownError as error:
            self._log.add(str(error), "error")

    def _is_stale(self, failure: ScriptFailure) -> bool:
        """A file's syntax error outlives the file."""
        return failure.file.lower().startswith("editor/") and not (self._folder / failure.file).exists()
