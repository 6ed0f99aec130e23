"""The `glowtown` command. Each command imports the engine only when it runs, which keeps `--help` quick."""

import sys
from typing import Annotated

import typer

from glowtown.cli.build import build
from glowtown.cli.demo import demo
from glowtown.cli.doctor import doctor
from glowtown.cli.edit import edit
from glowtown.cli.import_model import import_model
from glowtown.cli.new import new
from glowtown.cli.pack import pack
from glowtown.cli.play import play
from glowtown.cli.playtest import playtest
from glowtown.cli.publish import publish
from glowtown.cli.replay import replay
from glowtown.cli.serve import serve
from glowtown.core.errors import GlowtownError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in (demo, new, edit, play, replay, playtest, build, pack, publish, serve, doctor):
    app.command()(_command)
app.command("import")(import_model)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"glowtown {version('glowtown')}")
        raise typer.Exit


@app.callback()
def _glowtown(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Paint a map, get a destructible 3D city."""


def main() -> None:
    try:
        app(prog_name="glowtown")
    except GlowtownError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
