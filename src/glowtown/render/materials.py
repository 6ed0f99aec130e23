"""A game's own textures and shaders, by name. Each loads when it is first drawn with, and again when it is saved."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from glowtown.archive import Mount, Settings
from glowtown.archive.mount import BaseMount
from glowtown.assets.pictures import STAND_IN, Picture, PictureReader
from glowtown.core.arrays import Floats
from glowtown.core.errors import GlowtownError, issue_warning
from glowtown.core.text import decode_text
from glowtown.core.watching import FileWatcher, stamp_of
from glowtown.gpu.device import Device, Filter, ShaderError, TextureId, upload_texture
from glowtown.render.surface_shader import SurfaceShader, read_surface_shader

Alpha: TypeAlias = Literal["opaque", "mask", "blend"]

_LONGEST_SIDE = 4096
_WATCH_EVERY_SECONDS = 0.25
SPARE_BYTES = 128 << 20
"""Of textures that are kept although nothing shows them, as a flip book needs."""
_MOST_ABSENT = 50
_MOST_REGIONS = 4096
_LOADING = Picture(np.full((1, 1, 4), (190, 200, 220, 255), np.uint8), (1, 1))


@dataclass(frozen=True, eq=False)
class GpuTexture:
    id: TextureId
    picture: Picture
    _alphas: dict[tuple[float, ...], Alpha] = field(default_factory=dict)

    def alpha_within(self, region: tuple[float, ...]) -> Alpha:
        """What those pixels need: "mask" if each is clear or solid. `region` is in shares of the picture."""
        if region not in self._alphas:
            if len(self._alphas) >= _MOST_REGIONS:
                self._alphas.clear()
            alpha = self.picture.rgba[..., 3]
            corners = np.cumsum(np.reshape(region, (2, 2)), axis=0) * alpha.shape[::-1]
            low, high = np.floor(corners.min(axis=0) + 0.01), np.ceil(corners.max(axis=0) - 0.01)
            if (low >= 0).all() and (high <= alpha.shape[::-1]).all():  # or else it wraps round
                alpha = alpha[int(low[1]) : int(high[1]), int(low[0]) : int(high[0])]
            counts = np.bincount(alpha.ravel(), minlength=256)
            self._alphas[region] = "blend" if counts[1:254].any() else "mask" if counts[0] else "opaque"
        return self._alphas[region]

    @property
    def is_loading(self) -> bool:
        return self.picture is _LOADING

    def colour_at(self, height: float) -> Floats:
        """The average of the row that far down it, from 0 to 1."""
        rgba = self.picture.rgba
        return np.asarray(rgba[int(height * (len(rgba) - 1)), :: len(rgba[0]) // 64 + 1, :3].mean(axis=0) / 255)


class ArtSource(NamedTuple):
    """Where a game's textures and shaders are, and who hears of their faults."""

    files: Mount
    warn: Callable[[str], None]


class _NoFiles(BaseMount):
    def files(self) -> list[str]:
        return []

    def local_path(self, path: str) -> None:
        return None

    def close(self) -> None:
        """It holds nothing."""

    def _read_clean(self, path: str) -> None:
        return None


class Materials:
    def __init__(
        self,
        device: Device,
        filter: Filter,
        source: ArtSource | None,
        check_shader: Callable[[SurfaceShader], None],
        forget_source: Callable[[str], None],
    ) -> None:
        """`check_shader` raises ShaderError for one that doesn't compile. `forget_source` hears of old ones."""
        self.revision = 0
        """Rises whenever one of them changes."""
        self.errors: dict[str, str] = {}
        """What is wrong with each shader, until it is mended."""
        self._device = device
        self._filter = filter
        self._files, self._warn = source or ArtSource(_NoFiles("This game", Settings(), is_remote=False), issue_warning)
        self._check_shader = check_shader
        self._forget_source = forget_source
        self._reader = PictureReader(self._files, self._warn, _LONGEST_SIDE)
        self._textures: dict[tuple[str, bool], GpuTexture] = {}
        self._shaders: dict[str, SurfaceShader | None] = {}
        self._loading = self._upload(_LOADING, crisp=False)
        self._stand_in = self._upload(STAND_IN, crisp=True)
        self._warned: set[str] = set()
        self._watcher = FileWatcher()
        self._absent: set[str] = set()
        """Paths at which a file may yet be saved."""
        self._next_watch = 0.0
        self._spare_bytes = 0
        """Of those that have loaded since the unused ones were last freed."""
        self._asked: set[tuple[str, bool]] | None = None
        """While it is finding out which are in use."""

    def texture(self, path: str, crisp: bool = False) -> GpuTexture:
        """It is plain grey while it is on its way."""
        if self._asked is not None:
            self._asked.add((path, crisp))
        if (path, crisp) not in self._textures:
            self._load_texture(path, crisp)
        return self._textures[path, crisp]

    def shader(self, path: str) -> SurfaceShader | None:
        """After a mistake, it is the last version that worked, if there was one."""
        if path not in self._shaders:
            self._shaders[path] = None
            self._load_shader(path)
        return self._shaders[path]

    def warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._warn(message)

    def update(self) -> None:
        self._free_unused()
        changed: set[str] = set()
        if time.monotonic() >= self._next_watch:
            self._next_watch = time.monotonic() + _WATCH_EVERY_SECONDS
            changed = {path for path, stamp in self._watcher.changed().items() if stamp}
            changed |= set(filter(self._files.local_path, self._absent))
        for (path, crisp), texture in list(self._textures.items()):
            if texture.is_loading or path in changed:
                self._load_texture(path, crisp)
        for path in self._shaders:
            if path in changed:
                self._load_shader(path)

    def _free_unused(self) -> None:
        """A new revision makes the painters ask again for all that they show. The rest go in the next frame."""
        if self._asked is not None:
            for key in self._textures.keys() - self._asked:
                self._free(self._textures.pop(key))
            self._asked = None
            self.revision += 1
        elif self._spare_bytes > SPARE_BYTES:
            self._spare_bytes = 0
            self._asked = set()
            self.revision += 1

    def _free(self, texture: GpuTexture | None) -> None:
        if texture and texture not in (self._loading, self._stand_in):
            self._device.destroy(texture.id)

    def _load_texture(self, path: str, crisp: bool) -> None:
        self._watch(path)
        before = self._textures.get((path, crisp))
        picture = self._reader.read(path)
        if picture is None or picture is STAND_IN:
            self._textures[path, crisp] = self._stand_in if picture else self._loading
        else:
            self._textures[path, crisp] = self._upload(picture, crisp)
            self._spare_bytes += picture.rgba.nbytes
        self._free(before)
        self.revision += self._textures[path, crisp] is not before

    def _load_shader(self, path: str) -> None:
        self._watch(path)
        self.revision += 1
        self.errors.pop(path, None)
        try:
            shader = read_surface_shader(decode_text(self._files.read(path)), path)
            self._check_shader(shader)
        except GlowtownError as error:
            self.errors[path] = shader.explained(error.log) if isinstance(error, ShaderError) else str(error)
            self._warn(self.errors[path])
        else:
            if (before := self._shaders[path]) and before.source != shader.source:
                self._forget_source(before.source)
            self._shaders[path] = shader

    def _watch(self, path: str) -> None:
        with contextlib.suppress(GlowtownError):  # a name that leads outside the game is reported as it is read
            self._absent.discard(path)
            if self._files.is_remote:
                return
            if local := self._files.local_path(path):
                self._watcher.watch(path, local, stamp_of(local))
            elif len(self._absent) < _MOST_ABSENT:
                self._absent.add(path)

    def _upload(self, picture: Picture, crisp: bool) -> GpuTexture:
        return GpuTexture(upload_texture(self._device, picture.rgba[None], "sharp" if crisp else self._filter), picture)
