"""Why a script stopped, or a saved file was not taken."""

from dataclasses import dataclass

from glowtown.project.script_files import BOT_FOLDER, OUTSIDE_FOLDER


@dataclass(frozen=True)
class ScriptFailure:
    file: str
    """Its path in the game."""
    line: int | None
    message: str
    traceback: str = ""
    """A line for each call, the innermost first."""

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        text = "\n  ".join([f"{place}: {self.message}", *self.traceback.splitlines()])
        return text.replace(f"{OUTSIDE_FOLDER}/", "").replace(f"{BOT_FOLDER}/", "")
