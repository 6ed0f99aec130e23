"""Recognises a sound file by its content, and checks its header. Decoding is left to the back ends."""

import struct
import zlib
from dataclasses import dataclass

LONGEST_SECONDS = 20 * 60
_RATES = range(3000, 384_001)  # what browsers can play
_MP3_RATES = 44100, 48000, 32000
_MP3_RATE_DIVISORS = {3: 1, 2: 2, 0: 4}  # by version: MPEG 1, 2 and 2.5
_MP3_LAYER_MASK = 0xE6  # the sync and layer bits of a frame's second byte
_MP3_LAYER_THREE = 0xE2
_MP3_MONO = 3
_MP3_SEARCH_BYTES = 4096
# By format tag: PCM, float, A-law and mu-law. Browsers decode no others.
_WAV_BITS = {1: (8, 16, 24, 32), 3: (32,), 6: (8,), 7: (8,)}
_WAV_EXTENSIBLE = 0xFFFE
_FLAC_RATE_SHIFT = 44
_FLAC_CHANNELS_SHIFT = 41

_PAGE = struct.Struct("<4s2xq8xIB")  # mark, samples so far, checksum, segments
_CHECKSUM_AT = 22
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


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
        return _vorbis(data)
    start = 0
    while data.startswith(b"ID3", start):
        start += 10 + sum(data[start + 6 + place] << 7 * (3 - place) for place in range(4))
    if data.startswith(b"fLaC", start):
        (packed,) = struct.unpack_from(">Q", data, start + 18)
        return Header(rate=packed >> _FLAC_RATE_SHIFT, channels=(packed >> _FLAC_CHANNELS_SHIFT & 0b111) + 1)
    return _mp3(data[start : start + _MP3_SEARCH_BYTES].lstrip(b"\0"))


def _wav(data: bytes) -> Header:
    place = 12
    header = None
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
    if len(frame) >= 4 and frame[0] == 0xFF and frame[1] & _MP3_LAYER_MASK == _MP3_LAYER_THREE:
        version = frame[1] >> 3 & 3
        rate = frame[2] >> 2 & 3
        if version in _MP3_RATE_DIVISORS and rate < len(_MP3_RATES):
            is_mono = frame[3] >> 6 == _MP3_MONO
            return Header(_MP3_RATES[rate] // _MP3_RATE_DIVISORS[version], 1 if is_mono else 2)
    raise ValueError("it isn't a WAV, OGG, MP3 or FLAC file")


def _vorbis(data: bytes) -> Header:
    """It is checked from end to end, since miniaudio's decoder trusts it, and damage can crash that."""
    kind, channels, rate = struct.unpack_from("<7s4xBI", data, _PAGE.size + data[_PAGE.size - 1])
    if kind != b"\x01vorbis":
        raise ValueError(f"it is an OGG file that holds {'Opus' if kind == b'OpusHea' else 'no Vorbis sound'}")
    _check_comments(_join_pages(data))
    return Header(rate, channels)


def page_checksum(page: bytes) -> int:
    """Ogg's CRC is zlib's in a mirror, without the inversions."""
    blanked = page[:_CHECKSUM_AT] + bytes(4) + page[_CHECKSUM_AT + 4 :]
    mirrored = zlib.crc32(blanked.translate(_MIRRORED), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return int.from_bytes(mirrored.to_bytes(4, "big").translate(_MIRRORED), "little")


def _join_pages(data: bytes) -> bytes:
    """The contents of the pages up to the first with sound: the headers. A tag may follow the last page."""
    place = 0
    headers = bytearray()
    has_sound = False
    while data.startswith(b"OggS", place):
        _, samples, checksum, segments = _PAGE.unpack_from(data, place)
        body = place + _PAGE.size + segments
        end = body + sum(data[place + _PAGE.size : body])
        if page_checksum(data[place:end]) != checksum:
            raise ValueError("it is cut off" if end > len(data) else "it is damaged")
        if not has_sound:
            headers += data[body:end]
        place = end
        has_sound = has_sound or samples > 0
    if not has_sound:
        raise ValueError("it is damaged")
    return bytes(headers)


def _check_comments(headers: bytes) -> None:
    """The decoder makes room for as many as the file claims, and doesn't survive finding fewer."""
    place = 30  # past the first header
    kind, vendor_bytes = struct.unpack_from("<7sI", headers, place)
    place += 11 + vendor_bytes
    if kind != b"\x03vorbis" or place > len(headers):
        raise ValueError("it is damaged")
    (count,) = struct.unpack_from("<I", headers, place)
    place += 4
    for _ in range(count):
        place += 4 + struct.unpack_from("<I", headers, place)[0]
        if place > len(headers):
            raise ValueError("it is damaged")
