"""The desktop back end: it mixes ahead into a ring buffer, which the device drains.

The main thread mixes, once a frame, because any other thread must win the GIL back after every NumPy call.
A thread of its own stands in when a frame is late, so that music plays on while a level loads.
"""

import atexit
import threading
from collections.abc import Collection

import miniaudio
import numpy as np

from glowtown.core.jobs import Job
from glowtown.sound._desktop.device import Ring, open_device
from glowtown.sound._desktop.mixer import STEP_FRAMES, Mixer, Samples
from glowtown.sound.backend import Clip, Mix
from glowtown.sound.formats import LONGEST_SECONDS, read_header
from glowtown.sound.synthesis import RATE

_LEAST_AHEAD_SECONDS, _MOST_AHEAD_SECONDS = 0.06, 0.25
_AHEAD_GROWTH, _AHEAD_SHRINKAGE = 1.4, 0.9995  # after a gap; and for each watch without one
_WATCH_SECONDS = 0.008
_REOPEN_SECONDS = 0.5
_SLICE_FRAMES = 16384
_INT16 = miniaudio.SampleFormat.SIGNED16


class Miniaudio:
    def __init__(self) -> None:
        self._mixer, self._ring = Mixer(), Ring(round(_MOST_AHEAD_SECONDS * RATE))
        self._ahead_seconds = _LEAST_AHEAD_SECONDS
        self._lock, self._closing = threading.Lock(), threading.Event()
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


def decode(data: bytes) -> Job[Clip]:
    """miniaudio releases the GIL. The file's own rate is kept, as resampling would blur the seam of a loop."""
    header, slices, frames = read_header(data), [], 0
    try:
        for decoded in miniaudio.stream_memory(data, _INT16, header.channels, header.rate, _SLICE_FRAMES):
            slices.append(np.frombuffer(decoded, np.int16).reshape(-1, header.channels).T)
            frames += slices[-1].shape[1]
            if frames > LONGEST_SECONDS * header.rate:
                raise ValueError(f"it is longer than {LONGEST_SECONDS // 60} minutes")
            yield 0.0
    except miniaudio.MiniaudioError:
        raise ValueError("it is damaged") from None
    if not frames:
        raise ValueError("it is damaged")
    channels = np.concatenate(slices, axis=1, out=np.empty((header.channels, frames), np.int16))
    return Clip(frames / header.rate, Samples(channels, header.rate))
