"""`glowtown build`"""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from glowtown.cli import options
from glowtown.cli.progress import download_progress
from glowtown.core.errors import GlowtownError
from glowtown.core.files import is_one_of
from glowtown.core.memory import release_memory


def build(
    source: Annotated[str, typer.Argument(metavar="MAP", help="A map, project or zip: a path or a URL.")],
    output: Annotated[Path | None, typer.Option("-o", "--output", metavar="CITY.glb", help="Export glTF.")] = None,
    interiors: Annotated[bool, typer.Option("--interiors", help="Export rooms, stairs and furniture too.")] = False,
    shot: options.Shot = None,
    legend: options.Legend = None,
    pixel_size: options.PixelSize = None,
    seed: options.Seed = None,
    mods: options.Mods = None,
    fixed_camera: options.FixedCamera = False,
    camera: options.Camera = None,
    size: options.Size = options.DEFAULT_SIZE,
    quality: options.Quality = None,
    colour_by_type: options.ColourByType = False,
    as_json: options.Json = False,
) -> None:
    """Turn a map into a city, and export it or take its picture."""
    from glowtown.api.city import City
    from glowtown.archive import display_name
    from glowtown.city.export import count_triangles, mesh_buildings
    from glowtown.hosts.pictures import ShotOptions, plan_picture, save_picture, usual_view
    from glowtown.project.sources import Request
    from glowtown.publish.export import check_export_name, export_level
    from glowtown.render.camera.cameras import fixed_view_rays
    from glowtown.runtime.backends import Backends
    from glowtown.runtime.runtime import load

    picture = ShotOptions(options.parse_size(size), quality or "high", fixed_camera, colour_by_type)
    view = options.parse_camera(camera)
    if output:
        check_export_name(output)
    warnings: list[str] = []

    def warn(message: str) -> None:
        warnings.append(message)
        options.warn_now(message)

    with download_progress() as progress:
        loaded = load(Request(source, mods or (), seed, legend, pixel_size, progress, warn), Backends(sound=False))
        loaded.place_objects(scripted=False)
    if program := loaded.source.program:
        name = loaded.files.describe(program.path)
        warn(f"{name}: build runs no program, so nothing that this one makes is here. Use play --headless --shot.")
    if output and is_one_of(output, loaded.source.inputs):
        raise GlowtownError(f"{output}: the city is built from this file. Export to another name.")
    shot, notes = plan_picture(shot, loaded.source.inputs) if shot else (None, [])
    for message in loaded.source.take_warnings() + notes:
        warn(message)

    kits = loaded.models.fitted_kits(loaded.simulation.city.level)
    # The picture comes first, since its memory goes back to the system. The export is made even if it fails.
    no_picture = None
    try:
        if shot:
            save_picture(loaded, view or usual_view(loaded.simulation, picture.size), picture, shot)
    except GlowtownError as error:
        no_picture = error
    if shot and output:
        release_memory()

    model = loaded.simulation.city
    view_rays = fixed_view_rays() if fixed_camera else None
    city = City(loaded)
    meshes = mesh_buildings(model, view_rays, kits, interiors) if output else None
    triangles = meshes.triangles if meshes else count_triangles(model, view_rays, kits)
    say = (lambda text: None) if as_json else print
    types = Counter(building.type for building in city.buildings)
    listed = ", ".join(f"{count:,} {name}" for name, count in types.items())
    overview = f"{display_name(source)}: {city.width} x {city.height} cells, {types.total():,} buildings"
    say(f"{overview} ({listed})" if types else overview)
    say(f"{len(model.walls):,} wall pieces in {triangles:,} triangles")
    if output and meshes:
        export_level(loaded, output, meshes, view_rays)
        say(f"Wrote {output}")
    if no_picture:
        raise no_picture
    if shot:
        say(f"Wrote {shot}")
    if as_json:
        buildings = [
            {"type": building.type, **_rectangle(building), "floors": [*map(_rectangle, building.floors)]}
            for building in city.buildings
        ]
        report = {
            "width": city.width,
            "height": city.height,
            "buildings": buildings,
            "wall_pieces": len(model.walls),
            "building_triangles": triangles,
            "warnings": warnings,
        }
        print(json.dumps(report))


def _rectangle(handle: Any) -> dict[str, int]:
    return {"x": handle.x, "y": handle.y, "width": handle.width, "height": handle.height}
