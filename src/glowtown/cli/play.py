"""`glowtown play`"""

import json
from typing import Annotated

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
) -> None:
    """Walk through a city, and blow holes in it."""
    from glowtown.game.loading import load
    from glowtown.game.sources import Request
    from glowtown.hosts.pictures import ShotOptions, plan_picture, save_picture
    from glowtown.hosts.session import PlayOptions
    from glowtown.render.cameras import FollowCamera
    from glowtown.world.actions import IDLE

    picture = ShotOptions(options.parse_size(size), quality or "high", fixed_camera, colour_by_type)
    chosen_view = options.parse_camera(camera)
    with download_progress() as progress:
        loaded = load(Request(source, mods or (), seed, legend, pixel_size, progress, options.warn_now))
    shot, notes = plan_picture(shot, loaded.inputs) if shot else (None, [])
    options.warn(loaded.warnings + notes)

    simulation = loaded.simulation
    if headless:
        loaded.models.manager.wait(loaded.models.on_show(simulation.world))
        for _ in range(_HEADLESS_TICKS if ticks is None else ticks):
            simulation.tick([IDLE])
        last_view = FollowCamera().view(simulation.world.players.position[0].tolist())
    else:
        from glowtown.hosts.desktop import play_in_window

        settings = PlayOptions(quality, fixed_camera or loaded.settings.fixed_camera, colour_by_type, last_tick=ticks)
        last_view = play_in_window(loaded, picture.size, settings)
    if shot:
        save_picture(loaded, chosen_view or last_view, picture, shot)

    report = {
        "ticks": simulation.world.tick,
        "state_hash": simulation.state_hash(),
        "players": len(simulation.world.players),
        "agents": 0,
        "walls_destroyed": simulation.city.walls_destroyed,
    }
    if as_json:
        print(json.dumps(report))
    else:
        print("{ticks:,} ticks, {walls_destroyed:,} wall pieces destroyed, state {state_hash}".format(**report))
        if shot:
            print(f"Wrote {shot}")
