"""Recognises a sound file by its content, and decodes it to mono or stereo at its own rate.

libsndfile reads all but MP3, which it cuts short if the length isn't recorded, so miniaudio reads that. Every function
raises a ValueError that gives the cause.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import soundfile
from numpy.typing import NDArray

from glowtown.core.arrays import Floats
from glowtown.core.claims import temporary_folder
from glowtown.core.jobs import Job
from glowtown.sound._desktop.mixer import Samples
from glowtown.sound._desktop.ogg import sound_stream
from glowtown.sound._desktop.surround import MOST_CHANNELS, stereo_gains
from glowtown.sound.backend import LONGEST_SECONDS, Clip

_RATES = range(3000, 384_001)  # what browsers can play
_MP3_RATES = 44100, 48000, 32000
_MP3_RATE_DIVISORS = {3: 1, 2: 2, 0: 4}  # by version: MPEG 1, 2 and 2.5
_MP3_LAYER_MASK = 0xE6  # the sync and layer bits of a frame's second byte
_MP3_LAYER_THREE = 0xE2
_MP3_MONO = 3
_ID3_HEADER_BYTES = 10
_WAV_LENGTH = re.compile(rb"fact\x04\0\0\0(.{4})", re.DOTALL)
_LONGEST_BLOCK_FRAMES = 8192
_SLICE_FRAMES = 1 << 16
_MP3_SLICE_FRAMES = 1 << 14  # the most that miniaudio gives
_FULL_SCALE = 32768


@dataclass(frozen=True)
class SoundFile:
    data: bytes
    """The file, without any tags in front of it, and without the other streams of an Ogg file."""
    format: str
    """As libsndfile names it, such as "WAV" or "MP3"."""
    encoding: str
    """As libsndfile names it, such as "PCM_16" or "OPUS"."""
    rate: int
    channels: int


class _Reader(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        """Otherwise each read is followed by a seek, which fails in a file that doesn't record its length."""
        return False


def open_sound(data: bytes) -> SoundFile:
    """It checks as much as can be told without decoding."""
    if not data:
        raise ValueError("it is empty")
    data = _without_tags(data)
    if data.startswith(b"OggS"):
        data = sound_stream(data)
    is_for_libsndfile = data.startswith((b"OggS", b"fLaC")) or data[8:12] in (b"WAVE", b"AIFF", b"AIFC")
    file = _open_with_libsndfile(data) if is_for_libsndfile else _open_mp3(data)
    if file.rate not in _RATES:
        raise ValueError(f"its sample rate is {file.rate:,} Hz, not from {_RATES[0]:,} to {_RATES[-1]:,}")
    if file.channels > MOST_CHANNELS:
        raise ValueError(f"it has {file.channels} channels, and the most is {MOST_CHANNELS}")
    return file


def decode(data: bytes) -> Job[Clip]:
    """Both libraries release the GIL. The file's own rate is kept, as resampling would blur the seam of a loop."""
    file = open_sound(data)
    gains = stereo_gains(file.data, file.channels) if file.channels > 2 else None
    slices: list[NDArray[Any]] = []
    frames = 0
    for decoded in _read_mp3(file) if file.format == "MP3" else _read_with_libsndfile(file):
        frames += len(decoded)
        if frames > LONGEST_SECONDS * file.rate:
            raise ValueError(f"it is longer than {LONGEST_SECONDS // 60} minutes")
        wave = np.nan_to_num(decoded.T).clip(-1, 1)
        slices.append(_as_integers(wave) if gains is None else gains @ wave)
        yield 0.0
    if not frames:
        raise ValueError("it is damaged")
    if gains is not None:
        # The sum is turned down only as far as it must be in order not to clip.
        peak = max(1, *(np.abs(each).max() for each in slices))
        slices = [_as_integers(each / peak) for each in slices]
    channels = np.concatenate(slices, axis=1, out=np.empty((len(slices[0]), frames), np.int16))
    return Clip(frames / file.rate, Samples(channels, file.rate))


def _as_integers(wave: Floats) -> NDArray[np.int16]:
    integers: NDArray[np.int16] = np.minimum(np.rint(wave * _FULL_SCALE), _FULL_SCALE - 1).astype(np.int16)
    return integers


def _without_tags(data: bytes) -> bytes:
    start = 0
    while data.startswith(b"ID3", start):
        size = data[start + 6 : start + _ID3_HEADER_BYTES]
        start += _ID3_HEADER_BYTES + sum(byte << 7 * place for place, byte in enumerate(reversed(size)))
    return data[start:].lstrip(b"\0")


def _open_with_libsndfile(data: bytes) -> SoundFile:
    try:
        with _Reader(io.BytesIO(data)) as reader:
            if not reader.frames:
                raise ValueError("it holds no samples that can be read")
            return SoundFile(data, reader.format, reader.subtype, reader.samplerate, reader.channels)
    except soundfile.LibsndfileError:
        raise ValueError("it is damaged or cut off, or its samples are in an unusual encoding") from None


def _read_with_libsndfile(file: SoundFile) -> Iterator[Floats]:
    """From the disk, since reading from memory calls Python, and so waits for the GIL, every few kilobytes."""
    try:
        with temporary_folder() as folder:
            (folder / "sound").write_bytes(file.data)
            with _Reader(folder / "sound") as reader:
                left = _unpadded_frames(file, reader.frames)
                while len(decoded := reader.read(min(left, _SLICE_FRAMES), "float32", always_2d=True)):
                    left -= len(decoded)
                    yield decoded
    except soundfile.LibsndfileError:
        raise ValueError("it is damaged") from None
    except OSError as error:
        raise ValueError(f"it could not be copied to the temporary folder ({error.strerror})") from None


def _unpadded_frames(file: SoundFile, frames: int) -> int:
    """ADPCM comes in whole blocks, whose filling would be a gap in a loop, so a WAV file records the true length."""
    if "ADPCM" in file.encoding and (found := _WAV_LENGTH.search(file.data)):
        recorded = int.from_bytes(found[1], "little")
        # libsndfile itself records half the length of a stereo file.
        if frames - _LONGEST_BLOCK_FRAMES < recorded < frames and recorded not in (0, frames // 2):
            return recorded
    return frames


def _open_mp3(data: bytes) -> SoundFile:
    if len(data) >= 4 and data[0] == 0xFF and data[1] & _MP3_LAYER_MASK == _MP3_LAYER_THREE:
        version = data[1] >> 3 & 3
        rate = data[2] >> 2 & 3
        if version in _MP3_RATE_DIVISORS and rate < len(_MP3_RATES):
            channels = 1 if data[3] >> 6 == _MP3_MONO else 2
            return SoundFile(data, "MP3", "MPEG_LAYER_III", _MP3_RATES[rate] // _MP3_RATE_DIVISORS[version], channels)
    raise ValueError("it isn't a WAV, AIFF, OGG, MP3 or FLAC file")


def _read_mp3(file: SoundFile) -> Iterator[Floats]:
    import miniaudio

    try:
        sample = miniaudio.SampleFormat.FLOAT32
        for decoded in miniaudio.stream_memory(file.data, sample, file.channels, file.rate, _MP3_SLICE_FRAMES):
            yield np.frombuffer(decoded, np.float32).reshape(-1, file.channels)
    except miniaudio.MiniaudioError:
        raise ValueError("it is damaged") from None
