"""Checks an OGG Vorbis file from end to end, since miniaudio's decoder trusts it, and damage can crash that."""

import struct
import zlib

_PAGE = struct.Struct("<4s2xq8xIB")  # mark, samples so far, checksum, segments
_CHECKSUM_AT = 22
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def read_vorbis(data: bytes) -> tuple[int, int]:
    """Its rate and channels. Raises ValueError with the cause, or struct.error if it is cut off."""
    kind, channels, rate = struct.unpack_from("<7s4xBI", data, _PAGE.size + data[_PAGE.size - 1])
    if kind != b"\x01vorbis":
        raise ValueError(f"it is an OGG file that holds {'Opus' if kind == b'OpusHea' else 'no Vorbis sound'}")
    _check_comments(_join_pages(data))
    return rate, channels


def page_checksum(page: bytes) -> int:
    """Ogg's CRC is zlib's in a mirror, without the inversions."""
    blanked = page[:_CHECKSUM_AT] + bytes(4) + page[_CHECKSUM_AT + 4 :]
    mirrored = zlib.crc32(blanked.translate(_MIRRORED), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return int.from_bytes(mirrored.to_bytes(4, "big").translate(_MIRRORED), "little")


def _join_pages(data: bytes) -> bytes:
    """The contents of the pages up to the first with sound: the headers. A tag may follow the last page."""
    place, headers, has_sound = 0, bytearray(), False
    while data.startswith(b"OggS", place):
        _, samples, checksum, segments = _PAGE.unpack_from(data, place)
        body = place + _PAGE.size + segments
        end = body + sum(data[place + _PAGE.size : body])
        if page_checksum(data[place:end]) != checksum:
            raise ValueError("it is cut off" if end > len(data) else "it is damaged")
        if not has_sound:
            headers += data[body:end]
        place, has_sound = end, has_sound or samples > 0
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
