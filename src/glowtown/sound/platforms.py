"""Chooses the built-in back end, which isn't imported until a sound plays."""

import sys

from glowtown.archive.mount import is_on_its_way
from glowtown.core.jobs import SlicedRunner, ThreadPerJob
from glowtown.sound.backend import SoundBackend
from glowtown.sound.library import Platform


def this_platform() -> Platform:
    if sys.platform == "emscripten":
        return Platform(_web_audio, SlicedRunner, is_on_its_way)
    return Platform(_miniaudio, ThreadPerJob, is_on_its_way)


def _web_audio() -> SoundBackend:
    from glowtown.sound._web import WebAudio

    return WebAudio()


def _miniaudio() -> SoundBackend:
    from glowtown.sound._desktop.output import Miniaudio

    return Miniaudio()
