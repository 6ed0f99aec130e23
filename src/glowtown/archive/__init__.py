"""The one door through which the engine reads its data."""

from pathlib import Path

from glowtown.core.errors import GlowtownError


def read_file(location: str) -> bytes:
    path = Path(location)
    if path.is_dir():
        raise GlowtownError(f"{location}: this is a folder. Name a file in it.")
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise GlowtownError(f"{location}: no such file. Check the name and the folder.") from None
    except OSError as error:
        raise GlowtownError(f"{location}: cannot be read ({error.strerror}).") from error
