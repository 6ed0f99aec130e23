"""Reads DAE materials, from the common profile of their effects."""

import base64
import math
from dataclasses import replace
from xml.etree.ElementTree import Element

from glowtown.assets.formats.collada.document import Document, name_of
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
from glowtown.mesh.model import Material, Wrap

_SHADERS = "constant", "lambert", "phong", "blinn"
_MAPS: dict[str, MapKind] = {
    "diffuse": "colour",
    "transparent": "opacity",
    "emission": "glow",
    "bump": "bump",
    "shininess": "gloss",
}
_IGNORED_MAPS = {"specular": "specular", "specularLevel": "specular", "reflective": "reflection", "ambient": "ambient"}
_WRAPS: dict[str, Wrap] = {"MIRROR": "mirror", "CLAMP": "clamp", "BORDER": "clamp"}


class Materials:
    def __init__(self, document: Document) -> None:
        self.used: list[Material] = []
        self._document = document
        self._surfaces: dict[Element | None, tuple[int, Surface]] = {}
        # Exporters disagree on which way transparency runs, and none means a wholly invisible material by it.
        amounts = document.root.iterfind("library_effects//transparency/float")
        self._zero_is_opaque = any(document.number(each, 1.0) == 0 for each in amounts)

    def surface(self, symbol: str, binding: Element | None) -> tuple[int, Surface]:
        """`binding` is the <instance_material> for a mesh's symbol. It also says which UV set each texture means."""
        source = self._document.find(symbol if binding is None else binding.get("target"), "material")
        if source not in self._surfaces:
            self._surfaces[source] = len(self.used), Surface(Material()) if source is None else self._read(source)
            self.used.append(self._surfaces[source][1].material)
        index, surface = self._surfaces[source]
        inputs = [] if binding is None else binding.findall("bind_vertex_input")
        sets = {each.get("semantic"): each.get("input_set", "0") for each in inputs}
        placements = (replace(each, uv_set=sets.get(each.uv_set, "")) for each in surface.placements)
        return index, replace(surface, placements=tuple(placements))

    def _read(self, source: Element) -> Surface:
        document = self._document
        effects = (document.find(each.get("url"), "effect") for each in source.findall("instance_effect"))
        effect = next((each for each in effects if each is not None), Element("effect"))
        shader = next((each for each in effect.iterfind("profile_COMMON/technique/*") if each.tag in _SHADERS), None)
        if shader is None:
            document.context.warn("its shader effects are left out, so their materials are plain.")
            return Surface(Material(name_of(source)))

        def colour(name: str, default: float) -> list[float]:
            given = document.numbers(shader.find(f"{name}/color")).tolist()
            return [*map(unit, given if len(given) >= 3 else [default] * 3), 1.0][:4]

        textures = self._textures(effect)
        red, green, blue, _ = [1.0] * 4 if "colour" in textures else colour("diffuse", 1.0)
        glow = colour("emission", 0.0)
        opacity = self._opacity(shader, colour("transparent", 1.0))
        exponent = document.number(shader.find("shininess/float"), 0.0)
        material = Material(
            name_of(source),
            (red, green, blue, opacity),
            alpha="blend" if opacity < 1 else "opaque",
            double_sided=_is_set(effect, "double_sided"),
            roughness=roughness_of(exponent, colour("specular", 0.0)[:3]),
            emissive=(glow[0], glow[1], glow[2]),
        )
        if shader.tag == "constant" and ("glow" in textures or any(glow[:3])):  # its emission is all that it shows
            shown = (1.0, 1.0, 1.0) if "glow" in textures else material.emissive
            material = replace(material, colour=(*shown, opacity), emissive=(0.0, 0.0, 0.0), unlit=True)
            textures = {"colour" if kind == "glow" else kind: texture for kind, texture in textures.items()}
        return textured(material, textures, document.context)

    def _opacity(self, shader: Element, filter_colour: list[float]) -> float:
        if (transparent := shader.find("transparent")) is None:
            return 1.0
        mode = transparent.get("opaque", "A_ZERO" if self._zero_is_opaque else "A_ONE")
        share = sum(filter_colour[:3]) / 3 if mode.startswith("RGB") else filter_colour[3]
        share *= unit(self._document.number(shader.find("transparency/float"), 1.0))
        return (1 - share if mode.endswith("ZERO") else share) or 1.0

    def _textures(self, effect: Element) -> dict[MapKind, Texture]:
        uses = ((slot.tag, slot.find("texture")) for slot in effect.iterfind("profile_COMMON//*[texture]"))
        given = {slot: self._texture(effect, use) for slot, use in uses if use is not None}
        textures = {_MAPS[slot]: texture for slot, texture in given.items() if slot in _MAPS}
        for slot, texture in given.items():
            if all(texture.file != used.file for used in textures.values()):
                warn_of_maps(_IGNORED_MAPS.get(slot, f'"{slot}"'), self._document.context)
        return textures

    def _texture(self, effect: Element, use: Element) -> Texture:
        # A sampler names a surface, which names an image. Exporters leave out either step.
        parameters = {each.get("sid"): each for each in effect.iter("newparam")}
        name = use.get("texture", "")
        sampler = parameters.get(name, Element("newparam"))
        name = sampler.findtext(".//source", name).strip()
        name = parameters.get(name, Element("newparam")).findtext(".//init_from", name).strip()
        name = next((each.get("url", "") for each in sampler.iter("instance_image")), name)
        image = self._document.find(name, "image")
        file, content = (name, None) if image is None else _picture_of(image)

        def maya(key: str, default: float) -> float:
            return self._document.number(use.find(f".//{key}"), default)

        scale = maya("repeatU", 1.0), maya("repeatV", 1.0)
        offset = maya("offsetU", 0.0), maya("offsetV", 0.0)
        placement = Placement(use.get("texcoord", ""), scale, math.radians(maya("rotateUV", 0.0)), offset)
        return Texture(file, placement, (_wrap(sampler, use, "s", "U"), _wrap(sampler, use, "t", "V")), content=content)


def _is_set(owner: Element, tag: str, default: str = "0") -> bool:
    return owner.findtext(f".//{tag}", default).strip().lower() in ("1", "true")


def _wrap(sampler: Element, use: Element, axis: str, maya_axis: str) -> Wrap:
    if not _is_set(use, f"wrap{maya_axis}", "1"):
        return "clamp"
    if _is_set(use, f"mirror{maya_axis}"):
        return "mirror"
    return _WRAPS.get(sampler.findtext(f".//wrap_{axis}", "").strip(), "repeat")


def _picture_of(image: Element) -> tuple[str, bytes | None]:
    """Its file's name, and its bytes if they are embedded."""
    file = (image.findtext("init_from/ref") or image.findtext("init_from") or "").strip()
    name = image.get("id", "")
    try:
        if digits := image.findtext("init_from/hex") or image.findtext("data"):
            return name, bytes.fromhex("".join(digits.split()))
        if file.startswith("data:"):
            return name, base64.b64decode(file.partition(",")[2])
    except ValueError:
        return name, b"damaged"
    return file or name, None
