"""Serves a site to this machine alone."""

import functools
import sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from glowtown.core.errors import GlowtownError

USUAL_PORT = 8000
# Windows takes types from its registry, where any program may have called these plain text. Browsers refuse that.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".wasm": "application/wasm"}


class _Server(ThreadingHTTPServer):
    allow_reuse_address = sys.platform != "win32"  # there, it would let two previews share a port


class _Handler(SimpleHTTPRequestHandler):
    def guess_type(self, path: Any) -> str:
        return _TYPES.get(Path(path).suffix) or super().guess_type(path)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def open_preview(folder: Path, port: int | None) -> ThreadingHTTPServer:
    """With no `port`, the usual one if it is free, and otherwise any."""
    handler = functools.partial(_Handler, directory=str(folder))
    try:
        return _Server(("127.0.0.1", USUAL_PORT if port is None else port), handler)
    except OSError as error:
        if port is None:
            return open_preview(folder, 0)
        raise GlowtownError(f"Port {port} can't be used ({error.strerror}). Choose another with --port.") from error
