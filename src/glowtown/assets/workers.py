"""Runs imports in worker processes, which are kept for the next import, and killed if one is cancelled or hangs."""

import contextlib
import dataclasses
import json
import os
import queue
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Iterator
from pathlib import Path

from glowtown.assets.messages import NAME, Kind, receive, send
from glowtown.assets.requests import ModelRequest, Read
from glowtown.core.claims import ScratchFolder, temporary_folder
from glowtown.core.errors import GlowtownError
from glowtown.core.jobs import Job

_PACKAGE_PARENT = Path(__file__).parent.parent.parent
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
        seconds_left, progress = self._patience_seconds + size * _SECONDS_PER_BYTE, 0.0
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
