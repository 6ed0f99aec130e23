"""Reads FBX materials: Lambert and Phong, and the physical ones of Blender, Maya and 3ds Max."""

import math
import posixpath
from dataclasses import replace

import numpy as np

from glowtown.assets.formats.fbx.document import Document, Object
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
from glowtown.core.arrays import Floats
from glowtown.mesh.model import Material, Wrap

# Maya and Max put their own name first, as in "Maya|baseColor". A property goes by its last word, in small letters.
_MAPS: dict[MapKind, tuple[str, ...]] = {
    "colour": ("basecolor", "base_color_map", "tex_color_map", "diffusecolor"),
    "opacity": ("opacity", "opacity_map", "cutout_map", "transparentcolor", "transparencyfactor"),
    "glow": ("emissioncolor", "emit_color_map", "tex_emissive_map", "emissivecolor", "emissivefactor"),
    "normal": ("norm_map", "tex_normal_map", "normalmap"),
    "bump": ("normalcamera", "bump_map", "bump"),
    "roughness": ("specularroughness", "roughness_map", "tex_roughness_map"),
    "gloss": ("glossiness_map", "shininessexponent", "shininess"),
    "metalness": ("metalness", "metalness_map", "tex_metallic_map"),
    "occlusion": ("ao_map", "tex_ao_map"),
}
_BLENDER_MAPS: dict[MapKind, tuple[str, ...]] = _MAPS | {
    "roughness": _MAPS["gloss"],
    "gloss": (),
    "metalness": ("reflectionfactor",),
}
_IGNORED_MAPS = ("specular", "reflection", "displacement", "ambient", "environment")
# Maya gives every Stingray material these, to light its own viewport.
_VIEWPORT_MAPS = ("tex_global_diffuse_cube", "tex_global_specular_cube", "tex_brdf_lut")
_CLEAREST_GLASS = 0.2


class Materials:
    def __init__(self, document: Document) -> None:
        self.used: list[Material] = []
        self._document = document
        self._surfaces: dict[Object | None, tuple[int, Surface]] = {}
        # A picture that several textures use is packed only once.
        packed = {_file_of(video): video.record.content() for video in document.all("Video") if video.record.content()}
        self._packed = {_base_name(file): content for file, content in packed.items()} | packed

    def surface(self, source: Object | None) -> tuple[int, Surface]:
        if source not in self._surfaces:
            surface = self._read(source) if source else Surface(Material())
            self._surfaces[source] = len(self.used), surface
            self.used.append(surface.material)
        return self._surfaces[source]

    def _read(self, source: Object) -> Surface:
        own = {_last_word(name): values for name, values in source.properties.items() if "|" in name}
        physical = replace(source, properties=own)
        material = _with_physical_values(_phong(source, self._document.by_blender), physical)
        textures = self._textures(source, physical)
        if "colour" in textures:  # it replaces the colour, which exporters leave at whatever it last was
            material = replace(material, colour=(1.0, 1.0, 1.0, material.colour[3]))
        return textured(material, textures, self._document.context)

    def _textures(self, source: Object, physical: Object) -> dict[MapKind, Texture]:
        given: dict[str, Texture] = {}
        for each, name in source.sources:
            word = _last_word(name)
            switched_on = physical.number(f"{word}_on", physical.number(word.replace("tex_", "use_"), 1))
            if (switched_on or "map" not in word) and word not in _VIEWPORT_MAPS and (texture := self._texture(each)):
                given.setdefault(word, texture)
        maps = _BLENDER_MAPS if self._document.by_blender else _MAPS
        textures: dict[MapKind, Texture] = {
            kind: given[word] for kind, words in maps.items() for word in reversed(words) if word in given
        }
        if _is_gloss(physical) and "roughness" in textures:
            textures["gloss"] = textures.pop("roughness")
        for word, texture in given.items():
            if all(texture.file != used.file for used in textures.values()):
                warn_of_maps(
                    next((kind for kind in _IGNORED_MAPS if kind in word), f'"{word}"'), self._document.context
                )
        return textures

    def _texture(self, source: Object) -> Texture | None:
        if source.record.name == "LayeredTexture" and (layers := source.inputs("Texture")):
            if len(layers) > 1:
                self._document.context.warn("only the first layer of each layered texture is shown.")
            source = layers[0]
        if source.record.name != "Texture":
            return None
        # Max wraps a picture in another texture to say that it holds normals, or to correct its colour.
        holders = source, *source.inputs("Video"), *source.inputs("Texture")
        if not (file := next(filter(None, map(_file_of, holders)), "")):
            self._document.context.warn("its procedural textures are left out. Bake them into pictures.")
            return None
        if source.number("CurrentMappingType", 0) not in (0, 6) or source.number("UVSwap", 0):  # 6 is by UVs
            self._document.context.warn("its projected or swapped textures are laid by plain UVs. Bake their UVs.")
        scale = source.vector("Scaling", 1.0)
        offset = source.vector("Translation")
        angle = -float(source.vector("Rotation")[2])
        radians = math.radians(angle)
        if self._document.by_blender:  # it writes the texture's size, and not how often it repeats
            scale = 1 / np.where(scale, scale, 1)
            radians = angle
        placement = Placement(source.text("UVSet"), (scale[0], scale[1]), radians, (offset[0], offset[1]))
        wraps: list[Wrap] = ["clamp" if source.number(f"WrapMode{axis}", 0) else "repeat" for axis in "UV"]
        content = self._packed.get(file) or self._packed.get(_base_name(file))
        return Texture(file, placement, (wraps[0], wraps[1]), content=content)


def _last_word(name: str) -> str:
    return name.rpartition("|")[2].lower()


def _file_of(source: Object) -> str:
    return source.record.text("RelativeFilename") or source.record.text("FileName") or source.record.text("Filename")


def _base_name(file: str) -> str:
    return posixpath.basename(file.replace("\\", "/")).lower()


def _rgb(values: Floats) -> tuple[float, float, float]:
    return unit(values[0]), unit(values[1]), unit(values[2])


def _phong(source: Object, by_blender: bool) -> Material:
    def colour(name: str, default: float) -> Floats:
        return source.vector(f"{name}Color", default) * source.number(f"{name}Factor", 1.0)

    clear = float(source.vector("TransparentColor").mean()) * source.number("TransparencyFactor", 1.0)
    exponent = source.number("Shininess", source.number("ShininessExponent", 0.0))
    is_lambert = source.record.text("ShadingModel").lower() == "lambert"
    roughness = roughness_of(0 if is_lambert else exponent, colour("Specular", 0.2).tolist())
    metallic = 0.0
    if by_blender:  # it keeps the values of its own shader in Phong's properties
        clear = source.number("TransparencyFactor", 0.0)
        roughness = unit(1 - math.sqrt(max(exponent, 0)) / 10)
        metallic = unit(source.number("ReflectionFactor", 0.0))
    # Exporters disagree on which way transparency runs, and none means a wholly invisible material by it.
    opacity = unit(source.number("Opacity", 1 - clear)) or 1.0
    return Material(
        source.name,
        (*_rgb(colour("Diffuse", 1.0)), opacity),
        alpha="blend" if opacity < 1 else "opaque",
        metallic=metallic,
        roughness=roughness,
        emissive=_rgb(colour("Emissive", 0.0)),
    )


def _is_gloss(physical: Object) -> bool:
    """Whether Max has turned the meaning of roughness round."""
    return bool(physical.number("roughness_inv", 0)) or physical.number("useglossiness", 0) == 1


def _with_physical_values(material: Material, physical: Object) -> Material:
    def first(*names: str) -> str:
        return next((name for name in names if name in physical.properties), "")

    if not (base := first("basecolor", "base_color")):
        return material
    roughness = unit(physical.number(first("specularroughness", "roughness", "glossiness"), material.roughness))
    glow = physical.vector(first("emissioncolor", "emit_color", "emissive"))
    glow *= physical.number(first("emission", "emissive_intensity"), 1.0)
    clear = unit(physical.number(first("transmission", "transparency"), 0.0))
    opacity = (unit(float(np.mean(physical.vector("opacity", 1.0)))) or 1.0) * (1 - clear * (1 - _CLEAREST_GLASS))
    return replace(
        material,
        colour=(*_rgb(physical.vector(base, 1.0) * physical.number(first("base", "base_weight"), 1.0)), opacity),
        alpha="blend" if opacity < 1 else "opaque",
        metallic=unit(physical.number(first("metalness", "metallic"), 0.0)),
        roughness=1 - roughness if _is_gloss(physical) else roughness,
        emissive=_rgb(glow),
    )
