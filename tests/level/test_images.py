import hashlib
import json
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from support import MAPS, OUTSIDE, VILLAGE, encode, needs_outside_data

from glowtown import GlowtownError
from glowtown.level.image import decode_image
from glowtown.level.legend import DEFAULT_LEGEND
from glowtown.level.map_file import read_map


def png(width, height, depth, colour_type, rows, *chunks):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0))
    body = chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row for row in rows)))
    return b"\x89PNG\r\n\x1a\n" + header + b"".join(chunk(*each) for each in chunks) + body + chunk(b"IEND", b"")


@pytest.mark.parametrize("path", sorted((MAPS / "village-resaved").iterdir()), ids=lambda path: path.name)
def test_a_resaved_map_reads_as_the_clean_one(path):
    read = read_map(path.read_bytes(), path.name, DEFAULT_LEGEND)
    assert np.array_equal(read.paint, read_map(VILLAGE.read_bytes(), "", DEFAULT_LEGEND).paint)
    assert read.warnings == []


def test_gamma_is_ignored_and_colour_survives_under_low_alpha():
    data = png(2, 1, 8, 6, [bytes([200, 10, 30, 255, 255, 0, 0, 3])], (b"gAMA", struct.pack(">I", 250000)))
    assert decode_image(data, "").rgba.tolist() == [[[200, 10, 30, 255], [255, 0, 0, 3]]]


def test_the_order_of_a_palette_does_not_matter():
    red, blue = bytes([255, 0, 0]), bytes([0, 0, 255])
    one = png(2, 1, 8, 3, [b"\0\1"], (b"PLTE", red + blue), (b"tRNS", b"\xff\0"))
    other = png(2, 1, 8, 3, [b"\1\0"], (b"PLTE", blue + red), (b"tRNS", b"\0\xff"))
    expected = [[[255, 0, 0, 255], [0, 0, 255, 0]]]
    assert decode_image(one, "").rgba.tolist() == decode_image(other, "").rgba.tolist() == expected


def test_sixteen_bit_grey_keeps_its_high_byte():
    data = png(2, 1, 16, 0, [struct.pack(">HH", 0x8012, 0x0100)], (b"tRNS", struct.pack(">H", 0x0100)))
    assert decode_image(data, "").rgba.tolist() == [[[128, 128, 128, 255], [1, 1, 1, 0]]]


def test_a_four_bit_grey_colour_key_is_matched_at_its_own_depth():
    data = png(2, 1, 4, 0, [b"\x5f"], (b"tRNS", struct.pack(">H", 5)))
    assert decode_image(data, "").rgba.tolist() == [[[85, 85, 85, 0], [255, 255, 255, 255]]]


@needs_outside_data
def test_other_peoples_images_decode_to_their_published_pixels():
    entries = json.loads((OUTSIDE / "maps" / "expected.json").read_text())
    wrong = [
        entry["file"]
        for entry in entries
        if hashlib.sha256(decode_image((OUTSIDE / "maps" / entry["file"]).read_bytes(), "").rgba.tobytes()).hexdigest()
        != entry.get("rgba8_high_byte_sha256", entry["rgba_sha256"])
    ]
    assert len(entries) > 30
    assert wrong == []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (VILLAGE.read_bytes()[:200], "cut short"),
        (VILLAGE.read_bytes()[:20], "cut short"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"\n<!DOCTYPE html><title>404</title>", "web page"),
        (b"just some words, and no picture", "Save the map as PNG"),
        (png(4097, 1, 1, 0, [bytes(513)]), "4096 x 4096"),
        (png(60000, 60000, 1, 0, []), "4096 x 4096"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused_with_its_name_and_real_cause(data, cause):
    with pytest.raises(GlowtownError, match=f"^my map.png: .*{cause}"):
        read_map(data, "my map.png", DEFAULT_LEGEND)


@pytest.mark.parametrize("file_format", ["PNG", "BMP", "GIF", "TGA", "WEBP", "TIFF", "JPEG"])
def test_damaged_files_are_read_or_refused_but_never_crash(file_format):
    clean, random = encode(Image.open(VILLAGE).crop((0, 0, 20, 20)), file_format), np.random.default_rng(5)
    refused = 0
    for _ in range(25):
        data = bytearray(clean[: random.integers(len(clean) // 2, len(clean) * 3 // 2)])
        data[random.integers(len(data))] ^= 0x55
        try:
            assert read_map(bytes(data), "map", DEFAULT_LEGEND).paint.ndim == 2
        except GlowtownError:
            refused += 1
    assert refused
