"""The part of `Runtime` that holds the game's scripts, their failures, and a change that waits for them to end."""

import contextlib
from collections.abc import Callable, Iterator, Mapping

from glowtown.archive import Mount
from glowtown.core.errors import GlowtownError, MissingOrRefusedError
from glowtown.core.terminal import print_escaped
from glowtown.level.project import USUAL_SCRIPTS
from glowtown.project.sources import Source
from glowtown.scripting import Script, ScriptFailure, Scripts


class ScriptRunner:
    def __init__(self, source: Source, trust: bool) -> None:
        self.source, self.files, self.settings, self.warn = source, source.files, source.game, source.warn
        self._trust = trust
        self.was_chosen = True
        """Whether the user named the game's files, and not a stranger's recording."""
        self.output: Callable[[str], None] = print_escaped
        """Where scripts print."""
        self.game_scripts: list[Script] = []
        self._new_failures: list[ScriptFailure] = []
        self.scripts = self.make_scripts({})
        self._change: Callable[[], None] | None = None
        self._in_hooks = False

    def tell_all(self, hook: str, *arguments: object) -> None:
        with self._hooks():
            self.scripts.call_all(hook, *arguments)

    def game_script_path(self) -> str | None:
        if self.settings.script or not self.source.is_project:
            return self.settings.script or None
        found = next((path for path in USUAL_SCRIPTS if self.files.read_optional(path) is not None), None)
        if found is None and self.files.is_remote:
            self._warn_if_refused()
        return found

    def _warn_if_refused(self) -> None:
        """Some servers can't say whether a game has no script, or one that they won't give out."""
        for path in USUAL_SCRIPTS:
            try:
                self.files.read(path)
            except MissingOrRefusedError as error:
                self.warn(f"{error} The game runs with no script.")
                return
            except GlowtownError:
                continue

    def take_failures(self) -> list[ScriptFailure]:
        """Those that haven't been reported yet."""
        failures, self._new_failures = self._new_failures, []
        return failures

    def raise_failures(self) -> None:
        if failures := self.take_failures():
            raise GlowtownError("\n".join(map(str, failures)))

    def make_scripts(self, script_globals: Mapping[str, object], files: Mount | None = None, luck: int = 0) -> Scripts:
        return Scripts(
            files or self.files,
            script_globals,
            seed=self.source.level.seed + luck,
            trust_python=self._trusts,
            on_failure=lambda failure: self._new_failures.append(failure),
            warn=self.warn,
            output=lambda text: self.output(text),
        )

    def _trusts(self, path: str) -> bool:
        """A plain file on this machine is the user's own. For a member of a zip, the local file is the zip."""
        local = self.files.local_path(path)
        return self._trust or (self.was_chosen and local is not None and local.suffix.lower() == ".py")

    def _after_hooks(self, change: Callable[[], None]) -> None:
        """At once, if no script is running."""
        self._change = change
        if not self._in_hooks and self.scripts.current is None:
            self._make_change()

    @contextlib.contextmanager
    def _hooks(self) -> Iterator[None]:
        outermost, self._in_hooks = not self._in_hooks, True
        try:
            yield
        finally:
            self._in_hooks = not outermost
        if outermost:
            self._make_change()

    def _make_change(self) -> None:
        """A change that this one asks for waits, so that levels that load each other can't hang the game."""
        change, self._change = self._change, None
        if change:
            self._in_hooks = True
            try:
                change()
            finally:
                self._in_hooks = False
