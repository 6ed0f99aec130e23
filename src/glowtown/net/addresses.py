"""Reads a server's address, as a player would write it."""

from urllib.parse import urlsplit

from glowtown.archive.paths import printable
from glowtown.core.errors import GlowtownError


def websocket_address(written: str) -> str:
    """A bare HOST:PORT is taken for ws://."""
    address = written.strip() if "://" in written else f"ws://{written.strip()}"
    try:
        parts = urlsplit(address)
        is_plain = address.isprintable() and " " not in address and "@" not in parts.netloc and "#" not in address
        if parts.scheme in ("ws", "wss") and parts.hostname and parts.port != 0 and is_plain:
            parts.hostname.encode("idna")
            return address
    except ValueError:
        pass
    raise GlowtownError(f'"{printable(written[:200])}" is not a server\'s address. Write it like ws://HOST:PORT.')
