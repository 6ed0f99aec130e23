"""Holds Ctrl+C back during the few steps that must not stop half-way."""

import contextlib
import signal
import sys
import threading
from collections.abc import Iterator


@contextlib.contextmanager
def interrupts_deferred() -> Iterator[None]:
    """A Ctrl+C takes effect when the block ends. A process that is started within it never gets one."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, frame: caught.append(number))
    _set_inherited_block(True)
    try:
        yield
    finally:
        _set_inherited_block(False)
        signal.signal(signal.SIGINT, handler)
        if caught:
            signal.raise_signal(signal.SIGINT)


def _set_inherited_block(is_blocked: bool) -> None:
    """A new process inherits this, and not Python's handler."""
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, is_blocked)
    else:
        signal.pthread_sigmask(signal.SIG_BLOCK if is_blocked else signal.SIG_UNBLOCK, [signal.SIGINT])
