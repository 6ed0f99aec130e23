"""`glowtown new`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from glowtown.cli import options
from glowtown.cli.progress import download_progress
from glowtown.core.errors import GlowtownError
from glowtown.core.shell import as_typed


class Template(StrEnum):
    CITY = "city"
    SURVIVAL = "survival"
    DEFENCE = "defence"
    PLATFORMER = "platformer"
    EMPTY = "empty"


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    painted_map: Annotated[
        str | None,
        typer.Option("--map", metavar="FILE", help="A painted map, or an OpenStreetMap file, to start from."),
    ] = None,
    centre: Annotated[
        str | None,
        typer.Option("--centre", metavar="LAT,LON", help="Of a real place. By default, its built-up middle."),
    ] = None,
    metres: Annotated[
        float | None, typer.Option("--metres", metavar="N", help="The side of a real place. By default, up to 768.")
    ] = None,
    template: Annotated[Template, typer.Option(case_sensitive=False, help="The kind of game.")] = Template.CITY,
    python: Annotated[bool, typer.Option("--python", help="Write its script in Python, and not in Lua.")] = False,
    legend: options.Legend = None,
    pixel_size: options.PixelSize = None,
    seed: options.Seed = None,
) -> None:
    """Start a project."""
    from glowtown.editor.api import Editor
    from glowtown.osm.place import Region, import_place, is_osm
    from glowtown.project.sources import Request
    from glowtown.publish.new_project import check_new_project, create_project

    region = Region(_parse_centre(centre), metres)
    place = None
    if painted_map and is_osm(painted_map):
        if pixel_size not in (None, 1):
            raise GlowtownError("--pixel-size is for a painted map. Leave it out, or give --metres for a real place.")
        check_new_project(folder, template, python)
        with download_progress("Reading") as progress:
            place = import_place(painted_map, region, progress)
    elif region != Region():
        raise GlowtownError("--centre and --metres are for a real place. Name an OpenStreetMap file with --map.")
    with download_progress() as progress:
        request = Request(painted_map or None, (), seed, legend, pixel_size, progress)
        warnings = create_project(folder, template, request, Editor, python, place)
    options.warn(warnings)
    if place:
        print(place.summary)
    has_map = (folder / "map.png").exists()
    script = next((folder / "scripts").glob("main.*"))
    first_step = f"Paint {folder / 'map.png'}" if has_map else f"Edit {script}"
    print(f"Made {folder}. {first_step}, then run: glowtown play {as_typed(folder)}")


def _parse_centre(text: str | None) -> tuple[float, float] | None:
    from glowtown.publish.new_project import parse_centre

    try:
        return None if text is None else parse_centre(text)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--centre") from None
