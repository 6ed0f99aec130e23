"""Takes the sound out of an Ogg file, in the form that libsndfile reads: one stream, with exact positions."""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

_PAGE = struct.Struct("<6xq4s4xIB")  # position, stream, checksum, segments
_POSITION_AT = 6
_CHECKSUM_AT = 22
_FULL_SEGMENT = 255  # its packet goes on in the next
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))

_VORBIS = b"\x01vorbis"
_OPUS = b"OpusHead"
_FLAC = b"\x7fFLAC"
_OPUS_HEADER_PACKETS = 2
_OPUS_FRAME_SAMPLES = (480, 960, 1920, 2880) * 3 + (480, 960) * 2 + (120, 240, 480, 960) * 4
"""By the top five bits of a packet's first byte."""


@dataclass(frozen=True)
class _Page:
    position: int
    """The samples up to the end of its last whole packet."""
    stream: bytes
    segments: bytes
    body: bytes
    whole: bytes


def sound_stream(data: bytes) -> bytes:
    """The first stream of sound as a file of its own, without cover art or video. The ValueError gives the cause."""
    pages = list(_pages(data))
    first = next((page for page in pages if page.body.startswith((_VORBIS, _OPUS, _FLAC))), None)
    if first is None:
        raise ValueError("it is an OGG file that holds no Vorbis, Opus or FLAC sound")
    pages = [page for page in pages if page.stream == first.stream]
    if first.body.startswith(_FLAC):
        return b"fLaC" + b"".join(page.body for page in pages).partition(b"fLaC")[2]
    return b"".join(_recounted(pages) if first.body.startswith(_OPUS) else (page.whole for page in pages))


def page_checksum(page: bytes) -> int:
    """Ogg's CRC is zlib's in a mirror, without the inversions."""
    blanked = page[:_CHECKSUM_AT] + bytes(4) + page[_CHECKSUM_AT + 4 :]
    mirrored = zlib.crc32(blanked.translate(_MIRRORED), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return int.from_bytes(mirrored.to_bytes(4, "big").translate(_MIRRORED), "little")


def _pages(data: bytes) -> Iterator[_Page]:
    """The decoder would skip a damaged page without a word. A tag may follow the last one."""
    place = 0
    while data.startswith(b"OggS", place):
        if place + _PAGE.size > len(data):
            raise ValueError("it is cut off")
        position, stream, checksum, count = _PAGE.unpack_from(data, place)
        body = place + _PAGE.size + count
        segments = data[body - count : body]
        end = body + sum(segments)
        if page_checksum(data[place:end]) != checksum:
            raise ValueError("it is cut off" if end > len(data) else "it is damaged")
        yield _Page(position, stream, segments, data[body:end], data[place:end])
        place = end


def _recounted(pages: list[_Page]) -> Iterator[bytes]:
    """FFmpeg writes Opus positions from its input's time stamps, and libsndfile stops at the first that is out."""
    packets = 0
    samples = 0
    packet = b""
    for page in pages:
        before = samples
        place = 0
        for size in page.segments:
            packet += page.body[place : place + min(size, 2)] if not packet else b""
            place += size
            if size < _FULL_SEGMENT:
                packets += 1
                samples += _opus_samples(packet) if packet and packets > _OPUS_HEADER_PACKETS else 0
                packet = b""
        # The last page's position cuts off the encoder's padding.
        position = page.position if page is pages[-1] and before < page.position < samples else samples
        whole = bytearray(page.whole)
        if samples > before:
            struct.pack_into("<q", whole, _POSITION_AT, position)
            struct.pack_into("<I", whole, _CHECKSUM_AT, page_checksum(bytes(whole)))
        yield bytes(whole)


def _opus_samples(start: bytes) -> int:
    """Of a packet, from its first two bytes."""
    frames = (1, 2, 2, start[-1] & 0b111111)[start[0] & 0b11]
    return frames * _OPUS_FRAME_SAMPLES[start[0] >> 3]
