"""`glowtown pack`"""

from pathlib import Path
from typing import Annotated

import typer

from glowtown.cli import options
from glowtown.cli.progress import download_progress


def pack(
    source: Annotated[str, typer.Argument(metavar="DIR", help="A project, or a Python program.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="GAME.zip", help="The zip to write.")],
    mods: options.Mods = None,
    trust: options.Trust = False,
) -> None:
    """Put a project in one zip, which plays as it is."""
    from glowtown.project.sources import Request, open_source
    from glowtown.publish.pack import pack_project

    with download_progress() as progress, open_source(Request(source, mods or (), progress=progress)) as opened:
        contents = pack_project(opened, output, trust)
    options.warn(opened.warnings)
    for line in contents.summary():
        print(line)
    print(f"Wrote {output}: {len(contents):,} files, {output.stat().st_size:,} bytes")
