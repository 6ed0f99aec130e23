"""Fits the materials of the formats other than glTF to `Material`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from glowtown.assets.formats.context import ReadContext
from glowtown.core.arrays import Bytes, Floats
from glowtown.mesh.model import REPEAT, Image, Material, Wraps

MapKind = Literal["colour", "opacity", "glow", "normal", "bump", "roughness", "gloss", "metalness", "occlusion"]
_SURFACE_CHANNELS: dict[MapKind, int] = {"roughness": 1, "gloss": 1, "metalness": 2, "occlusion": 0}


@dataclass(frozen=True)
class Placement:
    """How a texture lies on a mesh. UVs, with V running upward, are scaled, then turned, then moved."""

    uv_set: str = ""
    """A name that the mesh doesn't have stands for its first set."""
    scale: tuple[float, float] = (1.0, 1.0)
    radians: float = 0.0
    offset: tuple[float, float] = (0.0, 0.0)

    def placed(self, uvs: Floats) -> Floats:
        """As float32, with V running downward."""
        with np.errstate(all="ignore"):
            u = uvs[:, 0] * self.scale[0]
            v = uvs[:, 1] * self.scale[1]
            if self.radians:
                cos, sin = np.cos(self.radians), np.sin(self.radians)
                u, v = u * cos - v * sin, u * sin + v * cos
            placed = np.stack([u + self.offset[0], 1 - (v + self.offset[1])], axis=1, dtype=np.float32)
        placed[~np.isfinite(placed)] = 0
        return placed


@dataclass(frozen=True)
class Texture:
    file: str
    placement: Placement = Placement()
    wrap: Wraps = REPEAT
    beside: str | None = None
    """The side file that names it, if the model itself doesn't."""
    content: bytes | None = field(default=None, repr=False)
    """Its file's bytes, if they are packed into the model."""


@dataclass(frozen=True)
class Surface:
    material: Material
    placements: tuple[Placement, ...] = (Placement(),) * 4
    """In the order of `Material.maps`."""

    def uvs(self, sets: Mapping[str, Floats]) -> tuple[Floats | None, Floats | None]:
        """A part's `uvs` and `map_uvs`, from its UV sets as the file has them."""
        if not sets:
            return None, None
        first = next(iter(sets))
        placements = [each if each.uv_set in sets else replace(each, uv_set=first) for each in self.placements]
        placed = {each: each.placed(sets[each.uv_set]) for each in set(placements)}
        main, *others = (placed[each] for each in placements)
        return main, np.hstack(others) if len(placed) > 1 else None


def unit(value: float) -> float:
    return min(max(float(value), 0.0), 1.0) if math.isfinite(value) else 1.0


def roughness_of(specular_exponent: float, specular_colour: Sequence[float] = (1.0,)) -> float:
    """Of a Phong material, on the scale that Blender writes. One with no highlight has the default.

    Matching the highlight's width instead would give every exporter's default material a wet reflection of the sky.
    """
    if not specular_exponent > 0 or max(specular_colour) < 0.02:
        return Material.roughness
    return min(max(1 - math.sqrt(specular_exponent / 1000), 0.1), Material.roughness)


def warn_of_maps(kind: str, context: ReadContext) -> None:
    context.warn(f"its {kind} maps are left out.")


def textured(material: Material, textures: Mapping[MapKind, Texture], context: ReadContext) -> Surface:
    """The material with its maps. A colour map that is missing gets a stand-in, and any other is left out."""
    if colour := textures.get("colour"):
        material = replace(material, image=context.image_file(colour.file, colour.beside, colour.content))
    found: dict[MapKind, Image] = {
        kind: image
        for kind, each in textures.items()
        if kind != "colour" and (image := context.optional_image(each.file, each.beside, each.content))
    }
    if "roughness" in found:
        found.pop("gloss", None)
    if "opacity" in found:
        _check_alike(textures, ("colour", "opacity"), context)
        material = _with_opacity_map(material, found["opacity"], context)
    if "glow" in found:
        emissive = material.emissive if any(material.emissive) else (1.0, 1.0, 1.0)
        material = replace(material, emissive=emissive, emissive_image=context.add_image(found["glow"]))
    if "bump" in found and not _is_normal_map(found["bump"]):
        context.warn("its bump maps are left out. Export them as normal maps.")
        del found["bump"]
    if normals := found.get("normal") or found.get("bump"):
        material = replace(material, normal_image=context.add_image(normals))
    surface_maps: dict[MapKind, Image] = {kind: found[kind] for kind in _SURFACE_CHANNELS if kind in found}
    if surface_maps:
        _check_alike(textures, list(surface_maps), context)
        material = _with_surface_maps(material, surface_maps, context)

    slots: list[Sequence[MapKind]] = [("colour", "opacity"), ("glow",), ("normal", "bump"), list(_SURFACE_CHANNELS)]
    used = [
        next((textures[kind] for kind in kinds if kind in {*found, "colour"} & {*textures}), None) for kinds in slots
    ]
    main = next(filter(None, used), Texture(""))
    wrap, *others = ((each or main).wrap for each in used)
    map_wraps = None if set(others) == {wrap} else (others[0], others[1], others[2])
    return Surface(replace(material, wrap=wrap, map_wraps=map_wraps), tuple((each or main).placement for each in used))


def _check_alike(textures: Mapping[MapKind, Texture], kinds: Sequence[MapKind], context: ReadContext) -> None:
    """These maps are merged into one picture, which can lie only one way."""
    if len({replace(textures[kind].placement, uv_set="") for kind in kinds if kind in textures}) > 1:
        context.warn(f"a material's {' and '.join(kinds)} maps are tiled differently, but all lie as the first does.")


def _is_normal_map(bump: Image) -> bool:
    """Exporters give normal maps as bump maps. Those are mostly pale blue, while a map of heights is grey."""
    red, green, blue = bump.rgba[::4, ::4, :3].mean(axis=(0, 1))
    return bool(blue > max(red, green) + 40)


def _stretched(channel: Bytes, like: Bytes) -> Bytes:
    rows, columns = (np.arange(like.shape[axis]) * channel.shape[axis] // like.shape[axis] for axis in (0, 1))
    return np.asarray(channel[rows][:, columns])


def _with_surface_maps(material: Material, maps: Mapping[MapKind, Image], context: ReadContext) -> Material:
    """Each map takes the place of its number. It is read by the channel that it fills, so packed pictures work too."""
    name = ", ".join(f"{kind} of {image.name}" for kind, image in maps.items())
    if (merged := next((made for made in context.images if made.name == name), None)) is None:
        rgba = np.full_like(max((image.rgba for image in maps.values()), key=np.size), 255)
        for kind, image in maps.items():
            values = _stretched(image.rgba[..., _SURFACE_CHANNELS[kind]], rgba)
            rgba[..., _SURFACE_CHANNELS[kind]] = 255 - values if kind == "gloss" else values
        merged = Image(name, rgba)
    return replace(
        material,
        surface_image=context.add_image(merged),
        roughness=1.0 if "roughness" in maps or "gloss" in maps else material.roughness,
        metallic=1.0 if "metalness" in maps else material.metallic,
    )


def _with_opacity_map(material: Material, opacity_map: Image, context: ReadContext) -> Material:
    """Puts the map into the alpha of the material's image. One with no alpha of its own is read by brightness."""
    base = None if material.image is None else context.images[material.image]
    alpha = opacity_map.rgba[..., 3]
    if base is opacity_map or (base is not None and base.stand_in):
        if base.stand_in or alpha.min() == 255:
            return material
        image = base
    else:
        name = f"{base.name if base else 'white'} with the alpha of {opacity_map.name}"
        alpha = opacity_map.rgba[..., 1] if alpha.min() == 255 else alpha
        image = next((made for made in context.images if made.name == name), opacity_map)
        if image is opacity_map:
            rgba = base.rgba.copy() if base else np.full_like(opacity_map.rgba, 255)
            rgba[..., 3] = _stretched(alpha, rgba)
            image = Image(name, rgba)
    # A cut-out needs no sorting, so it is preferred unless much of the map is really translucent.
    translucent = material.alpha == "blend" or ((alpha > 25) & (alpha < 230)).mean() > 0.25
    return replace(material, image=context.add_image(image), alpha="blend" if translucent else "mask")
