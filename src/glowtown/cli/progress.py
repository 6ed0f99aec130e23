"""Shows downloads on stderr: as bars on a terminal, and otherwise as one line each."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID


@contextlib.contextmanager
def download_progress() -> Iterator[Callable[[str, int, int | None], None]]:
    tasks: dict[str, TaskID | None] = {}
    bars: Progress | None = None
    in_foreground = True

    def report(name: str, done: int, total: int | None) -> None:
        nonlocal bars
        if name not in tasks and in_foreground and sys.stderr.isatty():
            bars = bars or stack.enter_context(_make_bars())
            tasks[name] = bars.add_task(name)
        elif name not in tasks:
            print(f"Fetching {name}", file=sys.stderr)
            tasks[name] = None
        if bars and (task := tasks[name]) is not None:
            bars.update(task, completed=done, total=total)

    with contextlib.ExitStack() as stack:
        yield report
    in_foreground = False  # models may go on downloading while the game runs


def _make_bars() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

    name = TextColumn("{task.description}", markup=False)
    return Progress(name, BarColumn(), DownloadColumn(), console=Console(stderr=True), transient=True)
