"""`glowtown publish`"""

import contextlib
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from glowtown.cli import options
from glowtown.cli.progress import download_progress


class Platform(StrEnum):
    WEB = "web"
    WINDOWS = "windows"
    LINUX = "linux"
    MACOS = "macos"


def publish(
    source: options.Source,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="PATH", help="The folder or the zip to write.")],
    platform: Annotated[
        Platform, typer.Option("--for", case_sensitive=False, help="A web site, or a stand-alone game for a system.")
    ] = Platform.WEB,
    serve: Annotated[bool, typer.Option("--serve", help="Then preview it, on this machine only.")] = False,
    port: Annotated[int | None, typer.Option(min=0, max=65535, metavar="N", help="The preview's port.")] = None,
    mods: options.Mods = None,
    legend: options.Legend = None,
    pixel_size: options.PixelSize = None,
    seed: options.Seed = None,
    trust: options.Trust = False,
) -> None:
    """Write a web site in which the game runs, or a stand-alone game."""
    from glowtown.project.sources import Request, open_source
    from glowtown.publish.preview import open_preview
    from glowtown.publish.publishing import check_output, publish_game

    is_zip = output.suffix.lower() == ".zip"
    if serve and (is_zip or platform != Platform.WEB):
        raise typer.BadParameter("Only a web site in a folder can be previewed.", param_hint="--serve")
    check_output(output, platform)  # before any slow work
    with (
        download_progress() as progress,
        open_source(Request(source, mods or (), seed, legend, pixel_size, progress)) as opened,
    ):
        contents, summary = publish_game(opened, platform, output, trust, lambda text: print(text, file=sys.stderr))
    options.warn(opened.warnings)
    for line in (*contents.summary(), summary):
        print(line)
    if not serve:
        if not is_zip:
            print("To try it here first, add --serve.")
        return
    with open_preview(output, port) as server, contextlib.suppress(KeyboardInterrupt):
        print(f"Previewing at http://127.0.0.1:{server.server_port}/ until you press Ctrl+C.", flush=True)
        server.serve_forever()
