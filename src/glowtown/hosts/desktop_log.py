"""For a game that has no terminal: its output goes to a log, and an error to the system's own dialog."""

import contextlib
import ctypes
import faulthandler
import html
import io
import shutil
import subprocess
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

from glowtown.core.errors import GlowtownError
from glowtown.core.folders import data_folder
from glowtown.core.signals import INTERRUPTED, insist_on_interrupts
from glowtown.core.terminal import escape_standard_streams

_LONGEST_DIALOG = 1500
_LONGEST_LOG = 4 << 20
_ERROR_ICON = 0x10
_APPLE_SCRIPT = "on run texts", "display alert (item 1 of texts) message (item 2 of texts) as critical", "end run"


class _Logged(io.TextIOBase):
    """A standard stream that also goes to the log. After a double click on Windows, there is only the log."""

    encoding = "utf-8"

    def __init__(self, stream: TextIO | None, log: TextIO) -> None:
        self._stream = stream
        self._log = log

    def write(self, text: str) -> int:
        with contextlib.suppress(OSError):
            if self._log.tell() < _LONGEST_LOG:
                self._log.write(text)
        with contextlib.suppress(OSError):
            if self._stream:
                self._stream.write(text.encode(errors="backslashreplace").decode())
                self._stream.flush()
        return len(text)


def run_logged(title: str, name: str, run: Callable[[], None]) -> None:
    """`name` is that of the log's file."""
    has_reader = "--headless" in sys.argv or bool(sys.stderr and sys.stderr.isatty())
    log = _start_log(name)
    insist_on_interrupts()
    try:
        run()
        return
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except SystemExit as end:
        if end.code in (None, 0, INTERRUPTED):
            raise
        message = end.code if isinstance(end.code, str) else f"The game ended with status {end.code}."
    except GlowtownError as error:
        message = str(error)
    except Exception as error:
        traceback.print_exc()
        message = f"{type(error).__name__}: {error}"
    print(f"error: {message}", file=sys.stderr)
    if not has_reader:
        _show_dialog(title, message[:_LONGEST_DIALOG] + f"\n\nThere is more in {log}" * bool(log))
    sys.exit(1)


def _start_log(name: str) -> Path | None:
    """The last run's is kept too, since a player's first answer to a crash is to try again."""
    path = data_folder() / "logs" / f"{name}.log"
    with contextlib.suppress(OSError):
        path.replace(path.with_suffix(".old.log"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        log = path.open("a", buffering=1, encoding="utf-8", errors="backslashreplace")
    except OSError:
        return None
    faulthandler.enable(log)
    sys.stdout = _Logged(sys.stdout, log)
    sys.stderr = _Logged(sys.stderr, log)
    escape_standard_streams()
    return path


def _show_dialog(title: str, message: str) -> None:
    """Returns once it is closed, or at once on a Linux that has no program for it."""
    title, message = (text.replace("\0", " ").encode(errors="replace").decode() for text in (title, message))
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, message, title, _ERROR_ICON)
        return
    commands = [
        ["osascript", *(word for line in _APPLE_SCRIPT for word in ("-e", line)), "--", title, message],
        ["zenity", "--error", "--no-markup", f"--title={title}", f"--text={message}"],
        ["kdialog", f"--title={title}", f"--error=<p style='white-space: pre-wrap'>{html.escape(message)}</p>"],
        ["xmessage", "-center", "-title", title, f"Error: {message}"],
    ]
    if command := next((each for each in commands if shutil.which(each[0])), None):
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
