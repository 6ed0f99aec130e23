"""Sound files in the formats that people bring, made on the spot."""

import io
import struct

import numpy as np
import soundfile

from glowtown.core.jobs import drain
from glowtown.sound._desktop.decoding import decode
from glowtown.sound._desktop.ogg import page_checksum


def encode(samples, rate, container, encoding=None):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, encoding, format=container)
    return file.getvalue()


def decoded(data):
    """(frames, channels)"""
    return drain(decode(data)).content.channels.T / 32768


def pages_of(data):
    return [b"OggS" + page for page in data.split(b"OggS")[1:]]


def mended(page):
    return page[:22] + struct.pack("<I", page_checksum(page)) + page[26:]


def page(body, number=0):
    """One of a stream of its own."""
    return mended(struct.pack("<4sBBq4sI4xBB", b"OggS", 0, 0 if number else 2, 0, b"mine", number, 1, len(body)) + body)


def with_cover(data, first=True):
    """A picture goes in an Ogg file as a Theora stream of one frame."""
    head, *rest = pages_of(data)
    heads = [page(b"\x80theora" + bytes(35)), head]
    return b"".join(
        [*(heads if first else heads[::-1]), page(b"\x81theora", 1), rest[0], page(b"pixels", 2), *rest[1:]]
    )


def glide(frames, rate):
    """Two channels, of which no stretch is like another, and which end on crests."""
    seconds = np.arange(frames)[:, None] / rate
    return 0.3 * np.cos(2 * np.pi * seconds * ([300, 500] + seconds * [400, -150]))


def loops():
    """Each kind of file that `publish` must convert. No length is a whole number of MP3 frames."""
    steady = 0.3 * np.cos(2 * np.pi * np.arange(16000) / 40)
    return {
        "vorbis.ogg": encode(glide(20011, 44100), 44100, "OGG"),
        "cover.ogg": with_cover(encode(glide(9001, 22050), 22050, "OGG")),
        "opus.opus": encode(glide(24007, 48000), 48000, "OGG", "OPUS"),
        "odd_rate.ogg": encode(glide(19001, 37800), 37800, "OGG"),
        "steady.ogg": encode(steady, 32000, "OGG"),
        "tiny.ogg": encode(glide(301, 8000)[:, 0], 8000, "OGG"),
        "late.ogg": encode(np.pad(glide(5003, 32000), ((15000, 0), (0, 0))), 32000, "OGG"),
        "adpcm.wav": encode(glide(9001, 22050)[:, 0], 22050, "WAV", "IMA_ADPCM"),
        "own.mp3": encode(glide(20011, 44100), 44100, "MP3"),
        "apple.aiff": encode(glide(5003, 11025), 11025, "AIFF"),
        "surround.flac": encode(np.tile(glide(5003, 16000), 3), 16000, "FLAC"),
    }
