"""Shows downloads and runs on stderr: as bars on a terminal, and otherwise as a few lines."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from glowtown.core.terminal import escape_controls, escape_standard_streams

if TYPE_CHECKING:
    from rich.progress import Progress, ProgressColumn, TaskID

_LARGE_BYTES = 20 << 20


@contextlib.contextmanager
def download_progress(verb: str = "Fetching") -> Iterator[Callable[[str, int, int | None], None]]:
    """With no terminal, a large file gets a line for each tenth."""
    tenths: dict[str, int] = {}
    tasks: dict[str, TaskID | None] = {}
    bars: Progress | None = None
    in_foreground = True

    def report(name: str, done: int, total: int | None) -> None:
        nonlocal bars
        if name not in tasks and in_foreground and sys.stderr.isatty():
            from rich.progress import BarColumn, DownloadColumn, TextColumn

            columns = TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn()
            bars = bars or stack.enter_context(_bars(*columns))
            tasks[name] = bars.add_task(escape_controls(name))
        elif name not in tasks:
            print(f"{verb} {name}", file=sys.stderr)
            tasks[name] = None
        if bars and (task := tasks[name]) is not None:
            bars.update(task, completed=done, total=total)
        elif total and total > _LARGE_BYTES and done * 10 // total > tenths.get(name, 0):
            tenths[name] = done * 10 // total
            print(f"{verb} {name}: {tenths[name]}0%", file=sys.stderr, flush=True)

    with contextlib.ExitStack() as stack:
        yield report
    in_foreground = False  # models may go on downloading while the game runs


@contextlib.contextmanager
def _bars(*columns: "str | ProgressColumn") -> Iterator["Progress"]:
    """They alone may send control codes."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(file=getattr(sys.stderr, "unescaped", sys.stderr))
    with (
        contextlib.redirect_stdout(sys.stdout),  # which puts each stream back at the end
        contextlib.redirect_stderr(sys.stderr),
        Progress(*columns, console=console, transient=True, speed_estimate_period=3600) as bars,
    ):
        escape_standard_streams()  # Rich has put in its own, which obey the codes that they are given
        yield bars


@contextlib.contextmanager
def run_progress() -> Iterator[Callable[[int, int], None]]:
    """Takes how many runs are done, and of how many. With no terminal, it prints a line for each tenth."""
    from rich.progress import BarColumn, MofNCompleteColumn, TimeRemainingColumn

    def print_line(done: int, total: int) -> None:
        if done and done * 10 // total > (done - 1) * 10 // total:
            print(f"Played {done:,} of {total:,}", file=sys.stderr, flush=True)

    if not sys.stderr.isatty():
        yield print_line
        return
    with _bars("Playing", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
