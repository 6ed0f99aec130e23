"""The time of a frame at each quality, as a software renderer gets it, in turns. Prints its figures as JSON."""

import statistics
from dataclasses import replace

from workload import FRAMES, SIZE, TOWN, Figures, hand_in, milliseconds

import glowtown
from glowtown.core.jobs import ThreadPool
from glowtown.gpu.opengl import OpenGLDevice
from glowtown.hosts.game import internals
from glowtown.render.camera.cameras import FollowCamera, overview
from glowtown.render.camera.view import View
from glowtown.render.quality import QUALITIES, Quality
from glowtown.render.renderer import Renderer, Scene
from glowtown.world.weather import Weather


def bare(quality: Quality) -> Quality:
    """With only what the peers draw: buildings and ground, and no shadows."""
    return replace(quality, dressing_triangles=0, baked_shadow_side=0)


def measure() -> Figures:
    game = glowtown.Game(TOWN, sound=False)
    play, (x, _, z), (ahead_x, _, ahead_z) = internals(game).simulation, game.player.position, game.player.aim
    day, street = play.snapshot(), View((x, 1.65, z), (x + ahead_x, 1.65, z + ahead_z))
    night, follow = replace(day, weather=Weather(22)), FollowCamera().view((x, 0, z))
    scenes = {
        "aerial": Scene(day, overview(play.city, SIZE)),
        "street": Scene(day, street),
        "follow": Scene(day, follow),
        "night street": Scene(night, street),
        "night follow": Scene(night, follow),
    }
    device, jobs = OpenGLDevice.headless(), ThreadPool()
    qualities = {name: each.on(device) for name, each in QUALITIES.items()}
    qualities["bare"] = bare(qualities["low"])
    renderers = {name: Renderer(device, play.city, jobs, each) for name, each in qualities.items()}
    target = device.create_target(*SIZE, 1)

    def time_frames(renderer: Renderer, scene: Scene) -> float:
        def frame(wait: bool = False) -> None:
            renderer.update(scene.snapshot, wait)
            renderer.draw(scene, target, SIZE)
            device.finish()

        frame(wait=True)
        frame(wait=True)
        return statistics.median(milliseconds(frame) for _ in range(FRAMES // 2))

    return {
        f"{quality} {view} ms": time_frames(renderer, scene)
        for view, scene in scenes.items()
        for quality, renderer in renderers.items()
    }


if __name__ == "__main__":
    hand_in(measure())
