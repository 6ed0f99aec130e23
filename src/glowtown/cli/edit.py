"""`glowtown edit`"""

from pathlib import Path
from typing import Annotated

import typer

from glowtown.cli import options


def edit(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="A project's folder. By default this one, or else the start screen."),
    ] = None,
    level: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The level to edit. A missing one is started as levels/NAME.json."),
    ] = None,
    size: options.Size = options.DEFAULT_SIZE,
    quality: options.Quality = None,
) -> None:
    """Open a project in the level editor."""
    from glowtown.editor.app_window import edit_in_window
    from glowtown.editor.document.opening import is_project

    if folder is None and (level or is_project(Path())):
        folder = Path()
    edit_in_window(folder, options.parse_size(size), quality, level=level)
