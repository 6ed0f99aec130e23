"""Finds an OBJ file's material libraries, and turns their entries into materials."""

import math
import posixpath
import re
import unicodedata
from dataclasses import dataclass, field

import numpy as np

from glowtown.assets.formats.context import ReadContext
from glowtown.assets.formats.shading import bump_as_normal_map, roughness_of, unit, with_maps
from glowtown.core.text import decode_text
from glowtown.mesh.model import CLAMP, REPEAT, Material

_NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?"
_OPTION = re.compile(
    rf"(?<!\S)-(?:(o|s|t|mm|bm|boost|texres)((?:\s+{_NUMBER}(?!\S)){{1,3}})"
    r"|(clamp|blendu|blendv|cc|imfchan|type|colorspace)\s+(\S+))",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"\s#(?:\s.*)?$")


@dataclass(frozen=True)
class Surface:
    material: Material
    uv_scale: tuple[float, float] = (1.0, 1.0)
    uv_offset: tuple[float, float] = (0.0, 0.0)


@dataclass
class _Entry:
    path: str
    """Of its library, beside which its textures lie."""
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
        entry = _Entry(path)
        for line in re.sub(r"(?m)^[ \t]*#.*", "", text).replace("\\\n", " ").split("\n"):
            keyword, rest = [*line.split(None, 1), "", ""][:2]
            if keyword.lower() == "newmtl":
                entry = self._entries[rest.strip()] = _Entry(path)
            else:
                entry.statements[keyword.lower()] = rest.strip()[:2000]


def _surface_of(name: str, entry: _Entry, context: ReadContext) -> Surface:
    diffuse, options = entry.texture("map_kd")
    colour = entry.colour("kd", 1.0)
    if diffuse and not any(colour):
        colour = (1.0, 1.0, 1.0)  # Maya writes black where a texture replaces the colour
    # Exporters disagree on which way Tr runs, and none means a wholly invisible material by it.
    opacity = unit(entry.number("d", (1 - entry.number("tr", 0.0)) or 1.0))
    material = Material(
        name,
        (*colour, opacity),
        context.image_file(diffuse, entry.path) if diffuse else None,
        wrap=CLAMP if options.get("clamp", "").lower() == "on" else REPEAT,
        alpha="blend" if opacity < 1 else "opaque",
        metallic=unit(entry.number("pm", 0.0)),
        roughness=unit(entry.number("pr", roughness_of(entry.number("ns", 0.0)))),
        emissive=entry.colour("ke", 0.0),
    )
    maps = {
        kind: context.optional_image(file, entry.path)
        for kind in ("map_d", "map_ke", "norm", "map_bump", "bump")
        if (file := entry.texture(kind)[0])
    }
    normal_map = maps.get("norm") or bump_as_normal_map(maps.get("map_bump") or maps.get("bump"))
    material = with_maps(material, maps.get("map_d"), maps.get("map_ke"), normal_map, context)
    scale = [*_numbers(options.get("s", "")), 1.0, 1.0]
    offset = [*_numbers(options.get("o", "")), 0.0, 0.0]
    return Surface(material, (scale[0], scale[1]), (offset[0], offset[1]))


def _numbers(text: str) -> list[float]:
    words = (word.rstrip(",") for word in text.split())
    values = (float(word.replace(",", ".")) for word in words if re.fullmatch(_NUMBER, word, re.IGNORECASE))
    return [value for value in values if math.isfinite(value) and abs(value) <= float(np.finfo(np.float32).max)]


def _loose(name: str) -> str:
    return "_".join(unicodedata.normalize("NFC", name).casefold().split())
