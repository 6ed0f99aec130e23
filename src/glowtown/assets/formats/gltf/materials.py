"""Reads materials and their images, but only those that something drawn uses."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from glowtown.assets.formats.gltf.container import Container, data_in_uri
from glowtown.assets.formats.gltf.entry import Entry
from glowtown.mesh.glb import NEAREST, STAND_IN_NAME, WRAP_CODES
from glowtown.mesh.model import Image, Material, Wraps

_ALPHA: dict[str, Literal["mask", "blend"]] = {"MASK": "mask", "BLEND": "blend"}
_WRAPS = {code: wrap for wrap, code in WRAP_CODES.items()}
_SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"
_PICTURE_EXTENSIONS = "EXT_texture_webp", "MSFT_texture_dds", "KHR_texture_basisu", "EXT_texture_avif"
_CLEAREST_GLASS = 0.2


class Mapping(NamedTuple):
    """Where a texture takes its UVs from."""

    attribute: str
    transform: tuple[tuple[float, ...], ...]
    """(3, 2), for rows of (u, v, 1)."""


@dataclass(frozen=True, eq=False)
class Surface:
    """What a primitive takes from its material."""

    material: int
    mappings: list[Mapping]
    """In the order of `Material.maps`."""


class Materials:
    def __init__(self, container: Container) -> None:
        self.used: list[Material] = []
        self._container = container
        self._context = container.root.context
        self._materials, self._textures, self._samplers, self._images = map(
            container.root.children, ("materials", "textures", "samplers", "images")
        )
        self._absent = Entry({}, "", self._context)
        self._surfaces: dict[int | None, Surface] = {}
        self._image_of: dict[int, int] = {}
        self._made: dict[object, Image] = {}

    def surface(self, primitive: Entry) -> Surface:
        index = primitive.index("material", self._materials) if "material" in primitive else None
        if index not in self._surfaces:
            # glTF's own default is bare metal, which is nearly black where there is little to reflect.
            material, textures = (
                (Material(), [self._absent] * 4) if index is None else self._read(self._materials[index])
            )
            self._surfaces[index] = Surface(len(self.used), [*map(_mapping, textures)])
            self.used.append(material)
        return self._surfaces[index]

    def finished(self) -> tuple[tuple[Material, ...], tuple[Image, ...]]:
        """Without the images that only went into others."""
        kept = dict.fromkeys(image for material in self.used for image, _ in material.maps if image is not None)
        places: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
        keys = "image", "emissive_image", "normal_image", "surface_image"
        changes: list[dict[str, Any]] = [{key: places.get(getattr(each, key)) for key in keys} for each in self.used]
        materials = tuple(replace(material, **own) for material, own in zip(self.used, changes, strict=True))
        return materials, tuple(self._context.images[index] for index in kept)

    def _read(self, entry: Entry) -> tuple[Material, list[Entry]]:
        """The material, and its reference for each of its maps. One that it lacks is given another's."""
        extensions = entry.child("extensions")
        if _SPECULAR_GLOSSINESS in extensions:
            model = entry.extension(_SPECULAR_GLOSSINESS)
            colour = model.numbers("diffuseFactor", (1, 1, 1, 1))
            base = model.child("diffuseTexture")
            metallic = 0.0
            roughness = 1 - model.number("glossinessFactor", 1.0)
            if "specularGlossinessTexture" in model:
                roughness = max(roughness, Material.roughness)
                self._context.warn("its specular and glossiness maps are left out. Export it with metalness instead.")
        else:
            model = entry.child("pbrMetallicRoughness")
            colour = model.numbers("baseColorFactor", (1, 1, 1, 1))
            base = model.child("baseColorTexture")
            metallic, roughness = model.number("metallicFactor", 1.0), model.number("roughnessFactor", 1.0)
        red, green, blue, alpha, metallic, roughness = np.clip([*colour, metallic, roughness], 0, 1).tolist()
        strength = entry.extension("KHR_materials_emissive_strength").number("emissiveStrength", 1.0)
        glow = [max(value * strength, 0.0) for value in entry.numbers("emissiveFactor", (0, 0, 0))]
        transmission = entry.extension("KHR_materials_transmission")
        if "transmissionTexture" in transmission:
            self._context.warn("its transmission maps are left out, so each such material is equally clear all over.")
        clear = min(max(transmission.number("transmissionFactor", 0.0), 0), 1) * (1 - metallic)

        surface_image, surface = self._surface_image(model.child("metallicRoughnessTexture"), entry)
        if surface_image is None and "metallicRoughnessTexture" in model:
            metallic = 0.0  # the factor is only a ceiling, and most of such a texture is not metal
        references = [base, entry.child("emissiveTexture"), entry.child("normalTexture"), surface]
        main = next((reference for reference in references if "index" in reference), base)
        filled = [reference if "index" in reference else main for reference in references]
        wrap, *others = map(self._wraps, filled)
        material = Material(
            name=entry.name,
            colour=(red, green, blue, alpha * (1 - clear * (1 - _CLEAREST_GLASS))),
            image=self._image(base),
            wrap=wrap,
            nearest=self._sampler(main).whole("magFilter", 0) == NEAREST,
            alpha="blend" if clear else _ALPHA.get(entry.get("alphaMode", ""), "opaque"),
            alpha_cutoff=entry.number("alphaCutoff", 0.5),
            double_sided=entry.get("doubleSided", False),
            metallic=metallic,
            roughness=roughness,
            emissive=(glow[0], glow[1], glow[2]),
            emissive_image=self._image(references[1]),
            normal_image=self._normal_image(references[2]),
            surface_image=surface_image,
            map_wraps=None if set(others) == {wrap} else (others[0], others[1], others[2]),
            unlit="KHR_materials_unlit" in extensions,
        )
        return material, filled

    def _normal_image(self, reference: Entry) -> int | None:
        """Its strength is worked into its pixels."""
        if (image := self._real_image(reference)) is None or (scale := reference.number("scale", 1.0)) == 1:
            return None if image is None else self._context.add_image(image)
        if (key := (image, scale)) not in self._made:
            rgba = image.rgba.copy()
            rgba[..., :2] = np.rint((np.arange(256) - 127.5) * scale + 127.5).clip(0, 255)[rgba[..., :2]]
            self._made[key] = Image(image.name, rgba)
        return self._context.add_image(self._made[key])

    def _surface_image(self, metal: Entry, material: Entry) -> tuple[int | None, Entry]:
        """Occlusion, roughness and metalness in one picture, and the reference whose UVs it takes."""
        occlusion = material.child("occlusionTexture")
        rough, shade = self._real_image(metal), self._real_image(occlusion)
        if rough and shade and _mapping(metal) != _mapping(occlusion):
            self._context.warn("an occlusion map is left out, because its UVs aren't those of the roughness map.")
            shade = None
        if not (source := rough or shade):
            return None, self._absent
        strength = min(max(occlusion.number("strength", 1.0), 0), 1)
        if (key := (rough, shade, strength)) not in self._made:
            rgba = source.rgba.copy() if rough else np.full_like(source.rgba, 255)
            rgba[..., 0] = rgba[..., 3] = 255
            if shade:
                rows, columns = (np.arange(rgba.shape[at]) * shade.rgba.shape[at] // rgba.shape[at] for at in (0, 1))
                rgba[..., 0] = np.rint(255 - (255 - np.arange(256)) * strength)[shade.rgba[rows][:, columns, 0]]
            self._made[key] = source if np.array_equal(rgba, source.rgba) else Image(source.name, rgba)
        return self._context.add_image(self._made[key]), metal if rough else occlusion

    def _real_image(self, reference: Entry) -> Image | None:
        """For a map that is better left out than stood in for."""
        image = None if (index := self._image(reference)) is None else self._context.images[index]
        return None if image is None or image.stand_in else image

    def _sampler(self, reference: Entry) -> Entry:
        if "index" in reference and "sampler" in (texture := self._texture(reference)):
            return self._samplers[texture.index("sampler", self._samplers)]
        return self._absent

    def _wraps(self, reference: Entry) -> Wraps:
        across, down = (_WRAPS.get(self._sampler(reference).whole(key, 0), "repeat") for key in ("wrapS", "wrapT"))
        return across, down

    def _texture(self, reference: Entry) -> Entry:
        return self._textures[reference.index("index", self._textures)]

    def _image(self, reference: Entry) -> int | None:
        if "index" not in reference:
            return None
        texture = self._texture(reference)
        source = next(
            (each for each in (texture, *map(texture.extension, _PICTURE_EXTENSIONS)) if "source" in each), texture
        )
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


def _mapping(reference: Entry) -> Mapping:
    transform = reference.extension("KHR_texture_transform")
    u, v = transform.numbers("scale", (1, 1))
    angle = transform.number("rotation", 0.0)
    cos, sin = math.cos(angle), math.sin(angle)
    matrix = (u * cos, -u * sin), (v * sin, v * cos), tuple(transform.numbers("offset", (0, 0)))
    return Mapping(f"TEXCOORD_{transform.whole('texCoord', reference.whole('texCoord', 0))}", matrix)
