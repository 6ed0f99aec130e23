"""Has the browser decode pictures, which takes a few frames. The other half is publish/web/player/ui.js."""

from collections.abc import Callable

import glowtown_page
from pyodide.ffi import to_js

from glowtown.ui.backend import UiImage


def decode(data: bytes, longest_side: int) -> Callable[[], UiImage | None]:
    job = glowtown_page.ui.decode(to_js(data), longest_side)

    def result() -> UiImage | None:
        if job.error:
            raise ValueError(job.error)
        return UiImage(job.width, job.height, job.pixels.to_bytes()) if job.width else None

    return result
