"""Decodes with miniaudio, which releases the GIL while it works."""

import miniaudio
import numpy as np

from glowtown.core.jobs import Job
from glowtown.sound._desktop.mixer import Samples
from glowtown.sound.backend import Clip
from glowtown.sound.formats import LONGEST_SECONDS, read_header

_SLICE_FRAMES = 16384


def decode(data: bytes) -> Job[Clip]:
    """It keeps the file's own rate: resampling a whole clip would blur the seam of a loop."""
    header, slices, frames = read_header(data), [], 0
    try:
        stream = miniaudio.stream_memory(
            data, miniaudio.SampleFormat.SIGNED16, header.channels, header.rate, _SLICE_FRAMES
        )
        for decoded in stream:
            slices.append(np.frombuffer(decoded, np.int16).reshape(-1, header.channels).T)
            frames += slices[-1].shape[1]
            if frames > LONGEST_SECONDS * header.rate:
                raise ValueError(f"it is longer than {LONGEST_SECONDS // 60} minutes")
            yield 0.0
    except miniaudio.MiniaudioError:
        raise ValueError("it is damaged") from None
    if not frames:
        raise ValueError("it is damaged")
    channels = np.concatenate(slices, axis=1, out=np.empty((header.channels, frames), np.int16))
    return Clip(frames / header.rate, Samples(channels, header.rate))
