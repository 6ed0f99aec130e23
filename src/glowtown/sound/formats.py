"""Recognises a sound file by its content, and checks its header. Decoding is left to the back ends."""

import struct
from dataclasses import dataclass

from glowtown.sound.ogg import read_vorbis

LONGEST_SECONDS = 20 * 60
_RATES = range(3000, 384_001)  # what browsers can play
_MP3_RATES = 44100, 48000, 32000
_MP3_SEARCH_BYTES = 4096
# By format tag: PCM, float, A-law and mu-law. Browsers decode no others.
_WAV_BITS = {1: (8, 16, 24, 32), 3: (32,), 6: (8,), 7: (8,)}
_WAV_EXTENSIBLE = 0xFFFE


@dataclass(frozen=True)
class Header:
    rate: int
    channels: int


def read_header(data: bytes) -> Header:
    """The ValueError gives the cause."""
    try:
        header = _recognise(data)
    except (struct.error, IndexError):
        raise ValueError("it is cut off") from None
    if header.rate not in _RATES:
        raise ValueError(f"its sample rate is {header.rate:,} Hz, not from {_RATES[0]:,} to {_RATES[-1]:,}")
    if header.channels not in (1, 2):
        raise ValueError(f"it has {header.channels} channels, not one or two")
    return header


def _recognise(data: bytes) -> Header:
    if not data:
        raise ValueError("it is empty")
    if data.startswith(b"RIFF") and data[8:12] == b"WAVE":
        return _wav(data)
    if data.startswith(b"OggS"):
        return Header(*read_vorbis(data))
    start = 0
    while data.startswith(b"ID3", start):
        start += 10 + sum(data[start + 6 + place] << 7 * (3 - place) for place in range(4))
    if data.startswith(b"fLaC", start):
        (packed,) = struct.unpack_from(">Q", data, start + 18)
        return Header(packed >> 44, (packed >> 41 & 7) + 1)
    return _mp3(data[start : start + _MP3_SEARCH_BYTES].lstrip(b"\0"))


def _wav(data: bytes) -> Header:
    place, header = 12, None
    while True:
        name, size = struct.unpack_from("<4sI", data, place)
        place += 8
        if name == b"fmt ":
            tag, channels, rate, bits = struct.unpack_from("<HHI6xH", data, place)
            if tag == _WAV_EXTENSIBLE:
                (tag,) = struct.unpack_from("<H", data, place + 24)
            if bits not in _WAV_BITS.get(tag, ()):
                raise ValueError("its samples are neither 8 to 32-bit PCM nor 32-bit float")
            header = Header(rate, channels)
        elif name == b"data":
            if header is None or not size or place == len(data):
                raise ValueError("it holds no samples" if header else "its header is damaged")
            return header
        place += size + size % 2


def _mp3(frame: bytes) -> Header:
    if len(frame) >= 4 and frame[0] == 0xFF and frame[1] & 0xE6 == 0xE2:
        version, rate = frame[1] >> 3 & 3, frame[2] >> 2 & 3
        if version != 1 and rate != 3:
            return Header(_MP3_RATES[rate] // {3: 1, 2: 2, 0: 4}[version], 1 if frame[3] >> 6 == 3 else 2)
    raise ValueError("it isn't a WAV, OGG, MP3 or FLAC file")
