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
    from glowtown.hosts.game import join_server, link_of, start_game
    from glowtown.hosts.pictures import ShotOptions, game_view, plan_picture, save_picture
    from glowtown.hosts.real_time import in_real_time
    from glowtown.hosts.reports import game_report
    from glowtown.hosts.session import PlayOptions
    from glowtown.project.sources import Request
    from glowtown.runtime.runtime import load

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
        if bot or bot_name:
            BotController(loaded, bot_name or USUAL)
    shot, notes = plan_picture(shot, loaded.source.inputs) if shot else (None, [])
    options.warn(loaded.source.take_warnings() + notes)

    recording = recording_to(record, loaded, request) if record else contextlib.nullcontext()
    # What scripts print must not spoil the JSON.
    with contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout), recording:
        if join is not None:
            join_server(loaded, join, name, code)
        game = start_game(loaded)
        last_tick = _HEADLESS_TICKS if ticks is None else ticks
        link = link_of(loaded)
        if headless and link:
            in_real_time(game.step, lambda: loaded.has_quit or (loaded.steps >= last_tick and not link.status))
            last_view = game_view(loaded.simulation)
        elif headless:
            game.step(last_tick)
            loaded.models.manager.wait(loaded.models.on_show(loaded.simulation.world))  # to warn of any that fail
            last_view = game_view(loaded.simulation)
        else:
            from glowtown.hosts.desktop import play_in_window

            is_fixed = fixed_camera or loaded.settings.fixed_camera
            settings = PlayOptions(quality, is_fixed, colour_by_type, last_tick=ticks)
            last_view = play_in_window(loaded, picture.size, settings)
        if link and link.connection.farewell:
            print(link.connection.farewell, file=sys.stderr)
        loaded.driver.disconnect()
        if shot:
            save_picture(loaded, chosen_view or last_view, picture, shot)

    print_report(game_report(loaded), as_json, shot)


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
