"""Where jobs are played: on this machine's cores, or on a Dask cluster. Results come in any order."""

import contextlib
import multiprocessing
import os
import re
import sys
import threading
import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from glowtown.archive.address import display_name
from glowtown.core.errors import GlowtownError
from glowtown.core.shell import pip_install
from glowtown.playtest.bundle import Bundle, this_engine
from glowtown.playtest.interrupts import interrupts_deferred
from glowtown.playtest.playing import play
from glowtown.playtest.run import Job, Result

Results = Generator[Result, None, None]
_RESUME = "Finished runs are kept: give the same command again to go on."
_CONNECT_SECONDS = 10
_MOST_ON_WINDOWS = 61
_WAKE_SECONDS = 0.5  # on Windows, Ctrl+C doesn't end a wait
_ADDRESS = re.compile(r"((tcp|tls|wss?)://)?([\w.-]+|\[[\w:.%]+\]):(?P<port>[0-9]{1,5})/?")
_worker_bundle: list[Bundle] = []


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_this_machine(bundle: Bundle, jobs: Sequence[Job], processes: int) -> Results:
    if min(processes, len(jobs)) <= 1:
        yield from (play(bundle, job) for job in jobs)
        return
    if sys.platform == "win32":
        processes = min(processes, _MOST_ON_WINDOWS)
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(min(processes, len(jobs)), context, _begin_worker, (bundle, lifeline))
    try:
        waiting = set()
        for job in jobs:
            with interrupts_deferred():  # this may start a worker
                waiting.add(pool.submit(_play_here, job))
        while waiting:
            finished, waiting = wait(waiting, _WAKE_SECONDS, FIRST_COMPLETED)
            yield from (future.result() for future in finished)
        pool.shutdown()
    except BrokenProcessPool:
        raise GlowtownError(f"A worker died, perhaps for lack of memory. Try fewer --jobs. {_RESUME}") from None
    finally:
        with interrupts_deferred():
            held.close()
            pool.shutdown()


def on_cluster(bundle: Bundle, jobs: Sequence[Job], address: str, warn: Callable[[str], None]) -> Results:
    """If a worker dies, Dask gives its jobs to another."""
    try:
        import distributed
    except ImportError:
        raise GlowtownError(f"--cluster needs Dask. Install it with: {pip_install('distributed')}") from None
    dask: Any = distributed
    name = display_name(address)
    # Given a bad one, Dask may hang, or start a cluster of its own.
    if not ((parts := _ADDRESS.fullmatch(address)) and 0 < int(parts["port"]) < 1 << 16):
        raise GlowtownError(f'"{name}" is not the address of a Dask scheduler. Write it like tcp://host:8786.')
    try:
        client = dask.Client(address.rstrip("/"), timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError, OverflowError) as error:
        raise GlowtownError(
            f"{name}: no Dask scheduler answers here ({error}). Give the address that `dask scheduler` prints."
        ) from None
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        if not client.nthreads():
            warn(f"{name} has no workers yet, so this waits. Start some with: dask worker {name}")
        # As a task the scheduler keeps it, so it outlives any worker, and goes to each only once.
        shared = client.submit(Bundle.copy, bundle, pure=False)
        futures = dask.as_completed(loop=client.loop)
        for job in jobs:
            futures.add(client.submit(_play_there, shared, job, pure=False))
        for future in futures:
            try:
                yield future.result()
            except GlowtownError:
                raise
            except Exception as error:
                raise GlowtownError(
                    f"{name}: the cluster failed ({type(error).__name__}: {error}). "
                    f"See that it is running, and that each worker has this version of Glowtown. {_RESUME}"
                ) from None


def _play_there(bundle: Bundle, job: Job) -> Result:
    if (own := this_engine()) != bundle.engine:
        raise GlowtownError(f"A worker has {own}, so its results would differ. It needs {bundle.engine}.")
    return play(bundle, job)


def _begin_worker(bundle: Bundle, lifeline: Any) -> None:
    def end_with_the_command() -> None:
        """Nothing is ever sent. The line closes however the command ends, even if it is killed."""
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    threading.Thread(target=end_with_the_command, daemon=True).start()
    _worker_bundle.append(bundle)


def _play_here(job: Job) -> Result:
    return play(_worker_bundle[0], job)
