"""Finds an OBJ file's material libraries, and turns their entries into materials."""

import math
import posixpath
import re
import unicodedata
from dataclasses import dataclass, field

import numpy as np

from glowtown.assets.formats.context import ReadContext
from glowtown.assets.formats.shading import (
    MapKind,
    Placement,
    Surface,
    Texture,
    roughness_of,
    textured,
    unit,
    warn_of_maps,
)
from glowtown.core.text import decode_text
from glowtown.mesh.model import CLAMP, REPEAT, Material

_NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?"
_OPTION = re.compile(
    rf"(?<!\S)-(?:(o|s|t|mm|bm|boost|texres)((?:\s+{_NUMBER}(?!\S)){{1,3}})"
    r"|(clamp|blendu|blendv|cc|imfchan|type|colorspace)\s+(\S+))",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"\s#(?:\s.*)?$")
_MAPS: dict[MapKind, tuple[str, ...]] = {
    "colour": ("map_kd",),
    "opacity": ("map_d",),
    "glow": ("map_ke",),
    "normal": ("norm", "map_kn"),
    "bump": ("map_bump", "bump"),
    "roughness": ("map_pr",),
    "gloss": ("map_ns",),
    "metalness": ("map_pm",),
}
_BLENDER_MAPS: dict[MapKind, tuple[str, ...]] = _MAPS | {
    "roughness": ("map_pr", "map_ns"),
    "gloss": (),
    "metalness": ("map_pm", "map_refl", "refl"),
}
_IGNORED_MAPS = {
    "specular": ("map_ks",),
    "ambient": ("map_ka",),
    "reflection": ("map_refl", "refl"),
    "displacement": ("disp", "map_disp"),
    "decal": ("decal",),
    "sheen": ("map_ps",),
}


@dataclass
class _Entry:
    path: str
    """Of its library, beside which its textures lie."""
    by_blender: bool
    """Blender keeps the values of its own shader in statements that were meant for Phong's."""
    statements: dict[str, str] = field(default_factory=dict)

    def numbers(self, keyword: str) -> list[float]:
        return _numbers(self.statements.get(keyword, "").partition("#")[0])

    def number(self, keyword: str, default: float) -> float:
        return [*self.numbers(keyword), default][0]

    def colour(self, keyword: str, default: float) -> tuple[float, float, float]:
        values = self.numbers(keyword) or [default]
        red, green, blue = map(unit, values[:3] if len(values) >= 3 else values[:1] * 3)
        return red, green, blue

    def texture(self, *keywords: str) -> tuple[str, dict[str, str]]:
        """The file name, or "", and the options that surround it."""
        text = _COMMENT.sub("", next((self.statements[key] for key in keywords if key in self.statements), ""))
        options = {(found[1] or found[3]).lower(): found[2] or found[4] for found in _OPTION.finditer(text)}
        name = _OPTION.sub("", text).strip()
        return ("" if name == "." else name), options  # Blender writes "." for an image that was never saved


class Library:
    def __init__(self, references: list[str], context: ReadContext) -> None:
        """`references` are what follows each `mtllib`."""
        self._context = context
        self._entries: dict[str, _Entry] = {}
        self._incomplete = False
        for reference in dict.fromkeys(references):
            if not self._load_any(_COMMENT.sub("", reference)):
                self._incomplete = True
                context.warn(f'its materials are plain, because "{reference}" was not found. Put it beside the model.')
        self._loosely = {_loose(name): entry for name, entry in self._entries.items()}

    def surface(self, name: str) -> Surface:
        entry = self._entries.get(name) or self._loosely.get(_loose(name))
        entry = entry or self._entries.get(name.partition(" #")[0].strip())
        if not name and len(self._entries) == 1:
            name, entry = next(iter(self._entries.items()))  # scanners write one material, and no "usemtl"
        if entry is None:
            if name and not self._incomplete:
                self._context.warn(f'the material "{name}" is plain, because no material library defines it.')
            return Surface(Material(name))
        return _surface_of(name, entry, self._context)

    def _load_any(self, reference: str) -> bool:
        """The whole text is one name, or a list of names. Failing both, the two files were renamed together."""
        listed = [name.replace("\\ ", " ") for name in re.findall(r'"[^"]+"|(?:\\ |\S)+', reference)[:32]]
        namesake = posixpath.splitext(posixpath.basename(self._context.path))[0] + ".mtl"
        for names in ([reference], listed, re.split(r"(?i)(?<=\.mtl)\s+", reference)[:32], [namesake]):
            if files := [found for name in names if (found := self._context.side_file(name))]:
                for path, data in files:
                    self._parse(path, decode_text(data))
                return True
        return False

    def _parse(self, path: str, text: str) -> None:
        entry = _Entry(path, text.startswith("# Blender"))
        for line in re.sub(r"(?m)^[ \t]*#.*", "", text).replace("\\\n", " ").split("\n"):
            keyword, rest = [*line.split(None, 1), "", ""][:2]
            if keyword.lower() == "newmtl":
                entry = self._entries[rest.strip()] = _Entry(path, entry.by_blender)
            else:
                entry.statements[keyword.lower()] = rest.strip()[:2000]


def _surface_of(name: str, entry: _Entry, context: ReadContext) -> Surface:
    textures = _textures(entry, context)
    colour = entry.colour("kd", 1.0)
    if "colour" in textures and not any(colour):
        colour = (1.0, 1.0, 1.0)  # Maya writes black where a texture replaces the colour
    # Exporters disagree on which way Tr and d run, and none means a wholly invisible material by them.
    opacity = unit(entry.number("d", 1 - entry.number("tr", 0.0))) or 1.0
    is_metal = entry.by_blender and entry.number("illum", 2) in (3, 6)
    highlight = entry.colour("ks", 1.0) if entry.number("illum", 2) >= 2 else (0.0,)
    material = Material(
        name,
        (*colour, opacity),
        alpha="blend" if opacity < 1 else "opaque",
        metallic=unit(entry.number("pm", entry.number("ka", 0.0) if is_metal else 0.0)),
        roughness=unit(entry.number("pr", roughness_of(entry.number("ns", 0.0), highlight))),
        emissive=entry.colour("ke", 0.0),
    )
    return textured(material, textures, context)


def _textures(entry: _Entry, context: ReadContext) -> dict[MapKind, Texture]:
    """The options of the colour map hold for any map that lacks them."""
    textures: dict[MapKind, Texture] = {}
    for kind, keywords in (_BLENDER_MAPS if entry.by_blender else _MAPS).items():
        file, own = entry.texture(*keywords)
        options = entry.texture("map_kd")[1] | own
        scale = [*_numbers(options.get("s", "")), 1.0, 1.0]
        offset = [*_numbers(options.get("o", "")), 0.0, 0.0]
        placement = Placement(scale=(scale[0], scale[1]), offset=(offset[0], offset[1]))
        wrap = CLAMP if options.get("clamp", "").lower() == "on" else REPEAT
        if file:
            textures[kind] = Texture(file, placement, wrap, entry.path)
    for ignored, keywords in _IGNORED_MAPS.items():
        if entry.texture(*keywords)[0] not in ("", *(texture.file for texture in textures.values())):
            warn_of_maps(ignored, context)
    return textures


def _numbers(text: str) -> list[float]:
    words = (word.rstrip(",") for word in text.split())
    values = (float(word.replace(",", ".")) for word in words if re.fullmatch(_NUMBER, word, re.IGNORECASE))
    return [value for value in values if math.isfinite(value) and abs(value) <= float(np.finfo(np.float32).max)]


def _loose(name: str) -> str:
    return "_".join(unicodedata.normalize("NFC", name).casefold().split())
