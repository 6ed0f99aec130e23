"""Shows downloads and runs on stderr: as bars on a terminal, and otherwise as a few lines."""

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


@contextlib.contextmanager
def run_progress() -> Iterator[Callable[[int, int], None]]:
    """Takes how many runs are done, and of how many. With no terminal, it prints a line for each tenth."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    def print_line(done: int, total: int) -> None:
        if done and done * 10 // total > (done - 1) * 10 // total:
            print(f"Played {done:,} of {total:,}", file=sys.stderr, flush=True)

    if not sys.stderr.isatty():
        yield print_line
        return
    columns = "Playing", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, speed_estimate_period=3600) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
