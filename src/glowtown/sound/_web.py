"""The browser's back end: it passes each call to the page's sound.js."""

from collections.abc import Collection

import glowtown_page
from pyodide.ffi import to_js

from glowtown.core.jobs import Job
from glowtown.sound.backend import LONGEST_SECONDS, Clip, Mix
from glowtown.sound.published import read_tag

_USUAL_RATE = 48000


class WebAudio:
    def __init__(self) -> None:
        self._page = glowtown_page.sound

    def load(self, data: bytes) -> Job[Clip]:
        if tagged := read_tag(data):
            trim, mp3 = tagged
            landmark, ends = (to_js((each / 32768).tolist()) for each in (trim.landmark, trim.ends))
            cut = to_js([trim.rate, trim.frames, trim.landmark_at, landmark, ends])
            decoding = self._page.decode(to_js(mp3), trim.encoded_rate, cut)
        else:
            decoding = self._page.decode(to_js(data), _rate_of(data))
        while not decoding.done:
            yield 0.0
        if not decoding.seconds:
            raise ValueError("it is damaged, or this browser can't decode it")
        if decoding.seconds > LONGEST_SECONDS:
            raise ValueError(f"it is longer than {LONGEST_SECONDS // 60} minutes")
        return Clip(decoding.seconds, decoding.buffer)

    def start(self, voice: int, clip: Clip, mix: Mix, *, loop: bool, mono: bool, fade: float) -> None:
        self._page.start(voice, clip.content, mix.left, mix.right, mix.pitch, loop, mono, fade)

    def adjust(self, voice: int, mix: Mix) -> None:
        self._page.adjust(voice, mix.left, mix.right, mix.pitch)

    def stop(self, voice: int, fade: float) -> None:
        self._page.stop(voice, fade)

    def update(self) -> Collection[int]:
        return set(map(int, self._page.sounding().split()))

    def close(self) -> None:
        self._page.close()


def _rate_of(data: bytes) -> int:
    """Of a WAV or FLAC file. A browser can't be asked, and resamples to whatever rate it is given."""
    if data.startswith(b"fLaC"):
        return int.from_bytes(data[18:21], "big") >> 4
    if data.startswith(b"RIFF"):
        layout = data.find(b"fmt ")
        return int.from_bytes(data[layout + 12 : layout + 16], "little")
    return _USUAL_RATE
