"""Sees that Ctrl+C ends a command, even if a script is stuck or catches the interruption."""

import _thread
import contextlib
import os
import signal
import threading
from collections.abc import Callable, Iterator

INTERRUPTED = 130
"""The exit status."""
_TICK_GRACE_SECONDS = 2
_EXIT_GRACE_SECONDS = 10


def insist_on_interrupts() -> None:
    """Unless they are ignored, as a shell arranges for what it runs in the background."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)


@contextlib.contextmanager
def stopped_gently(stop: Callable[[], None]) -> Iterator[None]:
    """Ctrl+C or SIGTERM calls `stop`. The block is interrupted if it doesn't end soon, or at a second signal."""
    impatience = _timer(_TICK_GRACE_SECONDS, _thread.interrupt_main)

    def ask(*_: object) -> None:
        _handle_both(_interrupt)
        stop()
        impatience.start()
        _exit_soon()  # `interrupt_main` doesn't wake a script that sleeps

    _handle_both(ask)
    try:
        yield
    finally:
        impatience.cancel()


def _handle_both(handler: Callable[..., None]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


def _interrupt(*_: object) -> None:
    _exit_soon()
    raise KeyboardInterrupt


def _exit_soon() -> None:
    _timer(_EXIT_GRACE_SECONDS, lambda: os._exit(INTERRUPTED)).start()


def _timer(seconds: float, action: Callable[[], object]) -> threading.Timer:
    timer = threading.Timer(seconds, action)
    timer.daemon = True
    return timer
