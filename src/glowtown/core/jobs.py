"""Slow work, written as a generator that yields its progress and returns its result.

A runner decides where the generator is drained. Whoever submitted it commits the result on the main thread.
"""

import os
import threading
import time
from collections import deque
from collections.abc import Generator
from typing import Any, Generic, Protocol, TypeAlias, TypeVar

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

Job: TypeAlias = Generator[float, None, T]


class Pending(Protocol[T_co]):
    def done(self) -> bool: ...

    def result(self) -> T_co:
        """Wait for the job; return what it returned, or raise what it raised."""


class JobRunner(Protocol):
    def submit(self, job: Job[T]) -> Pending[T]: ...

    def advance(self, seconds: float) -> None:
        """Offer the main thread's time. A runner with threads of its own has no use for it."""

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
        from concurrent.futures import ThreadPoolExecutor

        self._pool = ThreadPoolExecutor(workers or min(os.cpu_count() or 1, 4), "glowtown-job")

    def submit(self, job: Job[T]) -> Pending[T]:
        return self._pool.submit(drain, job)

    def advance(self, seconds: float) -> None:
        pass

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


class ThreadPerJob:
    """For jobs that mostly wait, on a download or a process. One that is still waiting doesn't delay exit."""

    def submit(self, job: Job[T]) -> Pending[T]:
        from concurrent.futures import Future

        future: Future[T] = Future()

        def run() -> None:
            try:
                future.set_result(drain(job))
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=run, name="glowtown-load", daemon=True).start()
        return future

    def advance(self, seconds: float) -> None:
        pass

    def close(self) -> None:
        pass


class SlicedRunner:
    """For a host with no threads: jobs advance in order, when it has time to give."""

    def __init__(self) -> None:
        self._queue: deque[_SlicedJob[Any]] = deque()

    def submit(self, job: Job[T]) -> Pending[T]:
        self._queue.append(sliced := _SlicedJob(job))
        return sliced

    def advance(self, seconds: float) -> None:
        """Run one slice, and more while time is left."""
        deadline = time.perf_counter() + seconds
        while self._queue:
            self._queue[0].step()
            if self._queue[0].done():
                self._queue.popleft()
            if time.perf_counter() >= deadline:
                return

    def close(self) -> None:
        self._queue.clear()


class _SlicedJob(Generic[T]):
    def __init__(self, job: Job[T]) -> None:
        self._job = job
        self._ending: Exception | None = None

    def step(self) -> None:
        if not self.done():
            try:
                next(self._job)
            except StopIteration as ending:
                # Its traceback leads back here, and would keep the result until the next collection.
                self._ending = ending.with_traceback(None)
            except Exception as ending:
                self._ending = ending

    def done(self) -> bool:
        return self._ending is not None

    def result(self) -> T:
        while self._ending is None:
            self.step()
        if not isinstance(self._ending, StopIteration):
            raise self._ending
        value: T = self._ending.value
        return value
