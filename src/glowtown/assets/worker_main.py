"""The worker process. Parsers run here, where they can't hold the game's GIL, and may hang or crash."""

import contextlib
import json
import os
import signal
import sys
from typing import IO

from glowtown.assets.converted import write_converted
from glowtown.assets.formats.context import ReadContext
from glowtown.assets.importing import import_model
from glowtown.assets.messages import NAME, Kind, receive, send
from glowtown.assets.requests import ImportOptions
from glowtown.core.errors import GlowtownError

_MEMORY_LIMIT_BYTES = 12 << 30


def main() -> None:
    # Libraries print what they like, so messages get the pipe to themselves.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        import resource

        with contextlib.suppress(OSError, ValueError):
            os.nice(10)
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_LIMIT_BYTES, _MEMORY_LIMIT_BYTES))
    while message := receive(sys.stdin.buffer):
        try:
            _import(json.loads(message[1]), replies)
        except GlowtownError as error:
            send(replies, Kind.ERROR, json.dumps(str(error)).encode())
        except MemoryError:
            send(replies, Kind.ERROR, json.dumps(f"{NAME}: it needs too much memory to import. Simplify it.").encode())


def _import(request: tuple[str, float, str, bool, list[list[float]]], replies: IO[bytes]) -> None:
    def next_file() -> bytes | None:
        kind, data = receive(sys.stdin.buffer) or sys.exit()
        if kind == Kind.ERROR:
            raise GlowtownError(json.loads(data))
        return data if kind == Kind.FILE else None

    def read_optional(path: str) -> bytes | None:
        send(replies, Kind.READ, json.dumps(path).encode())
        return next_file()

    path, scale, up, repair, rays = request
    options = ImportOptions(scale, up, repair, tuple((x, y, z) for x, y, z in rays))
    job = import_model(next_file() or b"", ReadContext(path, NAME, read_optional), options)
    told = 0.0
    while True:
        try:
            if (progress := next(job)) > told + 0.01:
                send(replies, Kind.PROGRESS, str(told := float(progress)).encode())
        except StopIteration as finished:
            return send(replies, Kind.RESULT, *write_converted(finished.value))


if __name__ == "__main__":
    main()
