"""`glowtown play`"""

import contextlib
import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from glowtown.cli import options
from glowtown.cli.progress import download_progress

_HEADLESS_TICKS = 300


def play(
    source: options.Source,
    headless: Annotated[bool, typer.Option("--headless", help="Run without a window, at full speed.")] = False,
    ticks: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help=f"Stop after N ticks, at 30 a second. Headless: {_HEADLESS_TICKS}."),
    ] = None,
    shot: options.Shot = None,
    legend: options.Legend = None,
    pixel_size: options.PixelSize = None,
    seed: options.Seed = None,
    mods: options.Mods = None,
    fixed_camera: options.FixedCamera = False,
    camera: options.Camera = None,
    size: options.Size = options.DEFAULT_SIZE,
    quality: options.Quality = None,
    colour_by_type: options.ColourByType = False,
    as_json: options.Json = False,
    script: Annotated[
        str | None, typer.Option(metavar="FILE", help="A Lua or Python script to run beside the game's own.")
    ] = None,
    trust: options.Trust = False,
    join: Annotated[
        str | None, typer.Option(metavar="URL", help="Play on a server, such as ws://host:7777, in real time.")
    ] = None,
    name: Annotated[str, typer.Option("--name", metavar="TEXT", help="What the other players see you as.")] = "",
    code: Annotated[
        str, typer.Option("--code", metavar="TEXT", envvar="GLOWTOWN_JOIN_CODE", help="The server's join code.")
    ] = "",
    record: Annotated[
        Path | None, typer.Option("--record", metavar="FILE", help="Keep a recording, for glowtown replay.")
    ] = None,
    level: options.Level = None,
    bot: Annotated[bool, typer.Option("--bot", help="Let a bot play.")] = False,
    bot_name: Annotated[
        str | None, typer.Option("--bot-name", metavar="NAME|FILE", help="Which bot plays, if not careful.")
    ] = None,
) -> None:
    """Play a game, or walk through a map and blow holes in it."""
    from glowtown.drivers.bots.controller import BotController
    from glowtown.drivers.bots.finding import USUAL
    from glowtown.drivers.replay.recorder import recording_to
    from glowtown.hosts.game import Game, RunOptions, internals, join_server, link_of, start_game
    from glowtown.hosts.pictures import ShotOptions, game_view, plan_picture, save_picture
    from glowtown.hosts.programs import game_request, launch, load_for_program
    from glowtown.hosts.real_time import in_real_time
    from glowtown.hosts.reports import game_report
    from glowtown.hosts.session import PlayOptions
    from glowtown.project.sources import Request
    from glowtown.runtime.backends import Backends
    from glowtown.runtime.runtime import Runtime, load

    if join is not None and script:
        raise typer.BadParameter("A server runs the game's scripts, so it can't go with --join.", param_hint="--script")
    if join is not None and level:
        raise typer.BadParameter("A server chooses the level, so it can't go with --join.", param_hint="--level")
    if record and join is not None:
        reason = "A joined game is run by its server, so it can't be recorded here. Leave out --record or --join."
        raise typer.BadParameter(reason, param_hint="--record")
    if record and shot and record.resolve() == shot.resolve():
        raise typer.BadParameter("The picture would replace the recording. Give them two names.", param_hint="--record")
    picture = ShotOptions(options.parse_size(size), quality or "high", fixed_camera, colour_by_type)
    chosen_view = options.parse_camera(camera)
    with download_progress() as progress:
        request = Request(source, mods or (), seed, legend, pixel_size, progress, options.warn_now, None, script, level)
        loaded = load(request, trust=trust)
    options.warn(loaded.source.take_warnings())
    here = Path.cwd()  # a program runs in its own folder
    stack = contextlib.ExitStack()
    report: dict[str, Any] = {}

    def prepare(runtime: Runtime, request: Request) -> None:
        nonlocal shot
        with contextlib.chdir(here):
            if bot or bot_name:
                BotController(runtime, bot_name or USUAL)
            shot, notes = plan_picture(shot, runtime.source.inputs) if shot else (None, [])
            options.warn(notes)
            if record:
                stack.enter_context(recording_to(record, runtime, request))

    def run(game: Game, asked: RunOptions) -> None:
        runtime = internals(game)
        last_tick = _HEADLESS_TICKS if ticks is None else ticks
        link = link_of(runtime)
        if headless and link:
            in_real_time(game.step, lambda: runtime.has_quit or (runtime.steps >= last_tick and not link.status))
            last_view = game_view(runtime.simulation)
        elif headless:
            game.step(last_tick)
            runtime.models.manager.wait(runtime.models.on_show(runtime.simulation.world))  # to warn of any that fail
            last_view = game_view(runtime.simulation)
        else:
            from glowtown.hosts.desktop import play_in_window

            is_fixed = fixed_camera or asked.fixed_camera or runtime.settings.fixed_camera
            end = None if ticks is None else runtime.steps + ticks
            settings = PlayOptions(quality or asked.quality, is_fixed, colour_by_type, last_tick=end)
            last_view = play_in_window(runtime, asked.size if size == options.DEFAULT_SIZE else picture.size, settings)
        if link and link.connection.farewell:
            print(link.connection.farewell, file=sys.stderr)
        runtime.driver.disconnect()
        if shot:
            save_picture(runtime, chosen_view or last_view, picture, here / shot)
        stack.close()
        report.update(game_report(runtime))

    # What scripts print must not spoil the JSON.
    with contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout), stack:
        if join is None:
            launch(loaded, trust, prepare, run)
        else:
            # The server runs any program. A player needs only the files that it loads.
            if files := game_request(loaded.source, trust):
                loaded = load_for_program(loaded.source, files, Backends(), trust)
            prepare(loaded, request)
            join_server(loaded, join, name, code)
            run(start_game(loaded), RunOptions())
    print_report(report, as_json, shot)


def print_report(report: dict[str, Any], as_json: bool, shot: Path | None) -> None:
    if as_json:
        print(json.dumps(report))
    else:
        likeness = "city {city_hash}" if "city_hash" in report else "state {state_hash}"
        print(("{ticks:,} ticks, {walls_destroyed:,} wall pieces destroyed, " + likeness).format(**report))
        if "outcome" in report:
            print(f"The bot {report['outcome']}" + f": {report['reason']}" * bool(report["reason"]))
        if shot:
            print(f"Wrote {shot}")
