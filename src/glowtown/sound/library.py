"""Turns names into clips in the background, keeps the recent ones, and warns once about each bad file."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

from glowtown.archive import Mount
from glowtown.archive.mount import is_on_its_way
from glowtown.core.errors import GlowtownError, suggest
from glowtown.core.jobs import Job, JobRunner, Pending, SlicedRunner, ThreadPerJob
from glowtown.sound.backend import Clip, SoundBackend
from glowtown.sound.built_in import BUILT_IN, make_wav

KEPT_SECONDS = 300.0
_LOADS_AT_ONCE = 4


@dataclass(frozen=True)
class Platform:
    """What differs between the desktop and a page."""

    make_backend: Callable[[], SoundBackend]
    make_runner: Callable[[], JobRunner]
    """Each load has its own, so that one which waits holds up no other."""
    is_on_its_way: Callable[[Mount, str], bool]
    clock: Callable[[], float] = time.monotonic


def this_platform() -> Platform:
    return Platform(_make_backend, SlicedRunner if sys.platform == "emscripten" else ThreadPerJob, is_on_its_way)


def _make_backend() -> SoundBackend:
    if sys.platform == "emscripten":
        from glowtown.sound._web import WebAudio

        return WebAudio()
    from glowtown.sound._desktop.output import Miniaudio

    return Miniaudio()


def unplayable(file: str, cause: ValueError) -> GlowtownError:
    return GlowtownError(f"{file}: this sound can't be played, because {cause}. Export it again as WAV or OGG.")


class Library:
    def __init__(self, files: Mount, platform: Platform, warn: Callable[[str], None]) -> None:
        self._files = files
        self._platform = platform
        self._warn = warn
        self._clips: dict[str, Clip] = {}  # the least recently used first
        self._loads: dict[str, tuple[JobRunner, Pending[Clip]]] = {}
        self._checked: set[str] = set()
        self.failed: set[str] = set()

    def check(self, name: str) -> None:
        """For a run that plays nothing: warns as far as the header can tell, and decodes nothing."""
        if name not in BUILT_IN and name not in self._checked and not self._is_awaited(name):
            self._checked.add(name)
            try:
                self._read(name)
            except GlowtownError as error:
                self._fail(name, error)

    def clip(self, name: str, backend: SoundBackend) -> Clip | None:
        """None until it has loaded: ask again next frame."""
        is_busy = len(self._loads) >= _LOADS_AT_ONCE
        if clip := self._clips.pop(name, None):
            self._clips[name] = clip
        elif not (name in self._loads or name in self.failed or is_busy or self._is_awaited(name)):
            runner = self._platform.make_runner()
            self._loads[name] = runner, runner.submit(self._load(name, backend))
        return clip

    def update(self) -> None:
        # Trimming comes first, so that every new clip lasts until whoever waits for it has taken it.
        kept = sum(clip.seconds for clip in self._clips.values())
        while kept > KEPT_SECONDS:
            kept -= self._clips.pop(next(iter(self._clips))).seconds
        for name, (runner, pending) in list(self._loads.items()):
            runner.advance(0)
            if pending.done():
                del self._loads[name]
                try:
                    self._clips[name] = pending.result()
                except GlowtownError as error:
                    self._fail(name, error)

    def _is_awaited(self, name: str) -> bool:
        return name not in BUILT_IN and self._platform.is_on_its_way(self._files, name)

    def _load(self, name: str, backend: SoundBackend) -> Job[Clip]:
        data = (yield from make_wav(name)) if name in BUILT_IN else self._read(name)
        try:
            return (yield from backend.load(data))
        except ValueError as error:
            raise unplayable(self._files.describe(name), error) from None

    def _read(self, name: str) -> bytes:
        if {".", "/", "\\"}.isdisjoint(name) and self._files.read_optional(name) is None:
            raise GlowtownError(f'"{name}" is neither a file nor a built-in sound. {suggest(name, BUILT_IN)}')
        data = self._files.read(name)
        if sys.platform != "emscripten":  # `publish` has checked a page's files
            from glowtown.sound._desktop.decoding import open_sound

            try:
                open_sound(data)
            except ValueError as error:
                raise unplayable(self._files.describe(name), error) from None
        return data

    def _fail(self, name: str, error: GlowtownError) -> None:
        if name not in self.failed:
            self.failed.add(name)
            self._warn(str(error))
