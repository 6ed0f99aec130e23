"""Opens the system's sound device, or a silent one that keeps the same time."""

import contextlib
import ctypes
import sys
from collections.abc import Generator

import miniaudio

from glowtown.sound.synthesis import RATE

FRAME_BYTES = 8
_PERIOD_MILLISECONDS = 12


class Ring:
    """One thread writes and another reads, with no lock: each moves only its own count."""

    def __init__(self, frames: int) -> None:
        self._bytes = bytearray(frames * FRAME_BYTES)
        self._written = self._read = 0
        self.shortfalls = 0

    @property
    def frames(self) -> int:
        return (self._written - self._read) // FRAME_BYTES

    def write(self, data: bytes) -> None:
        """There must be room."""
        start = self._written % len(self._bytes)
        fits = min(len(data), len(self._bytes) - start)
        self._bytes[start : start + fits], self._bytes[: len(data) - fits] = data[:fits], data[fits:]
        self._written += len(data)

    def read(self, frames: int) -> bytes:
        """Padded with silence, if need be."""
        start, size = self._read % len(self._bytes), min(frames, self.frames) * FRAME_BYTES
        data = self._bytes[start : start + size]
        data += self._bytes[: size - len(data)]
        self._read += size
        self.shortfalls += size < frames * FRAME_BYTES
        return bytes(data).ljust(frames * FRAME_BYTES, b"\0")


def open_device(ring: Ring) -> miniaudio.PlaybackDevice:
    """It plays from `ring`. Its callback only copies bytes, so it waits for the GIL just once."""
    _quieten_alsa()
    # JACK complains on stderr wherever it is installed but not running.
    unwanted = miniaudio.Backend.JACK, miniaudio.Backend.CUSTOM, miniaudio.Backend.NULL
    enabled = miniaudio.get_enabled_backends()
    for backend in miniaudio.Backend:
        if backend in enabled and backend not in unwanted:
            with contextlib.suppress(miniaudio.MiniaudioError):
                return _start(backend, ring)
    return _start(miniaudio.Backend.NULL, ring)


def _start(backend: miniaudio.Backend, ring: Ring) -> miniaudio.PlaybackDevice:
    def supply() -> Generator[bytes, int, None]:
        frames = yield b""
        while True:
            frames = yield ring.read(frames)

    device = miniaudio.PlaybackDevice(
        miniaudio.SampleFormat.FLOAT32, 2, RATE, _PERIOD_MILLISECONDS, backends=[backend], app_name="Glowtown"
    )
    next(supplier := supply())
    try:
        device.start(supplier)
    except miniaudio.MiniaudioError:
        device.close()
        raise
    return device


def _quieten_alsa() -> None:
    """With no sound card, ALSA prints a page of errors. Redirecting stderr would lose other threads' messages."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            # Any C function that ignores its arguments will do, and unlike a Python one it is never freed.
            ctypes.CDLL("libasound.so.2").snd_lib_error_set_handler(ctypes.CDLL(None).getpid)
