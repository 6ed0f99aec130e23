"""Converts models in worker processes, and caches the results by content.

A worker is kept for the next import, and killed if one is cancelled or hangs.
"""

import contextlib
import dataclasses
import functools
import hashlib
import json
import os
import posixpath
import queue
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Iterator
from pathlib import Path

from glowtown.archive import cache_folder
from glowtown.archive.disk_cache import DiskCache
from glowtown.archive.settings import CACHE_LIMIT_BYTES
from glowtown.assets.converted import read_converted
from glowtown.assets.messages import NAME, Kind, receive, send
from glowtown.assets.requests import Imported, ModelRequest, Read
from glowtown.core.claims import ScratchFolder, temporary_folder
from glowtown.core.errors import GlowtownError
from glowtown.core.jobs import Job

_PACKAGE_PARENT = Path(__file__).parent.parent.parent
SHIPPED_MODELS = "shipped"
"""In a stand-alone game, a folder beside this file that has the cache's entries for its models."""
_POLL_SECONDS = 0.05
_SECONDS_PER_BYTE = 3e-6


class Workers:
    """Jobs may run on several threads at once. Each takes an idle worker, or starts one."""

    def __init__(self, patience_seconds: float = 20) -> None:
        """An import may take `patience_seconds`, and three more for each megabyte that it reads."""
        self._patience_seconds = patience_seconds
        self._idle: list[_Worker] = []

    def run(self, request: ModelRequest, data: bytes, read_optional: Read) -> Job[bytes]:
        """The converted model. Errors and warnings have `NAME` where its name belongs."""
        with self._borrowed() as worker:
            worker.send(Kind.IMPORT, json.dumps([request.path, *dataclasses.astuple(request.options)]).encode())
            worker.send(Kind.FILE, data)
            kind, reply = yield from self._converse(worker, len(data), read_optional)
        if kind == Kind.ERROR:
            raise GlowtownError(json.loads(reply))
        return reply

    def close(self) -> None:
        while self._idle:
            self._idle.pop().kill()

    def _converse(self, worker: "_Worker", size: int, read_optional: Read) -> Job[tuple[Kind, bytes]]:
        # Only time spent waiting for the worker counts: not downloads, nor a laptop's sleep.
        seconds_left = self._patience_seconds + size * _SECONDS_PER_BYTE
        progress = 0.0
        while seconds_left > 0:
            yield progress
            began = time.monotonic()
            try:
                message = worker.replies.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            finally:
                seconds_left -= min(time.monotonic() - began, 2 * _POLL_SECONDS)
            if message is None:
                raise GlowtownError(f"{NAME}: it crashed the importer, so it is probably damaged. Export it again.")
            kind, reply = message
            if kind == Kind.PROGRESS:
                progress = float(reply)
            elif kind == Kind.READ:
                seconds_left += _send_side_file(worker, json.loads(reply), read_optional) * _SECONDS_PER_BYTE
            else:
                return message
        raise GlowtownError(f"{NAME}: the importer got stuck, so the file is probably damaged. Export it again.")

    @contextlib.contextmanager
    def _borrowed(self) -> Iterator["_Worker"]:
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = _Worker()
        if worker.process.poll() is not None:
            worker = _Worker()
        try:
            yield worker
        except BaseException:
            worker.kill()
            raise
        self._idle.append(worker)


def _send_side_file(worker: "_Worker", path: str, read_optional: Read) -> int:
    try:
        data = read_optional(path)
    except GlowtownError as error:
        worker.send(Kind.ERROR, json.dumps(str(error)).encode())
        return 0
    worker.send(Kind.NO_FILE if data is None else Kind.FILE, data or b"")
    return len(data or b"")


class _Worker:
    def __init__(self) -> None:
        # -P keeps the current folder, where a game may have its own random.py, off the worker's path.
        start = "import sys; sys.path.append(sys.argv[1]); from glowtown.assets.worker_main import main; main()"
        scratch = temporary_folder()  # its own, so that one which is killed leaves nothing behind
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", start, str(_PACKAGE_PARENT)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("GLOWTOWN_DEBUG") else subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "TMPDIR": str(scratch.path)},
        )
        self.replies: queue.SimpleQueue[tuple[Kind, bytes] | None] = queue.SimpleQueue()
        self.kill = weakref.finalize(self, _kill, self.process, scratch)
        threading.Thread(target=_relay, args=(self.process, self.replies), daemon=True).start()

    def send(self, kind: Kind, data: bytes) -> None:
        assert self.process.stdin
        with contextlib.suppress(OSError, ValueError):  # its death is noticed by the reader
            send(self.process.stdin, kind, data)


def _relay(process: "subprocess.Popen[bytes]", replies: "queue.SimpleQueue[tuple[Kind, bytes] | None]") -> None:
    """A pipe can't be read with a time-out on every system, but a queue can."""
    assert process.stdout
    with process.stdout as pipe:
        while message := receive(pipe):
            replies.put(message)
            del message
    replies.put(None)


def _kill(process: "subprocess.Popen[bytes]", scratch: ScratchFolder) -> None:
    process.kill()
    process.wait()
    scratch.close()
    assert process.stdin
    with contextlib.suppress(OSError):
        process.stdin.close()


class DesktopConverter:
    def __init__(self, workers: Workers | None = None, copies: DiskCache | None = None) -> None:
        """`copies` is given the cache's entry for each model."""
        self._workers = workers or Workers()
        self._copies = copies

    def can_start(self, request: ModelRequest) -> bool:
        return True

    def bounds_of(self, request: ModelRequest) -> None:
        return None

    def convert(self, request: ModelRequest, read_optional: Read) -> Job[Imported]:
        data = read_optional(request.path)
        data = request.mount.read(request.path) if data is None else data  # to raise the mount's own error
        name = request.mount.describe(request.path)
        try:
            converted = yield from self._cached_or_run(request, data, read_optional)
        except GlowtownError as error:
            raise GlowtownError(str(error).replace(NAME, name)) from None
        imported = yield from read_converted(converted)
        return dataclasses.replace(imported, warnings=tuple(text.replace(NAME, name) for text in imported.warnings))

    def close(self) -> None:
        self._workers.close()

    def _cached_or_run(self, request: ModelRequest, data: bytes, read_optional: Read) -> Job[bytes]:
        """An entry lists the side files that were looked for, and serves only while they are as they were."""
        folder, file = posixpath.split(request.path)
        # The depth says how far up a side file may lie.
        place = posixpath.splitext(file)[1].lower(), request.path.count("/")
        key = _importer_version(), _digest(data), place, dataclasses.astuple(request.options)
        cache = DiskCache(cache_folder() / "models", CACHE_LIMIT_BYTES)

        def fingerprint(relative: str) -> str | None:
            try:
                return _digest(read_optional(posixpath.normpath(posixpath.join(folder, relative))))
            except GlowtownError:
                return None

        side_files: dict[str, str | None] = {}

        def read_side_file(path: str) -> bytes | None:
            relative = posixpath.relpath(f"/{path}", f"/{folder}")
            side_files[relative] = "unreadable"
            side_files[relative] = _digest(found := read_optional(path))
            return found

        entries = (each.get(key) for each in (DiskCache(Path(__file__).with_name(SHIPPED_MODELS), 0), cache))
        fresh = (each for each in entries if each and all(fingerprint(path) == was for path, was in each[0].items()))
        if not (entry := next(fresh, None)):
            entry = side_files, (yield from self._workers.run(request, data, read_side_file))
            cache.put(key, *entry)
        if self._copies:
            self._copies.put(key, *entry)
        return entry[1]


def _digest(data: bytes | None) -> str:
    return "missing" if data is None else hashlib.sha256(data).hexdigest()


@functools.cache
def _importer_version() -> str:
    """Changes with the importer's code, so that a fix is never hidden by an old result."""
    engine = Path(__file__).parent.parent
    sources = sorted(path for layer in ("assets", "mesh", "level") for path in (engine / layer).rglob("*.py"))
    return _digest(b"".join(path.read_bytes() for path in sources))
