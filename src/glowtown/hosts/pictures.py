"""The headless host's part: a picture, with no window."""

import contextlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from glowtown.core.errors import GlowtownError
from glowtown.core.files import atomic_file, is_one_of
from glowtown.core.jobs import ThreadPool
from glowtown.hosts.ui_overlay import UiOverlay
from glowtown.render.camera.cameras import overview, seen_through, view_of
from glowtown.render.camera.view import View
from glowtown.render.materials import ArtSource
from glowtown.render.overlay import Hud
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene
from glowtown.runtime.hud_context import HudContext
from glowtown.runtime.runtime import Runtime
from glowtown.sim.simulation import Simulation
from glowtown.world.camera import CameraSettings

if TYPE_CHECKING:
    from PIL import Image

_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}


@dataclass(frozen=True)
class ShotOptions:
    size: tuple[int, int] = (1280, 720)
    quality: str = "high"
    fixed_camera: bool = False
    colour_by_type: bool = False


def take_picture(
    simulation: Simulation, view: View, options: ShotOptions, game: Runtime | None = None
) -> "Image.Image":
    """With a `game`, its wall kits, its textures, its interface and its credit are in the picture too."""
    from PIL import Image

    from glowtown.gpu.opengl import OpenGLDevice

    size = options.size
    quality = QUALITIES[options.quality]
    view_rays = view.fitted(size).corner_rays() if options.fixed_camera else None
    with contextlib.closing(OpenGLDevice.headless()) as device, contextlib.closing(ThreadPool()) as jobs:
        if max(size) > (limit := min(device.max_target_side, 8192)):
            raise GlowtownError(f"A picture can be at most {limit} pixels a side here. Ask for a smaller size.")
        # A still has time to be drawn large and shrunk, which smooths edges and keeps distant textures sharp.
        scale = 2 if options.quality == "high" and 2 * max(size) <= limit // 2 else 1
        quality = replace(quality, samples=1) if scale > 1 else quality
        owned = (game.models.kits, game.fonts, ArtSource(game.files, game.warn)) if game else (None, None, None)
        renderer = Renderer(device, simulation.city, jobs, quality, view_rays, *owned)
        renderer.update(simulation.snapshot(), wait=True)
        large = scale * size[0], scale * size[1]
        target = device.create_target(*large, 1)
        interface = []
        if game and game.driver.has_interface:
            hud_context = HudContext(simulation.city, simulation.snapshot(), view.fitted(size))
            interface = UiOverlay(game.shown_ui, device).still(large, game.driver.run_ui, scale, hud_context)
        snapshot = seen_through(simulation.snapshot(), view)
        hud = Hud(credit=game.settings.credit) if game and game.settings.credit else None
        renderer.draw(Scene(snapshot, view, hud, options.colour_by_type, interface), target, large)
        return Image.fromarray(device.read_pixels(target)).reduce(scale)


def game_view(simulation: Simulation) -> View:
    """What the player sees, as their input last left the camera."""
    rig = simulation.snapshot().rig
    return view_of(rig, simulation.cameras.clear_metres(rig))


def usual_view(simulation: Simulation, size: tuple[int, int]) -> View:
    """The game's own view if it has chosen one, and otherwise the whole map."""
    has_chosen = simulation.world.camera != CameraSettings() or not simulation.city.surface.size
    return game_view(simulation) if has_chosen else overview(simulation.city, size)


def plan_picture(path: Path, inputs: list[Path]) -> tuple[Path, list[str]]:
    """Where a picture asked for at `path` will go, and any warning. It never replaces the map that it shows."""
    if path.suffix.lower() not in _FORMATS and not is_one_of(path, inputs):
        raise GlowtownError(f"{path}: a picture's name must end in .png, .jpg or .webp.")
    if not is_one_of(path, inputs):
        return path, []
    beside = path.with_name(f"{path.stem}-shot.png")
    return beside, [f"{path}: the city is built from this file, so the picture goes to {beside} instead."]


def save_picture(game: Runtime, view: View, options: ShotOptions, path: Path) -> None:
    game.models.manager.wait(game.models.on_show(game.simulation.world, game.simulation.crowd_views(1.0)))
    picture = take_picture(game.simulation, view, options, game)
    game.raise_failures()
    with atomic_file(path) as file:
        picture.save(file, _FORMATS[path.suffix.lower()], quality=90)
