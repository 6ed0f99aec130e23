"""Slow work, written as a generator that yields its progress and returns its result.

A runner decides where the generator is drained. Whoever submitted it commits the result on the main thread.
"""

import os
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, TypeAlias, TypeVar

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

Job: TypeAlias = Generator[float, None, T]


class Pending(Protocol[T_co]):
    def done(self) -> bool: ...

    def result(self) -> T_co:
        """Wait for the job; return what it returned, or raise what it raised."""


class JobRunner(Protocol):
    def submit(self, job: Job[T]) -> Pending[T]: ...

    def close(self) -> None:
        """Drop the jobs that have not started."""


def drain(job: Job[T]) -> T:
    """Run a job to its end, here and now."""
    while True:
        try:
            next(job)
        except StopIteration as finished:
            result: T = finished.value
            return result


class ThreadPool:
    """Drains jobs on threads, which overlap wherever NumPy releases the GIL."""

    def __init__(self, workers: int | None = None) -> None:
        self._pool = ThreadPoolExecutor(workers or min(os.cpu_count() or 1, 4), "glowtown-job")

    def submit(self, job: Job[T]) -> Pending[T]:
        return self._pool.submit(drain, job)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
