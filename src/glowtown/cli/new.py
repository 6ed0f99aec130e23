"""`glowtown new`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from glowtown.cli import options
from glowtown.cli.progress import download_progress
from glowtown.core.shell import as_typed


class Template(StrEnum):
    CITY = "city"
    SURVIVAL = "survival"
    EMPTY = "empty"


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    painted_map: Annotated[str | None, typer.Option("--map", metavar="IMAGE", help="A map to start from.")] = None,
    template: Annotated[Template, typer.Option(case_sensitive=False, help="The kind of game.")] = Template.CITY,
    python: Annotated[bool, typer.Option("--python", help="Write its script in Python, and not in Lua.")] = False,
    legend: options.Legend = None,
    pixel_size: options.PixelSize = None,
    seed: options.Seed = None,
) -> None:
    """Start a project."""
    from glowtown.editor.api import Editor
    from glowtown.project.sources import Request
    from glowtown.publish.new_project import create_project

    with download_progress() as progress:
        request = Request(painted_map or None, (), seed, legend, pixel_size, progress)
        warnings = create_project(folder, template, request, Editor, python)
    options.warn(warnings)
    has_map = (folder / "map.png").exists()
    script = folder / "scripts" / ("main.py" if python else "main.lua")
    first_step = f"Paint {folder / 'map.png'}" if has_map else f"Edit {script}"
    print(f"Made {folder}. {first_step}, then run: glowtown play {as_typed(folder)}")
