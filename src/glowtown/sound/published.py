"""A site's MP3 files, as `publish` writes them and the page reads them.

An MP3 encoder pads both ends of a sound, and browsers differ in how much of that they take off again. So each file has
an ID3 tag that tells the page how to find the sound in whatever its decoder gives, to the sample.
"""

import struct
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_OWNER = b"glowtown\0"
_OWNER_AT = 20  # past the headers of the tag and of its one frame
_NUMBERS = struct.Struct("<7I")


@dataclass(frozen=True)
class Trim:
    """Where a sound lies in a decoded MP3 file."""

    encoded_rate: int
    rate: int
    """The sound's own. MP3 has only nine rates, so the samples may have been encoded as though at another."""
    frames: int
    landmark_at: int
    """The frame of the sound at which `landmark` begins."""
    landmark: NDArray[np.int16]
    """A short stretch of the decoded file to search for, as (channels, frames)."""
    ends: NDArray[np.int16]
    """The sound's first frames and as many of its last, from before it was encoded, so a loop's seam has no noise."""


def write_tag(trim: Trim) -> bytes:
    shapes = (*trim.landmark.shape, trim.ends.shape[1])
    numbers = _NUMBERS.pack(trim.encoded_rate, trim.rate, trim.frames, trim.landmark_at, *shapes)
    body = _OWNER + numbers + np.hstack([trim.landmark, trim.ends]).astype("<i2").tobytes()
    frame = b"PRIV" + _tag_size(body) + bytes(2) + body
    return b"ID3\x04\0\0" + _tag_size(frame) + frame


def read_tag(data: bytes) -> tuple[Trim, bytes] | None:
    """What a file's tag says, and the file without it; or None if `publish` gave it no tag."""
    if not (data.startswith(b"ID3") and data.startswith(_OWNER, _OWNER_AT)):
        return None
    place = _OWNER_AT + len(_OWNER)
    *numbers, channels, landmark_frames, end_frames = _NUMBERS.unpack_from(data, place)
    place += _NUMBERS.size
    samples = np.frombuffer(data, "<i2", channels * (landmark_frames + end_frames), place).reshape(channels, -1)
    encoded_rate, rate, frames, landmark_at = numbers
    trim = Trim(encoded_rate, rate, frames, landmark_at, samples[:, :landmark_frames], samples[:, landmark_frames:])
    return trim, data[place + samples.nbytes :]


def _tag_size(content: bytes) -> bytes:
    """ID3 keeps seven bits of a size in each byte."""
    return bytes(len(content) >> shift & 0x7F for shift in (21, 14, 7, 0))
