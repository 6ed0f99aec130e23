"""Reads materials and their images, but only those that something drawn uses."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from glowtown.assets.formats.gltf.container import Container, data_in_uri
from glowtown.assets.formats.gltf.entry import Entry
from glowtown.core.arrays import Floats
from glowtown.mesh.glb.document import CLAMP, NEAREST, STAND_IN_NAME
from glowtown.mesh.model import Material

_ALPHA: dict[str, Literal["mask", "blend"]] = {"MASK": "mask", "BLEND": "blend"}
_MIRROR = 33648
_SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"


@dataclass(frozen=True, eq=False)
class Surface:
    """What a primitive takes from its material. A part has one set of UVs, so the main texture's are used for all."""

    material: int
    uv_attribute: str
    uv_transform: Floats | None
    """(3, 2), for rows of (u, v, 1)."""


class Materials:
    def __init__(self, container: Container) -> None:
        self.used: list[Material] = []
        self._container, self._context = container, container.root.context
        self._materials, self._textures, self._samplers, self._images = map(
            container.root.children, ("materials", "textures", "samplers", "images")
        )
        self._surfaces: dict[int | None, Surface] = {}
        self._image_of: dict[int, int] = {}

    def surface(self, primitive: Entry) -> Surface:
        index = primitive.index("material", self._materials) if "material" in primitive else None
        if index not in self._surfaces:
            # glTF's own default is bare metal, which is nearly black where there is little to reflect.
            material, texture = (
                (Material(), Entry({}, "", self._context)) if index is None else self._read(self._materials[index])
            )
            transform = texture.extension("KHR_texture_transform")
            uv_set = transform.whole("texCoord", texture.whole("texCoord", 0))
            self._surfaces[index] = Surface(len(self.used), f"TEXCOORD_{uv_set}", _uv_matrix(transform))
            self.used.append(material)
        return self._surfaces[index]

    def _read(self, entry: Entry) -> tuple[Material, Entry]:
        """The material, and its reference to its main texture."""
        if _SPECULAR_GLOSSINESS in entry.child("extensions"):
            model = entry.extension(_SPECULAR_GLOSSINESS)
            colour, base = model.numbers("diffuseFactor", (1, 1, 1, 1)), model.child("diffuseTexture")
            metallic, roughness = 0.0, 1 - model.number("glossinessFactor", 1.0)
        else:
            model = entry.child("pbrMetallicRoughness")
            colour, base = model.numbers("baseColorFactor", (1, 1, 1, 1)), model.child("baseColorTexture")
            metallic, roughness = model.number("metallicFactor", 1.0), model.number("roughnessFactor", 1.0)
            if "metallicRoughnessTexture" in model:
                metallic = 0.0  # the factor is then only a ceiling, and most of such a texture is not metal
        if "KHR_materials_unlit" in entry.child("extensions"):
            metallic, roughness = 0.0, 1.0
        red, green, blue, alpha, metallic, roughness = np.clip([*colour, metallic, roughness], 0, 1).tolist()
        strength = entry.extension("KHR_materials_emissive_strength").number("emissiveStrength", 1.0)
        glow = [max(value * strength, 0.0) for value in entry.numbers("emissiveFactor", (0, 0, 0))]

        references = base, entry.child("emissiveTexture"), entry.child("normalTexture")
        image, emissive_image, normal_image = map(self._image, references)
        main = next((reference for reference in references if "index" in reference), base)
        sampler = self._sampler(main)
        wraps = {sampler.whole("wrapS", 0), sampler.whole("wrapT", 0)}
        if _MIRROR in wraps:
            self._context.warn("a texture that should be mirrored at its edges is repeated instead.")
        material = Material(
            name=entry.name,
            colour=(red, green, blue, alpha),
            image=image,
            clamp=wraps == {CLAMP},
            nearest=sampler.whole("magFilter", 0) == NEAREST,
            alpha=_ALPHA.get(entry.get("alphaMode", ""), "opaque"),
            alpha_cutoff=entry.number("alphaCutoff", 0.5),
            double_sided=entry.get("doubleSided", False),
            metallic=metallic,
            roughness=roughness,
            emissive=(glow[0], glow[1], glow[2]),
            emissive_image=emissive_image,
            normal_image=normal_image,
        )
        return material, main

    def _texture(self, reference: Entry) -> Entry:
        return self._textures[reference.index("index", self._textures)]

    def _sampler(self, reference: Entry) -> Entry:
        if "index" in reference and "sampler" in (texture := self._texture(reference)):
            return self._samplers[texture.index("sampler", self._samplers)]
        return Entry({}, "", self._context)

    def _image(self, reference: Entry) -> int | None:
        if "index" not in reference:
            return None
        texture = self._texture(reference)
        source = texture if "source" in texture else texture.extension("EXT_texture_webp")
        if "source" not in source:
            return self._context.image_bytes(None, texture.name or texture.place)
        index = source.index("source", self._images)
        if index not in self._image_of:
            self._image_of[index] = self._decode(self._images[index])
        return self._image_of[index]

    def _decode(self, image: Entry) -> int:
        data = bytes(self._container.view(image)[0]) if "bufferView" in image else data_in_uri(image)
        if data is None and image.get("uri", ""):
            return self._context.image_file(image.get("uri", ""))
        index = self._context.image_bytes(data, image.name or image.place)
        if image.name.endswith(STAND_IN_NAME):
            name = image.name.removesuffix(STAND_IN_NAME)
            self._context.images[index] = replace(self._context.images[index], name=name, stand_in=True)
            self._context.warn(f'a texture is shown as pink squares, because "{name}" was missing when it was saved.')
        return index


def _uv_matrix(transform: Entry) -> Floats | None:
    (u, v), angle = transform.numbers("scale", (1, 1)), transform.number("rotation", 0.0)
    cos, sin = math.cos(angle), math.sin(angle)
    matrix = np.array([(u * cos, -u * sin), (v * sin, v * cos), transform.numbers("offset", (0, 0))], np.float32)
    return None if np.array_equal(matrix, np.eye(3, 2)) else matrix
