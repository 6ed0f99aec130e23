"""Opens a model that the user named directly."""

from pathlib import Path

from glowtown import archive
from glowtown.core.errors import GlowtownError

_TEXTURE_FOLDERS = ("textures", "texture", "tex", "images", "materials")


def locate_model(source: str, settings: archive.Settings) -> tuple[archive.Mount, str]:
    """A mount, which the caller closes, and the model's path in it.

    Asset packs keep their textures beside the folder of models, as `../textures`, so folders with such names can be
    read too. Nothing else outside the model's own folder can.
    """
    location = archive.locate(source, settings)
    if location.file is None:
        location.mount.close()
        raise GlowtownError(f"{location.mount.name}: this is a folder. Name a model in it.")
    is_url = "://" in source
    address, mark, query = source.partition("?") if is_url else (str(Path(source).absolute()), "", "")
    *above, folder, _ = address.replace("\\", "/").split("/")
    if len(above) < (3 if is_url else 1) or folder.lower().endswith(".zip") or {".", ".."} & {folder, *above}:
        return location.mount, location.file
    try:
        wider = archive.locate(f"{'/'.join(above)}/{mark}{query}", settings).mount
    except GlowtownError:
        return location.mount, location.file
    return _Nested(wider, location.mount), f"{_Nested.FOLDER}/{location.file}"


class _Nested:
    """A model's own folder, shown under a fixed name within the folder above it."""

    FOLDER = ".model"

    def __init__(self, outer: archive.Mount, inner: archive.Mount) -> None:
        self._outer, self._inner = outer, inner
        self.name = inner.name
        self.is_remote = inner.is_remote

    def read(self, path: str) -> bytes:
        mount, rest = self._route(path)
        return mount.read(rest)

    def read_optional(self, path: str) -> bytes | None:
        mount, rest = self._route(path)
        return mount.read_optional(rest)

    def describe(self, path: str) -> str:
        mount, rest = self._route(path)
        return mount.describe(rest)

    def local_path(self, path: str) -> Path | None:
        mount, rest = self._route(path)
        return mount.local_path(rest)

    def files(self) -> None:
        """It isn't listed."""

    def close(self) -> None:
        self._inner.close()
        self._outer.close()

    def _route(self, path: str) -> tuple[archive.Mount, str]:
        first, _, rest = path.partition("/")
        if first.lower() in _TEXTURE_FOLDERS:
            return self._outer, path
        return self._inner, rest if first == self.FOLDER else path
