"""A level as glTF: its city, and the models of its objects where they stand."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from glowtown.city.export import export_city, mesh_buildings
from glowtown.core.colour import parse_colour, to_linear
from glowtown.core.errors import GlowtownError
from glowtown.core.files import is_one_of
from glowtown.editor.document.fields import pose_of, posed_family
from glowtown.mesh.model import Model
from glowtown.mesh.pose import flattened
from glowtown.project.sources import Source
from glowtown.runtime.backends import Backends
from glowtown.runtime.runtime import Runtime


def export_level(source: Source, output: Path, report: Callable[[str], None]) -> None:
    """An object whose model doesn't load is left out, with a warning."""
    if output.suffix.lower() != ".glb":
        raise GlowtownError(f"{output}: the export is binary glTF. Give it a name that ends in .glb.")
    report("Loading the level's models")
    runtime = Runtime(source, Backends(sound=False, ui=False))
    roots = map(runtime.cast.resolved, runtime.opened.settings.objects)
    posed = (each for root in roots for each in posed_family(root, pose_of(root)))
    shown = [(placed, pose) for placed, pose in posed if placed.model and placed.visible]
    assets = {placed.model: runtime.models.named(placed.model) for placed, _ in shown}
    runtime.models.manager.wait(assets.values())
    used = [source.files.local_path(asset.request.path) for asset in assets.values() if asset.imported]
    if is_one_of(output, [*source.inputs, *filter(None, used)]):
        raise GlowtownError(f"{output}: the level is built from this file. Export to another name.")
    models: dict[tuple[str, str], Model] = {}
    objects = []
    for placed, pose in shown:
        if imported := assets[placed.model].imported:
            if (look := (placed.model, placed.colour)) not in models:
                models[look] = _tinted(flattened(imported.model), placed.colour)
            objects.append((placed.name or Path(placed.model).stem, models[look], pose))
    report("Writing the city")
    city = runtime.simulation.city
    export_city(output, city, mesh_buildings(city, None, runtime.models.fitted_kits(city.level)), None, objects)


def _tinted(model: Model, colour: str) -> Model:
    *srgb, opacity = parse_colour(colour)
    red, green, blue = to_linear(srgb).tolist()
    materials = []
    for material in model.materials:
        r, g, b, a = material.colour
        materials.append(replace(material, colour=(r * red, g * green, b * blue, a * opacity)))
    return replace(model, materials=tuple(materials))
