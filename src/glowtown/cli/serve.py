"""`glowtown serve`"""

import contextlib
import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from glowtown.cli import options
from glowtown.cli.progress import download_progress
from glowtown.core.limits import LONGEST_JOIN_CODE, MOST_PLAYERS, USUAL_MOST_PLAYERS, USUAL_SERVER_PORT
from glowtown.core.signals import stopped_gently


def serve(
    source: options.Source,
    host: Annotated[
        str, typer.Option("--host", metavar="H", help="Where to listen. 0.0.0.0 lets other machines join.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option("--port", min=0, max=65535, metavar="N", help="0 picks a free one.")
    ] = USUAL_SERVER_PORT,
    code: Annotated[
        str, typer.Option("--code", metavar="TEXT", envvar="GLOWTOWN_JOIN_CODE", help="What players must know to join.")
    ] = "",
    max_players: Annotated[
        int, typer.Option(min=1, max=MOST_PLAYERS, metavar="N", help="How many may play at once.")
    ] = USUAL_MOST_PLAYERS,
    certificate: Annotated[
        Path | None, typer.Option(metavar="PEM", help="Serve wss://, which a page on HTTPS needs.")
    ] = None,
    key: Annotated[Path | None, typer.Option(metavar="PEM", help="The certificate's key, if it is apart.")] = None,
    ticks: Annotated[int | None, typer.Option(min=0, metavar="N", help="Stop after N ticks, at 30 a second.")] = None,
    legend: options.Legend = None,
    pixel_size: options.PixelSize = None,
    seed: options.Seed = None,
    mods: options.Mods = None,
    as_json: options.Json = False,
    trust: options.Trust = False,
) -> None:
    """Host a game for others to join, from the desktop or a browser."""
    from glowtown.hosts.game import Game, RunOptions, internals
    from glowtown.hosts.programs import launch
    from glowtown.hosts.reports import game_report
    from glowtown.hosts.server import Server, begin_serving, open_server
    from glowtown.project.sources import Request
    from glowtown.runtime.runtime import Runtime, load

    if key and not certificate:
        raise typer.BadParameter("It needs --certificate too.", param_hint="--key")
    if len(code) > LONGEST_JOIN_CODE:
        raise typer.BadParameter(f"It can be at most {LONGEST_JOIN_CODE} letters long.", param_hint="--code")
    if not host:
        raise typer.BadParameter("It can't be empty.", param_hint="--host")
    with download_progress() as progress:
        loaded = load(Request(source, mods or (), seed, legend, pixel_size, progress, options.warn_now), trust=trust)
    options.warn(loaded.source.take_warnings())
    if not code and not host.startswith(("127.", "localhost", "::1")):
        options.warn_now("anyone who has the game and can reach this machine may join. Keep them out with --code.")

    servers: list[Server] = []
    report: dict[str, Any] = {}
    stack = contextlib.ExitStack()
    tls = [path and path.absolute() for path in (certificate, key)]  # a program runs in its own folder

    def listen(runtime: Runtime, request: Request) -> None:
        servers.append(server := open_server(runtime, host, port, code, max_players, tls[0], tls[1]))
        stack.callback(server.close)
        stack.enter_context(stopped_gently(lambda: setattr(runtime, "has_quit", True)))
        print(f"Serving {runtime.settings.title} at {server.address}", flush=True)

    def run(game: Game, asked: RunOptions) -> None:
        begin_serving(server := servers[0], game)
        server.run(ticks)
        report.update(game_report(internals(game)), address=server.address)

    # Neither the address nor what scripts print may spoil the JSON.
    with contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout), stack:
        launch(loaded, trust, listen, run)
    summary = "{ticks:,} ticks, {walls_destroyed:,} wall pieces destroyed, city {city_hash}"
    print(json.dumps(report) if as_json else summary.format(**report))
