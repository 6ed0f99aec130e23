"""Converts a game's sounds to what every browser decodes: plain WAV, FLAC and MP3, in mono or stereo.

Safari has no Ogg before 18.4. A file keeps its name, since a sound is recognised by its content.
"""

import hashlib
import io
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from glowtown.archive.disk_cache import DiskCache
from glowtown.core.arrays import Floats
from glowtown.core.folders import cache_folder
from glowtown.core.jobs import drain
from glowtown.project.sources import Source
from glowtown.publish.kinds import SOUND_SUFFIXES, suffix_of
from glowtown.sound import published
from glowtown.sound._desktop import decoding
from glowtown.sound._desktop.decoding import SoundFile, decode, open_sound
from glowtown.sound.library import unplayable
from glowtown.sound.published import Trim, write_tag

_CACHE_LIMIT_BYTES = 1 << 30
_PLAIN_ENCODINGS = ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT")
_LOSSLESS_ENCODINGS = (*_PLAIN_ENCODINGS, "PCM_S8", "DOUBLE", "ULAW", "ALAW")
_MP3_RATES = 8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000
_COMPRESSIONS = 0.2, 0.4, 0.6, 0.75
"""From the best to the worst that still sounds right."""
_MOST_GROWTH = 1.4
_TRIAL_FRAMES = 1 << 17
_MARGIN_FRAMES = 1152
"""Added at each end, so the encoder meets no jump, and a decoder that cuts too much cuts none of the sound."""
_LANDMARK_FRAMES = 128
_END_FRAMES = 32

Wave = NDArray[np.int16]
"""(channels, frames)"""


class SoundConverter:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._cache = DiskCache(cache_folder() / "sounds", _CACHE_LIMIT_BYTES)
        code = [Path(__file__), Path(published.__file__), *sorted(Path(decoding.__file__).parent.glob("*.py"))]
        self._recipe = hashlib.sha256(b"".join(path.read_bytes() for path in code)).hexdigest()

    def read(self, path: str) -> bytes:
        """Any file of the game's. It is unchanged unless it is a sound that needs converting."""
        data = self._source.files.read(path)
        if not self._source.game.wants("sound"):
            return data
        try:
            return self._convert(data)
        except ValueError as error:
            if suffix_of(path) in SOUND_SUFFIXES:
                self._source.warn(str(unplayable(self._source.files.describe(path), error)))
            return data

    def _convert(self, data: bytes) -> bytes:
        file = open_sound(data)
        if file.format in ("WAV", "WAVEX", "FLAC") and file.encoding in _PLAIN_ENCODINGS and file.channels <= 2:
            return file.data
        key = self._recipe, hashlib.sha256(data).hexdigest()
        if cached := self._cache.get(key):
            return cached[1]
        converted = _converted(file)
        self._cache.put(key, {}, converted)
        return converted


def _converted(file: SoundFile) -> bytes:
    """What has lost nothing yet stays that way, and an MP3 file isn't encoded a second time."""
    wave = _decoded(file.data)
    if file.encoding in _LOSSLESS_ENCODINGS:
        return _encoded(wave, file.rate, format="FLAC" if file.format == "FLAC" else "WAV")
    if file.format == "MP3":
        return write_tag(_trim(wave, wave, file.rate, file.rate)) + file.data
    rate = min(_MP3_RATES, key=lambda each: abs(each - file.rate))
    mp3 = _mp3(_with_margins(wave), rate, _compression_for(wave, rate, len(file.data)))
    return write_tag(_trim(wave, _decoded(mp3)[:, _MARGIN_FRAMES:], rate, file.rate)) + mp3


def _compression_for(wave: Wave, rate: int, original_bytes: int) -> float:
    """The least that keeps the file near its original size, to judge by a stretch from its middle."""
    start = max(wave.shape[1] - _TRIAL_FRAMES, 0) // 2
    trial = wave[:, start : start + _TRIAL_FRAMES]
    allowed = original_bytes * _MOST_GROWTH * trial.size / wave.size
    return next((each for each in _COMPRESSIONS[:-1] if len(_mp3(trial, rate, each)) <= allowed), _COMPRESSIONS[-1])


def _with_margins(wave: Wave) -> Wave:
    """Each is a mirror image that fades away."""
    padded = np.pad(wave, ((0, 0), (_MARGIN_FRAMES, _MARGIN_FRAMES)), "reflect")
    fade = np.linspace(0, 1, _MARGIN_FRAMES)
    padded[:, :_MARGIN_FRAMES] = padded[:, :_MARGIN_FRAMES] * fade
    padded[:, -_MARGIN_FRAMES:] = padded[:, -_MARGIN_FRAMES:] * fade[::-1]
    return padded


def _trim(wave: Wave, decoded: Wave, encoded_rate: int, rate: int) -> Trim:
    """The landmark is where the sound first grows loud, which is unlike any other part even of a steady tone."""
    frames = wave.shape[1]
    level = np.abs(wave // 2).max(axis=0)
    at = max(int(np.argmax(level > level.max() // 2)) - _LANDMARK_FRAMES // 2, 0)
    count = min(_END_FRAMES, frames // 2)
    ends = np.hstack([wave[:, :count], wave[:, frames - count :]])
    return Trim(encoded_rate, rate, frames, at, decoded[:, at : at + _LANDMARK_FRAMES], ends)


def _decoded(data: bytes) -> Wave:
    wave: Wave = drain(decode(data)).content.channels
    return wave


def _mp3(wave: Wave, rate: int, compression: float) -> bytes:
    """From floats, since libsndfile garbles stereo integers."""
    floats = wave / np.float32(32768)
    return _encoded(floats, rate, format="MP3", bitrate_mode="VARIABLE", compression_level=compression)


def _encoded(wave: Wave | Floats, rate: int, **options: object) -> bytes:
    file = io.BytesIO()
    soundfile.write(file, wave.T, rate, **options)
    return file.getvalue()
