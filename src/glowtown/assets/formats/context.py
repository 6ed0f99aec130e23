"""What a reader is given besides its file's bytes, and what it gives back."""

import io
import posixpath
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from urllib.parse import unquote

import numpy as np

from glowtown.core.errors import GlowtownError
from glowtown.level.image import MAX_SIDE, decode_image
from glowtown.mesh.model import Image, Model

MAX_TRIANGLES = 20_000_000
_PICTURE_SUFFIXES = ".png", ".jpg", ".jpeg", ".tga", ".webp", ".dds", ".bmp", ".tif", ".tiff", ".gif", ".ktx2"


@dataclass(frozen=True, eq=False)
class Parsed:
    """A right-handed model with V running downward, but still in its file's units and with its file's up axis."""

    model: Model
    metres_per_unit: float = 1.0
    up: str = "y"


class ReadContext:
    def __init__(self, path: str, name: str, read_optional: Callable[[str], bytes | None]) -> None:
        """`path` is the model's in its mount, and `name` how messages call it. `read_optional` is the mount's."""
        self.path = path
        self.name = name
        self.suffix = posixpath.splitext(path.lower().removesuffix(".gz"))[1]
        self.warnings: list[str] = []
        self.images: list[Image] = []
        """For the model's `images`."""
        self._read_optional = read_optional
        self._image_of: dict[str, int] = {}
        self._image_for: dict[tuple[str, str | None], int] = {}
        self._optional_images: dict[tuple[str, str | None], Image | None] = {}

    def error(self, problem: str, line: int | None = None) -> GlowtownError:
        return GlowtownError(f"{self.name}{f', line {line}' if line else ''}: {problem}")

    def warn(self, problem: str) -> None:
        if (message := f"{self.name}: {problem}") not in self.warnings:
            self.warnings.append(message)

    def check_triangles(self, count: int) -> None:
        if count > MAX_TRIANGLES:
            raise self.error(f"it has {count:,} triangles, and the limit is {MAX_TRIANGLES:,}. Simplify it.")

    def side_file(self, reference: str, beside: str | None = None) -> tuple[str, bytes] | None:
        """The path and bytes of a file that the model names, or that the side file at `beside` does."""
        for path in _candidates(reference, posixpath.dirname(beside or self.path)):
            try:
                if (data := self._read_optional(path)) is not None:
                    return path, data
            except GlowtownError as error:
                self.warn(str(error))
        return None

    def _picture_file(self, reference: str, beside: str | None, content: bytes | None) -> tuple[str, bytes] | None:
        """Models often name the artist's own file, such as a PSD, and come with a PNG of the same name."""
        if content:
            return reference, content
        stem, suffix = posixpath.splitext(reference.strip().strip('"'))
        found = self.side_file(reference, beside)
        if found and suffix.lower() in _PICTURE_SUFFIXES:
            return found
        others = (self.side_file(stem + other, beside) for other in _PICTURE_SUFFIXES if other != suffix)
        return next(filter(None, others), found)

    def image_file(self, reference: str, beside: str | None = None, content: bytes | None = None) -> int:
        """An index into `images`. A texture that is missing or unreadable gets a warning and a stand-in.

        `content` is the file, if the model has it packed inside.
        """
        if (reference, beside) not in self._image_for:
            found = self._picture_file(reference, beside, content)
            key = found[0] if found else reference
            if key not in self._image_of:
                self._image_of[key] = self.image_bytes(found[1] if found else None, key)
            self._image_for[reference, beside] = self._image_of[key]
        return self._image_for[reference, beside]

    def optional_image(self, reference: str, beside: str | None = None, content: bytes | None = None) -> Image | None:
        """A map that is better left out than stood in for, such as a normal map. `add_image` gives it an index."""
        if (reference, beside) not in self._optional_images:
            path, data = self._picture_file(reference, beside, content) or (reference, None)
            try:
                known = self._image_of.get(path)
                image = _decoded(data, path) if known is None else self.images[known]
            except GlowtownError as error:
                self.warn(f"a texture is left out, because {error}")
                image = None
            self._optional_images[reference, beside] = None if image and image.stand_in else image
        return self._optional_images[reference, beside]

    def add_image(self, image: Image) -> int:
        """Its index in `images`, where it is kept once."""
        if image not in self.images:
            self.images.append(image)
        return self.images.index(image)

    def image_bytes(self, data: bytes | None, name: str) -> int:
        """As `image_file`, for an embedded image, or with None for one that is missing."""
        try:
            image = _decoded(data, name)
        except GlowtownError as error:
            self.warn(f"a texture is shown as pink squares, because {error}")
            squares = np.add.outer(np.arange(64) // 8, np.arange(64) // 8) % 2
            image = Image(name, np.array([(255, 0, 220, 255), (40, 40, 40, 255)], np.uint8)[squares], stand_in=True)
        self.images.append(image)
        return len(self.images) - 1


def _decoded(data: bytes | None, name: str) -> Image:
    if data is None:
        raise GlowtownError(f'"{name}" was not found. Put it beside the model.')
    if data.startswith(b"\xabKTX"):
        return _decoded_ktx2(data, name)
    if not data.startswith(b"DDS "):
        return Image(name, decode_image(data, name).rgba)
    # DirectX models mostly come with these, which are no format to paint a map in.
    from PIL.DdsImagePlugin import DdsImageFile

    try:
        picture = DdsImageFile(io.BytesIO(data))
        if max(picture.size) > MAX_SIDE or picture.width * picture.height > 2 * len(data):
            raise ValueError(f"it claims {picture.width} x {picture.height} pixels")
        return Image(name, np.array(picture.convert("RGBA")))
    except Exception as error:  # Pillow's decoders raise many unrelated types on damaged files
        raise GlowtownError(f"{name}: this DDS picture can't be read ({error}). Save it as PNG.") from None


def _decoded_ktx2(data: bytes, name: str) -> Image:
    import opengl_basisu

    try:
        texture = opengl_basisu.open(data)
        if max(texture.width, texture.height) > MAX_SIDE:
            raise ValueError(f"it claims {texture.width} x {texture.height} pixels")
        return Image(name, np.asarray(texture.transcode(opengl_basisu.Target.RGBA8).data, np.uint8))
    except ValueError as error:
        problem = f"this KTX2 picture can't be read ({error})"
        raise GlowtownError(f"{name}: {problem}. Save it as PNG, or as KTX2 with ETC1S or UASTC.") from None


def _candidates(reference: str, folder: str) -> Iterator[str]:
    """Where the file may be, likeliest first. A path on its author's machine is tried by its ever shorter ends."""
    written = reference.strip().strip('"').replace("\\", "/")
    paths = []
    for text in (unquote(written), written):
        parts = [part for part in text.split("/") if part and not part.endswith(":")]
        paths += ["/".join(parts[start:]) for start in range(max(len(parts) - 6, 0), len(parts))]
        paths += [f"{usual}/{part}" for part in parts[-1:] for usual in ("textures", "../textures")]
    inside = (posixpath.normpath(posixpath.join(folder, path)) for path in paths)
    return iter(dict.fromkeys(path for path in inside if path.split("/")[0] != ".." and "\0" not in path))
