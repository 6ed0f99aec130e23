"""The time of a frame at each quality, at 1280 x 720, in turns. Run it on an idle machine."""

import argparse
import contextlib
import statistics
import time
from dataclasses import replace
from pathlib import Path

import glowtown
from glowtown.core.jobs import ThreadPool
from glowtown.game.game import internals
from glowtown.gpu.opengl import OpenGLDevice
from glowtown.render.cameras import FollowCamera, overview
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene
from glowtown.render.view import View
from glowtown.world.weather import Weather

SIZE = 1280, 720
TOWN = Path(__file__).parent.parent / "tests" / "data" / "maps" / "town-256.png"
FRAMES_IN_A_TURN = 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--cpu", action="store_true", help="CPU time, which other programs disturb less")
    options = parser.parse_args()
    clock = time.process_time if options.cpu else time.perf_counter

    game = glowtown.Game(TOWN)
    play, (x, _, z), (ahead_x, _, ahead_z) = internals(game).simulation, game.player.position, game.player.aim
    day, street = play.snapshot(), View((x, 1.65, z), (x + ahead_x, 1.65, z + ahead_z))
    scenes = {
        "Aerial": Scene(day, overview(play.city, SIZE)),
        "Follow": Scene(day, FollowCamera().view((x, 0, z))),
        "Street": Scene(day, street),
        "Street at night": Scene(replace(day, weather=Weather(22)), street),
    }
    with contextlib.closing(OpenGLDevice.headless()) as device, contextlib.closing(ThreadPool()) as jobs:
        renderers = {name: Renderer(device, play.city, jobs, each.on(device)) for name, each in QUALITIES.items()}
        target = device.create_target(*SIZE, 1)

        def frame(renderer: Renderer, scene: Scene, wait: bool = False) -> float:
            began = clock()
            renderer.update(scene.snapshot, wait)
            renderer.draw(scene, target, SIZE)
            device.finish()
            return 1000 * (clock() - began)

        print(f"{device.name}\n\n| View | {' | '.join(f'{name}, ms' for name in renderers)} | high / low |")
        print("|---" * (len(renderers) + 2) + "|")
        for label, scene in scenes.items():
            times: dict[str, list[float]] = {name: [] for name in renderers}
            for _ in range(options.rounds):
                for name, renderer in renderers.items():
                    frame(renderer, scene, wait=True)
                    times[name] += [frame(renderer, scene) for _ in range(FRAMES_IN_A_TURN)]
            low, medium, high = map(statistics.median, times.values())
            print(f"| {label} | {low:.0f} | {medium:.0f} | {high:.0f} | {high / low:.1f} |")


if __name__ == "__main__":
    main()
