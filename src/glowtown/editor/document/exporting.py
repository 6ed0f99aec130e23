"""A level as glTF: its city, and its objects where they stand, each with its components as extras."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import cast

from glowtown.assets.manager import Asset
from glowtown.city.export import export_city, mesh_buildings
from glowtown.core.api import Colour
from glowtown.core.colour import parse_colour, to_linear
from glowtown.core.errors import GlowtownError
from glowtown.core.files import is_one_of
from glowtown.level.components import Look, component_values
from glowtown.mesh.model import Model
from glowtown.mesh.pose import flattened
from glowtown.project.sources import Source
from glowtown.project.spawning import spawn
from glowtown.runtime.backends import Backends
from glowtown.runtime.runtime import Runtime
from glowtown.world.entities import Entities


def export_level(source: Source, output: Path, report: Callable[[str], None]) -> str:
    """Returns a summary. An object whose model doesn't load is left out, with a warning."""
    if output.suffix.lower() != ".glb":
        raise GlowtownError(f"{output}: the export is binary glTF. Give it a name that ends in .glb.")
    report("Loading the level's models")
    runtime = Runtime(source, Backends(sound=False, ui=False))
    entities = Entities()
    for placed in runtime.opened.settings.objects:
        spawn(entities, runtime.prefabs.resolved(placed), runtime.models.named)
    shown = {row: cast(Asset, group.model) for group in entities.groups() for row in group.rows.tolist()}
    runtime.models.manager.wait(set(shown.values()))
    used = {source.files.local_path(asset.request.path) for asset in set(shown.values()) if asset.imported}
    if is_one_of(output, [*source.inputs, *filter(None, used)]):
        raise GlowtownError(f"{output}: the level is built from this file. Export to another name.")
    models: dict[Look, Model] = {}
    objects = []
    for row in entities.rows():
        look = entities.get(row, "look")
        if row in shown and look not in models:
            if not (imported := shown[row].imported):
                continue
            models[look] = _tinted(flattened(imported.model), look.colour)
        name = entities.get(row, "identity").name or Path(look.model).stem or "object"
        extras = component_values(entities.components_of(row))
        objects.append((name, models.get(look), entities.poses[row].tolist(), extras))
    report("Writing the city")
    city = runtime.simulation.city
    export_city(output, city, mesh_buildings(city, None, runtime.models.fitted_kits(city.level)), None, objects)
    return f"Wrote {output}"


def _tinted(model: Model, colour: Colour) -> Model:
    *srgb, opacity = parse_colour(colour)
    red, green, blue = to_linear(srgb).tolist()
    materials = []
    for material in model.materials:
        r, g, b, a = material.colour
        materials.append(replace(material, colour=(r * red, g * green, b * blue, a * opacity)))
    return replace(model, materials=tuple(materials))
