"""Chooses the platform's WebSocket."""

import sys

from glowtown.net.interface import Transport


def built_in_transport() -> Transport:
    if sys.platform == "emscripten":
        from glowtown.net.web_sockets import PageTransport

        return PageTransport()
    from glowtown.net.desktop_sockets import SocketTransport

    return SocketTransport()
