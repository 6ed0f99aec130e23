"""The `play` command, as a stand-alone game offers it."""

import functools
import inspect
from pathlib import Path
from typing import Any

import typer

from glowtown.cli.play import play


def play_build(game: Path, name: str, arguments: list[str]) -> None:
    """With every option of `play`, and the source already given."""

    @functools.wraps(play)
    def play_this(**options: Any) -> None:
        play(str(game), **options)

    signature = inspect.signature(play)
    vars(play_this)["__signature__"] = signature.replace(parameters=[*signature.parameters.values()][1:])
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.command(help="Play the game.")(play_this)
    app(arguments, prog_name=name)
