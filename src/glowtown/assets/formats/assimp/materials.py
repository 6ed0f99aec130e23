"""Turns assimp-py's material dictionaries into materials. Assimp only names textures, and never opens one."""

from typing import Any

from glowtown.assets.formats.assimp.headers import file_name_of
from glowtown.assets.formats.context import ReadContext
from glowtown.assets.formats.shading import bump_as_normal_map, roughness_of, unit, with_maps
from glowtown.mesh.model import Image, Material

_DIFFUSE, _EMISSIVE, _HEIGHT, _NORMALS, _OPACITY, _BASE_COLOUR = 1, 4, 5, 6, 8, 12  # aiTextureType
_CLAMP = 1  # aiTextureMapMode


class MaterialReader:
    def __init__(self, embedded: dict[str, bytes], context: ReadContext) -> None:
        self._embedded, self._context = embedded, context
        self._unpacked: dict[str, int] = {}

    def read(self, source: dict[str, Any]) -> Material:
        paths = {kind: names[0] for kind, names in source.get("TEXTURES", {}).items() if names and names[0]}
        diffuse = paths.get(_DIFFUSE) or paths.get(_BASE_COLOUR)
        # In these formats a texture replaces the colour, which exporters leave at whatever it last was.
        colour = (1.0, 1.0, 1.0) if diffuse else _colour(source, "COLOR_DIFFUSE", 1.0)
        # Exporters disagree on which way transparency runs, and none means a wholly invisible material by it.
        opacity = unit(_number(source, "OPACITY", 1.0)) or 1.0
        material = Material(
            str(source.get("NAME", "")),
            (*colour, opacity),
            self._image(diffuse) if diffuse else None,
            clamp=source.get("MAPPINGMODE_U_BASE") == _CLAMP,
            alpha="blend" if opacity < 1 else "opaque",
            double_sided=bool(source.get("TWOSIDED")),
            roughness=roughness_of(_number(source, "SHININESS", 0.0)),
            emissive=_colour(source, "COLOR_EMISSIVE", 0.0),
        )
        maps = {kind: self._optional(paths[kind]) for kind in (_OPACITY, _EMISSIVE, _NORMALS, _HEIGHT) if kind in paths}
        normal_map = maps.get(_NORMALS) or bump_as_normal_map(maps.get(_HEIGHT))
        return with_maps(material, maps.get(_OPACITY), maps.get(_EMISSIVE), normal_map, self._context)

    def _image(self, reference: str) -> int:
        name = file_name_of(reference)
        # Assimp may call an embedded image by its number.
        name = {f"*{number}": each for number, each in enumerate(self._embedded)}.get(name, name)
        if name not in self._embedded:
            return self._context.image_file(reference)
        if name not in self._unpacked:
            self._unpacked[name] = self._context.image_bytes(self._embedded[name], name)
        return self._unpacked[name]

    def _optional(self, reference: str) -> Image | None:
        if file_name_of(reference) not in self._embedded and not reference.startswith("*"):
            return self._context.optional_image(reference)
        image = self._context.images[self._image(reference)]
        return None if image.stand_in else image


def _number(source: dict[str, Any], key: str, default: float) -> float:
    value = source.get(key)
    return float(value) if isinstance(value, int | float) else default


def _colour(source: dict[str, Any], key: str, default: float) -> tuple[float, float, float]:
    value = source.get(key)
    red, green, blue = map(unit, value[:3] if isinstance(value, list) and len(value) >= 3 else [default] * 3)
    return red, green, blue
