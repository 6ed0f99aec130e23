"""Filters, echo, levelling and encoding. Filters and echo wrap round from end to start, so a loop keeps no seam."""

import io
from pathlib import Path

import numpy as np
import soundfile

from glowtown.core.arrays import Floats
from glowtown.sound._desktop.ogg import page_checksum
from glowtown.sound.synthesis import RATE, times

_FILE_RATE = 32000
_CEILING = 0.8  # encoding overshoots


def hiss(time: Floats, seed: int, low: float = 20, high: float = 16000) -> Floats:
    """Noise between two frequencies, about as loud as a tone."""
    wave = band(np.random.default_rng(seed).standard_normal(len(time)), low, high)
    return wave * (0.5 / wave.std())


def band(wave: Floats, low: float, high: float) -> Floats:
    hertz = np.fft.rfftfreq(wave.shape[-1], 1 / RATE)
    return _shaped(wave, hertz**2 / np.sqrt((hertz**4 + low**4) * (1 + (hertz / high) ** 4)))


def vowel(wave: Floats, *formants: float) -> Floats:
    hertz = np.fft.rfftfreq(len(wave), 1 / RATE)
    return _shaped(wave, sum(1 / (1 + ((hertz - peak) / (50 + peak / 12)) ** 2) for peak in formants))


def _shaped(wave: Floats, gains: Floats) -> Floats:
    return np.fft.irfft(np.fft.rfft(wave) * gains, wave.shape[-1])


def echo(wave: Floats, seconds: float, share: float, seed: int = 0) -> Floats:
    """Adds a room, in which sound takes `seconds` to die away."""
    time = times(seconds)
    room = hiss(time, seed, 200, 3500) * np.exp(-6 * time / seconds) * np.minimum(time / 0.03, 1) ** 2
    return wave + share * _shaped(wave, np.fft.rfft(room / np.linalg.norm(room), len(wave)))


def once(wave: Floats, seconds: float = 0.05, share: float = 0) -> Floats:
    """Finishes an effect that doesn't loop: room for an echo, and silence at both ends."""
    wave = echo(band(np.pad(wave, (RATE // 160, round(seconds * RATE))), 35, 15000), seconds, share)
    time = np.arange(len(wave)) / RATE
    return wave * np.minimum(time / 0.002, 1) * np.minimum((time[-1] - time) / (seconds / 2), 1)


def levelled(wave: Floats, decibels: float) -> Floats:
    """Brings its loudest tenth of a second to `decibels`, discounting deep bass as ears do, and rounds off peaks."""
    power = np.atleast_2d(band(wave, 100, 16000) ** 2).mean(axis=0).cumsum()
    window = min(RATE // 10, len(power) - 1)
    loudest = np.sqrt((power[window:] - power[:-window]).max() / window)
    wave = _CEILING * np.tanh(wave * (10 ** (decibels / 20) / loudest / _CEILING))
    return wave - wave.mean(axis=-1, keepdims=True)


def write_ogg(path: Path, wave: Floats) -> None:
    """`wave` is mono, or (2, samples)."""
    count = wave.shape[-1] * _FILE_RATE // RATE
    samples = np.fft.irfft(np.fft.rfft(wave), count).T * (count / wave.shape[-1])
    encoded, squeeze = io.BytesIO(), 0.8 if wave.ndim == 1 else 0.97
    with soundfile.SoundFile(encoded, "w", _FILE_RATE, wave.ndim, format="OGG", compression_level=squeeze) as file:
        for start in range(0, count, _FILE_RATE):  # one long write overflows the encoder's stack
            file.write(samples[start : start + _FILE_RATE])
    path.write_bytes(_renumbered(encoded.getvalue()))


def _renumbered(data: bytes) -> bytes:
    """The encoder numbers its stream at random, which would change every file on every run."""
    pages, place = [], 0
    while place < len(data):
        body = place + 27 + data[place + 26]
        end = body + sum(data[place + 27 : body])
        page = data[place : place + 14] + b"last" + data[place + 18 : end]
        pages.append(page[:22] + page_checksum(page).to_bytes(4, "little") + page[26:])
        place = end
    return b"".join(pages)
