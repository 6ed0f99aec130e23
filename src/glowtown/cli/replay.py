"""`glowtown replay`"""

import contextlib
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from glowtown.cli import options
from glowtown.cli.play import print_report
from glowtown.cli.progress import download_progress
from glowtown.core.errors import GlowtownError

if TYPE_CHECKING:
    from glowtown.runtime.runtime import Runtime


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A recording, from play --record or from a web page.")],
    headless: Annotated[bool, typer.Option("--headless", help="Run without a window, at full speed.")] = False,
    game: Annotated[
        str | None, typer.Option("--game", metavar="SOURCE", help="Where the game is, if not where it was recorded.")
    ] = None,
    shot: options.Shot = None,
    size: options.Size = options.DEFAULT_SIZE,
    quality: options.Quality = None,
    as_json: options.Json = False,
    trust: options.Trust = False,
) -> None:
    """Play a recording again, and check that it goes the same way."""
    from glowtown.drivers.replay.playback import Playback, read_recording
    from glowtown.hosts.desktop import has_display, play_in_window
    from glowtown.hosts.game import Game, RunOptions, internals
    from glowtown.hosts.pictures import ShotOptions, game_view, plan_picture, save_picture
    from glowtown.hosts.programs import launch
    from glowtown.hosts.reports import game_report
    from glowtown.hosts.session import PlayOptions
    from glowtown.project.sources import Request
    from glowtown.runtime.runtime import load

    picture = ShotOptions(options.parse_size(size), quality or "high")
    recording = read_recording(file)
    header = recording.header
    if not (game or header.source):
        raise GlowtownError(f'{file}: it doesn\'t say where its game, "{header.title[:80]}", is. Add --game SOURCE.')
    with download_progress() as progress:
        try:
            loaded = load(replace(header.request(game), progress=progress, warn=options.warn_now), trust=trust)
        except GlowtownError as error:
            raise GlowtownError(f"{error}\nIf the game of {file} has moved, add --game SOURCE.") from None
    loaded.was_chosen = header.receipt.exists() or bool(game and not header.mods and not header.script)
    options.warn(loaded.source.take_warnings())
    here = Path.cwd()  # a program runs in its own folder
    playbacks: list[Playback] = []
    report: dict[str, Any] = {}

    def prepare(runtime: "Runtime", request: Request) -> None:
        nonlocal shot
        with contextlib.chdir(here):
            shot, notes = plan_picture(shot, [*runtime.source.inputs, file]) if shot else (None, [])
        options.warn(notes)
        playbacks.append(Playback(runtime, recording, forgive_build=True))

    def run(game: Game, asked: RunOptions) -> None:
        runtime = internals(game)
        playback = playbacks[0]
        if headless or not has_display():
            while not playback.is_over:
                _report_failures(runtime)
                playback.tick_unseen()
            last_view = game_view(runtime.simulation)
        else:
            is_fixed = asked.fixed_camera or runtime.settings.fixed_camera
            last_view = play_in_window(runtime, picture.size, PlayOptions(quality, is_fixed))
        _report_failures(runtime)
        if not playback.is_over:
            options.warn_now(f"The window was closed at tick {runtime.steps}, so the rest of {file} wasn't checked.")
        if shot:
            save_picture(runtime, last_view, picture, here / shot)
        report.update(game_report(runtime))

    with contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout):
        launch(loaded, trust, prepare, run)

    difference = playbacks[0].difference
    print_report(report | ({"first_difference": difference.tick} if difference else {}), as_json, shot)
    if difference:
        raise GlowtownError(difference.message)


def _report_failures(runtime: "Runtime") -> None:
    for failure in runtime.take_failures():
        print(f"error: {failure}", file=sys.stderr)
