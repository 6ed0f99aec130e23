"""Writes a report and its page. One that was read from a file may have been edited, so that is checked by using it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from glowtown.core.errors import GlowtownError
from glowtown.playtest.comparing import compare
from glowtown.playtest.folder import PAGE_FILE, REPORT_FILE, Folder
from glowtown.playtest.page import page_bytes, replay_of
from glowtown.playtest.report import Values, read_report, report_bytes
from glowtown.playtest.wording import summary


def load_report(path: Path) -> Values:
    with _blaming(path):
        report = read_report(path)
        baseline = report.get("comparison", {}).get("baseline", report)
        for earlier in (report, baseline):
            checked = report | {"comparison": compare(earlier, report)}
            page_bytes(checked)
            summary(checked, {})
    return report


def copy_replays(report: Values, origin: Path, folder: Folder) -> Values:
    """Returns the report without its comparison, and with links only to the replays that are still there."""
    folder.resume({})
    copied = set[str]()
    for name in _replays(report):
        with contextlib.suppress(OSError):
            folder.draft(name, (origin / name).read_bytes())
            copied.add(name)
    runs = [run if run["replay"] in copied else run | {"replay": None} for run in report["runs"]]
    return {key: value for key, value in report.items() if key != "comparison"} | {"runs": runs}


def write_report(report: Values, folder: Folder) -> None:
    old_replays = []
    with contextlib.suppress(GlowtownError), _blaming(folder.path):
        old_replays = _replays(read_report(folder.path))
    folder.draft(REPORT_FILE, report_bytes(report))
    folder.draft(PAGE_FILE, page_bytes(report))
    folder.commit(_replays(report), old_replays)


def _replays(report: Values) -> list[str]:
    return list(dict.fromkeys(filter(None, map(replay_of, report["runs"]))))


@contextlib.contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
        raise GlowtownError(f"{path}: this report is damaged. Run its play test again.") from None
