"""In a page, a game's files all exist from the start, but reading one blocks until it has been downloaded."""

import sys

from glowtown.archive.mount import Mount
from glowtown.core.errors import GlowtownError


def is_on_its_way(files: Mount, path: str) -> bool:
    """For readers that can do without a file for now, such as those of sounds and pictures."""
    if sys.platform != "emscripten":
        return False
    import glowtown_page

    try:
        local = files.local_path(path) if glowtown_page.streaming else None
    except GlowtownError:
        return False  # reading it will give the reason
    return local is not None and bool(glowtown_page.isOnItsWay(str(local)))
