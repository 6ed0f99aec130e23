"""The browser's back end: it passes each call to the page's sound.js."""

from collections.abc import Collection

import glowtown_page
from pyodide.ffi import to_js

from glowtown.core.jobs import Job
from glowtown.sound.backend import Clip, Mix
from glowtown.sound.formats import LONGEST_SECONDS, read_header


class WebAudio:
    def __init__(self) -> None:
        self._page = glowtown_page.sound

    def load(self, data: bytes) -> Job[Clip]:
        decoding = self._page.decode(to_js(data), read_header(data).rate)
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
