"""The desktop back end: it mixes ahead into a ring buffer, which the device drains.

The main thread mixes, once a frame, because any other thread must win the GIL back after every NumPy call.
A thread of its own stands in when a frame is late, so that music plays on while a level loads.
"""

import atexit
import contextlib
import ctypes
import sys
import threading
from collections.abc import Collection, Generator

import miniaudio

from glowtown.core.jobs import Job
from glowtown.sound._desktop.decoding import decode
from glowtown.sound._desktop.mixer import STEP_FRAMES, Mixer
from glowtown.sound.backend import Clip, Mix
from glowtown.sound.synthesis import RATE

FRAME_BYTES = 8
_PERIOD_MILLISECONDS = 12

_LEAST_AHEAD_SECONDS, _MOST_AHEAD_SECONDS = 0.06, 0.25
_AHEAD_GROWTH = 1.4  # after a gap
_AHEAD_SHRINKAGE = 0.9995  # for each watch without one
_WATCH_SECONDS = 0.008
_REOPEN_SECONDS = 0.5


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
        start = self._read % len(self._bytes)
        size = min(frames, self.frames) * FRAME_BYTES
        data = self._bytes[start : start + size]
        data += self._bytes[: size - len(data)]
        self._read += size
        self.shortfalls += size < frames * FRAME_BYTES
        return bytes(data).ljust(frames * FRAME_BYTES, b"\0")


def open_device(ring: Ring) -> miniaudio.PlaybackDevice:
    """The system's, or a silent one that keeps time. Its callback only copies from `ring`, so it takes the GIL once."""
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


class Miniaudio:
    def __init__(self) -> None:
        self._mixer = Mixer()
        self._ring = Ring(round(_MOST_AHEAD_SECONDS * RATE))
        self._ahead_seconds = _LEAST_AHEAD_SECONDS
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="glowtown-sound", daemon=True)
        self._thread.start()
        # A device that called into Python while that shuts down would crash it.
        atexit.register(self.close)

    def load(self, data: bytes) -> Job[Clip]:
        return decode(data)

    def start(self, voice: int, clip: Clip, mix: Mix, *, loop: bool, mono: bool, fade: float) -> None:
        with self._lock:
            self._mixer.start(voice, clip, mix, loop=loop, mono=mono, fade=fade)

    def adjust(self, voice: int, mix: Mix) -> None:
        with self._lock:
            self._mixer.adjust(voice, mix)

    def stop(self, voice: int, fade: float) -> None:
        with self._lock:
            self._mixer.stop(voice, fade)

    def update(self) -> Collection[int]:
        with self._lock:
            self._top_up()
            return self._mixer.sounding()

    def close(self) -> None:
        atexit.unregister(self.close)
        self._closing.set()
        self._thread.join()

    def _top_up(self) -> None:
        steps = (int(self._ahead_seconds * RATE) - self._ring.frames) // STEP_FRAMES
        if steps > 0:
            self._ring.write(self._mixer.render(steps * STEP_FRAMES).tobytes())

    def _run(self) -> None:
        """Opens the device here, since that is slow, and opens another if it is unplugged."""
        while True:
            with self._lock:
                self._top_up()
            with open_device(self._ring) as device:
                while device.running and not self._closing.is_set():
                    self._watch()
            if self._closing.wait(_REOPEN_SECONDS):
                return

    def _watch(self) -> None:
        shortfalls = self._ring.shortfalls
        self._closing.wait(_WATCH_SECONDS)
        if self._ring.frames < self._ahead_seconds * RATE / 2:
            with self._lock:
                self._top_up()
        change = _AHEAD_GROWTH if self._ring.shortfalls > shortfalls else _AHEAD_SHRINKAGE
        self._ahead_seconds = min(max(self._ahead_seconds * change, _LEAST_AHEAD_SECONDS), _MOST_AHEAD_SECONDS)
