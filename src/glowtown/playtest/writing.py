"""Writes a report and its page. One that was read from a file may have been edited, so that is checked by using it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from glowtown.core.errors import GlowtownError
from glowtown.playtest.comparing import compare
from glowtown.playtest.folder import Folder
from glowtown.playtest.page import page_bytes, replay_of
from glowtown.playtest.report import REPORT_FILE, Values, read_report, report_bytes
from glowtown.playtest.wording import summary


def load_report(path: Path) -> Values:
    report = read_report(path)
    with _blaming(path):
        checked = report | {"comparison": compare(report, report)}
        page_bytes(checked)
        summary(checked, {})
    return {key: value for key, value in report.items() if key != "comparison"}


def copy_replays(report: Values, origin: Path, folder: Folder) -> None:
    """Those that are still there."""
    folder.resume({})
    for name in dict.fromkeys(filter(None, map(replay_of, report["runs"]))):
        with contextlib.suppress(OSError):
            folder.write(name, (origin / name).read_bytes())


def write_report(report: Values, folder: Folder) -> None:
    folder.write(REPORT_FILE, report_bytes(report))
    folder.write("index.html", page_bytes(report))


@contextlib.contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
        raise GlowtownError(f"{path}: this report is damaged. Run its play test again.") from None
