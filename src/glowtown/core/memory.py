"""Giving memory back between two large pieces of work."""

import gc
import sys


def release_memory() -> None:
    """glibc keeps what other threads have freed, where the main thread can't use it."""
    gc.collect()
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)
