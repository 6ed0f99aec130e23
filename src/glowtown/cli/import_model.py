"""`glowtown import`"""

import contextlib
import dataclasses
import json
import math
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from glowtown.cli import options
from glowtown.cli.progress import download_progress
from glowtown.core.errors import GlowtownError
from glowtown.core.files import atomic_file, is_one_of


class Axis(StrEnum):
    X = "x"
    Y = "y"
    Z = "z"


def import_model(
    source: Annotated[str, typer.Argument(metavar="MESH", help="A model: a path or a URL.")],
    output: Annotated[Path | None, typer.Option("-o", "--output", metavar="OUT.glb", help="Write glTF.")] = None,
    scale: Annotated[float, typer.Option(metavar="S", help="Multiply its size.")] = 1.0,
    up: Annotated[Axis | None, typer.Option(case_sensitive=False, help="The axis that is up in the file.")] = None,
    repair: Annotated[bool, typer.Option("--repair", help="Also make the repairs that need a guess.")] = False,
    fixed_camera: options.FixedCamera = False,
    as_json: options.Json = False,
) -> None:
    """Convert and repair a model."""
    from glowtown import archive
    from glowtown.assets.desktop_converter import DesktopConverter
    from glowtown.assets.locating import locate_model
    from glowtown.assets.manager import ModelFiles
    from glowtown.assets.requests import ImportOptions, ModelRequest
    from glowtown.core.jobs import drain
    from glowtown.mesh.glb import write_model
    from glowtown.mesh.measure import measure
    from glowtown.render.camera.cameras import fixed_view_rays

    if not 0 < scale < math.inf:
        raise typer.BadParameter(f"{scale} is not a size. Give a number above 0, such as 0.01.", param_hint="--scale")
    if output and output.suffix.lower() != ".glb":
        raise GlowtownError(f"{output}: the result is binary glTF. Give it a name that ends in .glb.")
    rays = tuple((x, y, z) for x, y, z in fixed_view_rays().tolist()) if fixed_camera else ()
    warnings: list[str] = []
    with contextlib.ExitStack() as stack:
        progress = stack.enter_context(download_progress())
        mount, path = locate_model(source, archive.Settings(warn=warnings.append, progress=progress))
        stack.callback(mount.close)
        converter = stack.enter_context(contextlib.closing(DesktopConverter()))
        files = ModelFiles(mount)
        request = ModelRequest(source, ImportOptions(scale, up or "", repair, rays), mount, path)
        imported = drain(converter.convert(request, files.read_optional))
        if output and is_one_of(output, filter(None, map(mount.local_path, files.paths))):
            raise GlowtownError(f"{output}: the model is read from this file. Write to another name.")
    warnings += imported.warnings
    options.warn(warnings)
    if output:
        with atomic_file(output) as file:
            write_model(file, imported.model)

    measures = measure(imported.model)
    if as_json:
        print(json.dumps(dataclasses.asdict(measures) | {"repairs": imported.repairs, "warnings": warnings}))
        return
    size = " x ".join(f"{side:.4g}" for side in measures.extent)
    counts = f"{measures.triangles:,} triangles, {measures.vertices:,} vertices, {measures.textures} textures"
    print(f"{archive.display_name(source)}: {size} m, {counts}")
    for line in [*imported.repairs, *[f"Wrote {output}"] * bool(output)]:
        print(line)
