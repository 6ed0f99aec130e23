"""Options that several commands share, and how they are read."""

import re
import sys
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from glowtown.render.camera.view import View


class QualityName(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


Source = Annotated[
    str, typer.Argument(metavar="SOURCE", help="A map, script, program, project or zip: a path or a URL.")
]
Legend = Annotated[str | None, typer.Option("--legend", metavar="TOML", help="What the map's colours mean.")]
PixelSize = Annotated[
    int | None, typer.Option("--pixel-size", min=1, metavar="N", help="How many pixels wide a cell is painted.")
]
Seed = Annotated[int | None, typer.Option("--seed", metavar="N", help="Varies heights, facades and colours.")]
Level = Annotated[str | None, typer.Option("--level", metavar="NAME", help="Start in this level, not the first.")]
Mods = Annotated[
    list[str] | None,
    typer.Option("--mod", metavar="SOURCE", help="A folder or zip whose files replace the game's. Repeatable."),
]
FixedCamera = Annotated[
    bool, typer.Option("--fixed-camera", help="Leave out the faces that the follow camera can never see.")
]
ColourByType = Annotated[
    bool, typer.Option("--colour-by-type", help="Draw each building in its colour from the legend.")
]
Shot = Annotated[Path | None, typer.Option("--shot", metavar="PNG", help="Save a picture.")]
Camera = Annotated[
    str | None, typer.Option("--camera", metavar="X,Y,Z,TX,TY,TZ", help="The picture's eye and target, in metres.")
]
Size = Annotated[str, typer.Option("--size", metavar="WxH", help="The size of the picture or window.")]
Quality = Annotated[
    QualityName | None,
    typer.Option("--quality", case_sensitive=False, help="Pictures default to high; windows suit the machine."),
]
Trust = Annotated[bool, typer.Option("--trust", help="Let Python scripts from a zip or a URL run.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

DEFAULT_SIZE = "1280x720"


def parse_size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*([1-9]\d{0,4})\s*[xX\u00d7]\s*([1-9]\d{0,4})\s*", text)
    if not found:
        raise typer.BadParameter(f'"{text}" is not a size. Write it like 1280x720.', param_hint="--size")
    return int(found[1]), int(found[2])


def parse_camera(text: str | None) -> "View | None":
    from glowtown.hosts.api import view_from

    if text is None:
        return None
    try:
        return view_from([float(part) for part in text.split(",")])
    except ValueError:
        raise typer.BadParameter(
            f'"{text}" is not two different points. Give the eye and then the target, like 90,40,120,60,0,60.',
            param_hint="--camera",
        ) from None


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        warn_now(message)


def warn_now(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)
