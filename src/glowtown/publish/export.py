"""A level as glTF: its city, and its objects where they stand, each with its components as extras."""

import functools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.assets.pictures import Picture, PictureReader
from glowtown.city.export import BuildingMeshes, export_city
from glowtown.core.arrays import Bytes, Floats
from glowtown.core.colour import parse_colour, to_linear
from glowtown.core.errors import GlowtownError
from glowtown.core.files import is_one_of
from glowtown.level.components import Look, component_values
from glowtown.mesh.model import Image, Material, Model, Node
from glowtown.mesh.pose import flattened
from glowtown.project.spawning import spawn
from glowtown.runtime.runtime import Runtime
from glowtown.sim.animations import Animations
from glowtown.world.entities import Entities

_LONGEST_SIDE = 4096


def check_export_name(output: Path) -> None:
    if output.suffix.lower() != ".glb":
        raise GlowtownError(f"{output}: the export is binary glTF. Give it a name that ends in .glb.")


def export_level(runtime: Runtime, output: Path, buildings: BuildingMeshes, view_rays: Floats | None = None) -> None:
    """An object whose model doesn't load is left out, with a warning."""
    source = runtime.source
    entities = Entities()
    for placed in runtime.opened.settings.objects:
        spawn(entities, runtime.prefabs.resolved(placed), runtime.models.named)
    shown = {row: cast(Asset, group.model) for group in entities.groups() for row in group.rows.tolist()}
    playing = [(entities.visuals.model_of(row), entities.get(row, "animation").animation) for row in entities.rows()]
    named = [(model, model.clip_file(clip)) for model, clip in playing if isinstance(model, Asset)]
    assets = {asset for pair in named for asset in pair if asset}
    runtime.models.manager.wait(assets)
    used = {source.files.local_path(path) for asset in assets for path in asset.files.paths}
    if is_one_of(output, [*source.inputs, *filter(None, used)]):
        raise GlowtownError(f"{output}: the level is built from this file. Export to another name.")
    Animations(entities).follow_bones(0)
    picture_named = functools.cache(PictureReader(source.files, source.warn, _LONGEST_SIDE).read)
    models: dict[Look, Model] = {}
    objects = []
    for row in entities.rows():
        look = entities.get(row, "look")
        if row in shown and look not in models:
            if not shown[row].imported:
                continue
            models[look] = _dressed(shown[row], look, picture_named)
        name = entities.get(row, "identity").name or Path(look.model).stem or "object"
        extras = component_values(entities.components_of(row))
        objects.append((name, models.get(look), entities.poses[row].tolist(), extras))
    export_city(output, runtime.simulation.city, buildings, view_rays, objects, source.game.credit)


def _dressed(asset: Asset, look: Look, picture_named: Callable[[str], Picture | None]) -> Model:
    """Its loaded model as the entity shows it, apart from any shader."""
    assert asset.imported
    model = asset.imported.model
    hidden = model.nodes_under(look.hidden_parts)
    nodes = tuple(_morphed(node, look, index in hidden) for index, node in enumerate(model.nodes))
    model = flattened(replace(model, nodes=nodes))
    tiling = np.array(look.tiling, np.float32)
    parts = tuple(
        part if part.uvs is None else replace(part, uvs=part.uvs * tiling - tiling.clip(max=0)) for part in model.parts
    )
    materials = model.materials
    images = model.images
    if look.texture and (picture := picture_named(look.texture)):
        rgba = _cropped(picture, look.region)
        alpha: Literal["opaque", "blend"] = "blend" if (rgba[..., 3] < 255).any() else "opaque"
        materials = tuple(replace(each, image=len(images), nearest=look.crisp, alpha=alpha) for each in materials)
        images += (Image(Path(look.texture).stem, rgba),)
    return replace(model, parts=parts, materials=tuple(_tinted(each, look) for each in materials), images=images)


def _morphed(node: Node, look: Look, is_hidden: bool) -> Node:
    given: list[Any] = [look.morphs.get(*each) for each in zip(node.morph_names, node.morph_weights, strict=True)]
    return replace(node, parts=() if is_hidden else node.parts, morph_weights=tuple(given))


def _cropped(picture: Picture, region: tuple[float, ...]) -> Bytes:
    if not all(region[2:]):
        return picture.rgba
    left, top, width, height = np.multiply(region, picture.rgba.shape[1] / picture.size[0]).tolist()
    rows, columns = (
        (start + (np.arange(count) + 0.5) * length / count).astype(int) % side
        for start, length, side in ((top, height, len(picture.rgba)), (left, width, picture.rgba.shape[1]))
        for count in [min(max(round(abs(length)), 1), _LONGEST_SIDE)]
    )
    return np.asarray(picture.rgba[rows[:, None], columns])


def _tinted(material: Material, look: Look) -> Material:
    red, green, blue = (to_linear(parse_colour(look.colour)[:3]) * material.colour[:3]).tolist()
    material = replace(material, colour=(red, green, blue, material.colour[3] * look.opacity))
    if look.glow:
        emissive = red * look.glow, green * look.glow, blue * look.glow
        material = replace(material, emissive=emissive, emissive_image=material.image)
    return replace(material, alpha="blend") if look.opacity < 1 else material
