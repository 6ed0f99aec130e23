"""`glowtown demo`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from glowtown.cli import options
from glowtown.cli.play import play

_PICTURE = Path("glowtown-demo.png")
_CAMERA = "222,42,200,168,-4,138"


def demo(
    headless: Annotated[bool, typer.Option("--headless", help="Save a picture instead of opening a window.")] = False,
    ticks: Annotated[int | None, typer.Option(min=0, metavar="N", help="Stop after N ticks.")] = None,
    shot: options.Shot = None,
    size: options.Size = options.DEFAULT_SIZE,
    quality: options.Quality = None,
    as_json: options.Json = False,
) -> None:
    """Play the bundled town. With no display, save a picture of it."""
    from glowtown.hosts.desktop import has_display

    if not headless and not has_display():
        print("There is no display, so the demo runs headless and saves a picture.", file=sys.stderr)
        headless = True
    if headless:
        shot = (shot or _PICTURE).absolute()
    camera = _CAMERA if headless else None
    play(str(options.DEMO_MAP), headless, ticks, shot, camera=camera, size=size, quality=quality, as_json=as_json)
