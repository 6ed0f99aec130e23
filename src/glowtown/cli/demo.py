"""`glowtown demo`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from glowtown.cli import options
from glowtown.cli.play import play

_PICTURE = Path("glowtown-demo.png")
_GAME = Path(__file__).parent.parent / "data" / "templates" / "survival"
_PICTURE_BOT = "wrecker"
_PICTURE_TICKS = 450


def demo(
    headless: Annotated[bool, typer.Option("--headless", help="Save a picture instead of opening a window.")] = False,
    ticks: Annotated[int | None, typer.Option(min=0, metavar="N", help="Stop after N ticks.")] = None,
    shot: options.Shot = None,
    size: options.Size = options.DEFAULT_SIZE,
    quality: options.Quality = None,
    as_json: options.Json = False,
) -> None:
    """Play Last Light, the bundled game. With no display, a bot plays its opening, and a picture is saved."""
    from glowtown.hosts.desktop import has_display

    if not headless and not has_display():
        print("There is no display, so the demo runs headless and saves a picture.", file=sys.stderr)
        headless = True
    if headless:
        shot = (shot or _PICTURE).absolute()
        ticks = _PICTURE_TICKS if ticks is None else ticks
    bot = _PICTURE_BOT if headless else None
    play(str(_GAME), headless, ticks, shot, size=size, quality=quality, as_json=as_json, bot_name=bot)
