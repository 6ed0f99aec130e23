"""Serves a site to this machine alone."""

import functools
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from glowtown.core.errors import GlowtownError

USUAL_PORT = 8000


class _Handler(SimpleHTTPRequestHandler):
    def guess_type(self, path: Any) -> str:
        # Windows can be set to call scripts plain text, which browsers refuse to run.
        return "text/javascript" if str(path).endswith(".js") else super().guess_type(path)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def open_preview(folder: Path, port: int | None) -> ThreadingHTTPServer:
    """With no `port`, the usual one if it is free, and otherwise any."""
    handler = functools.partial(_Handler, directory=str(folder))
    try:
        return ThreadingHTTPServer(("127.0.0.1", USUAL_PORT if port is None else port), handler)
    except OSError as error:
        if port is None:
            return open_preview(folder, 0)
        raise GlowtownError(f"Port {port} can't be used ({error.strerror}). Choose another with --port.") from error
