"""Decoding the files that people bring."""

import struct

import numpy as np
import pytest
from sound.encoded import decoded, encode, glide, mended, page, pages_of, with_cover
from sound.scenes import RATE, near, sine, strength

HALF = 0.5**0.5
GAINS = {"FL": (1, 0), "FR": (0, 1), "FC": (HALF, HALF), "LFE": (0, 0), "BC": (0.5, 0.5)}
GAINS |= {"BL": (HALF, 0), "SL": (HALF, 0), "BR": (0, HALF), "SR": (0, HALF)}
WAV_ORDERS = ["FL FR FC", "FL FR BL BR", "FL FR FC BL BR", "FL FR FC LFE BL BR"]
WAV_ORDERS += ["FL FR FC LFE BC SL SR", "FL FR FC LFE BL BR SL SR"]
OGG_ORDERS = ["FL FC FR", "FL FR BL BR", "FL FC FR BL BR", "FL FC FR BL BR LFE"]
OGG_ORDERS += ["FL FC FR SL SR BC LFE", "FL FC FR SL SR BL BR LFE"]


def chord(order):
    """A quiet tone of its own in each channel."""
    return np.stack([sine(300 + 200 * channel) / 2 for channel in range(len(order.split()))], axis=1)


def is_mixed_down(data, order):
    heard = [strength(decoded(data), 300 + 200 * channel) * 2 for channel in range(len(order.split()))]
    near(heard, [GAINS[speaker] for speaker in order.split()], 0.08)


@pytest.mark.parametrize(
    "kind",
    ["OGG OPUS", "WAV IMA_ADPCM", "WAV MS_ADPCM", "WAV DOUBLE", "WAV ULAW", "AIFF PCM_16", "AIFF PCM_24", "AIFF FLOAT"],
)
def test_a_format_decodes_to_what_was_encoded(kind):
    wave = glide(12000, RATE)
    assert np.std(decoded(encode(wave, RATE, *kind.split()))[: len(wave)] - wave) < 0.02


@pytest.mark.parametrize(
    ("kind", "orders"),
    [("WAV", WAV_ORDERS), ("FLAC", WAV_ORDERS), ("AIFF", WAV_ORDERS), ("OGG", OGG_ORDERS), ("OGG OPUS", OGG_ORDERS)],
)
def test_surround_is_mixed_down_in_its_format_s_order(kind, orders):
    for order in orders:
        is_mixed_down(encode(chord(order), RATE, *kind.split()), order)


def test_adpcm_loses_the_filling_of_its_last_block_and_no_more():
    assert len(decoded(encode(glide(3001, RATE), RATE, "WAV", "MS_ADPCM"))) == 3001
    assert len(decoded(encode(glide(3001, RATE), RATE, "WAV", "IMA_ADPCM"))) >= 3001


def test_a_layout_that_the_file_states_is_followed():
    order = "FL FR LFE BC"
    wav = encode(chord(order), RATE, "WAVEX")
    is_mixed_down(wav[:40] + struct.pack("<I", 0x10B) + wav[44:], order)

    flac = encode(chord(order), RATE, "FLAC")
    comment = b"WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x010B"
    block = struct.pack("<3I", 0, 1, len(comment)) + comment
    after = 46 + int.from_bytes(flac[43:46], "big")
    is_mixed_down(flac[:43] + len(block).to_bytes(3, "big") + block + flac[after:], order)

    for tag, mask, speakers in (0x10000, 0x10B, order), (116 << 16 | 4, 0, "FC FL FR BC"):
        chunks = struct.pack(">4s4I", b"CHAN", 12, tag, mask, 0) + encode(chord(speakers), RATE, "AIFF")[12:]
        is_mixed_down(struct.pack(">4sI4s", b"FORM", len(chunks) + 4, b"AIFF") + chunks, speakers)


def test_loud_surround_is_turned_down_rather_than_clipped():
    wave = sine(400) * 3.9
    near(decoded(encode(np.stack([wave] * 6, axis=1), RATE, "WAV"))[:, 0], wave / wave.max(), 1e-3)


@pytest.mark.parametrize("encoding", ["VORBIS", "OPUS"])
@pytest.mark.parametrize("first", [True, False])
def test_cover_art_in_an_ogg_file_changes_nothing(encoding, first):
    data = encode(glide(12000, RATE), RATE, "OGG", encoding)
    assert np.array_equal(decoded(with_cover(data, first)), decoded(data))


def test_opus_plays_whole_when_its_positions_are_a_little_out_as_ffmpeg_writes_them():
    data = encode(glide(150_000, RATE)[:, 0], RATE, "OGG", "OPUS")
    pages = pages_of(data)
    (position,) = struct.unpack_from("<q", pages[2], 6)
    pages[2] = mended(pages[2][:6] + struct.pack("<q", position + 672) + pages[2][14:])
    assert len(decoded(data)) == 150_000
    assert np.array_equal(decoded(b"".join(pages)), decoded(data))


def test_flac_plays_from_an_ogg_file_and_without_a_recorded_length():
    flac = encode(glide(3000, RATE), RATE, "FLAC")
    inside = b"\x7fFLAC\x01\0\0\x01" + flac[:22] + bytes(4) + flac[26:]
    ogg = b"".join(page(inside[start : start + 200], start // 200) for start in range(0, len(inside), 200))
    assert np.array_equal(decoded(ogg), decoded(flac))


def test_an_mp3_file_without_a_recorded_length_plays_to_its_end():
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, 5000)
    data = encode(np.pad(noise, (0, RATE)), RATE, "MP3")
    assert len(decoded(data[data.index(b"\xff\xfb", 4) :])) > RATE + len(noise)
