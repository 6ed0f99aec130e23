"""Fits the Phong materials of the older formats to `Material`."""

import math
from dataclasses import replace

import numpy as np

from glowtown.assets.formats.context import ReadContext
from glowtown.mesh.model import Image, Material


def unit(value: float) -> float:
    return min(max(float(value), 0.0), 1.0) if math.isfinite(value) else 1.0


def roughness_of(specular_exponent: float) -> float:
    """The roughness whose highlight is as wide. Without an exponent it is the default."""
    return min(math.pow(2 / (specular_exponent + 2), 0.25), 0.9) if specular_exponent > 0 else 0.9


def bump_as_normal_map(bump: Image | None) -> Image | None:
    """Exporters give normal maps as bump maps. Those are mostly pale blue, while a map of heights is grey."""
    if bump is None:
        return None
    red, green, blue = bump.rgba[::4, ::4, :3].mean(axis=(0, 1))
    return bump if blue > max(red, green) + 40 else None


def with_maps(
    material: Material, opacity: Image | None, glow: Image | None, normals: Image | None, context: ReadContext
) -> Material:
    if opacity:
        material = _with_opacity_map(material, opacity, context)
    if glow:
        emissive = material.emissive if any(material.emissive) else (1.0, 1.0, 1.0)
        material = replace(material, emissive=emissive, emissive_image=context.add_image(glow))
    return replace(material, normal_image=context.add_image(normals)) if normals else material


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
            rows, columns = (np.arange(rgba.shape[axis]) * alpha.shape[axis] // rgba.shape[axis] for axis in (0, 1))
            rgba[..., 3] = alpha[rows][:, columns]
            image = Image(name, rgba)
    # A cut-out needs no sorting, so it is preferred unless much of the map is really translucent.
    translucent = material.alpha == "blend" or ((alpha > 25) & (alpha < 230)).mean() > 0.25
    return replace(material, image=context.add_image(image), alpha="blend" if translucent else "mask")
