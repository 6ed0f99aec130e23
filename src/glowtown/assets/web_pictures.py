"""Has the browser decode pictures, which takes a few frames. The other half is publish/web/player/pictures.js."""

from collections.abc import Callable

import glowtown_page
import numpy as np
from pyodide.ffi import to_js

from glowtown.core.arrays import Bytes


def decode(data: bytes, longest_side: int) -> Callable[[], tuple[Bytes, tuple[int, int]] | None]:
    job = glowtown_page.decodePicture(to_js(data), longest_side)

    def result() -> tuple[Bytes, tuple[int, int]] | None:
        if job.error:
            raise ValueError(job.error)
        if not job.width:
            return None
        pixels = np.frombuffer(job.pixels.to_bytes(), np.uint8).reshape(job.height, job.width, 4)
        return pixels.copy(), (job.fullWidth, job.fullHeight)

    return result
