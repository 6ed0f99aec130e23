"""Writes what all engines share into a folder: the cameras, the light, the city's textures and the largest map."""

import json
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from workload import METRO, SIZE, TOWN

import glowtown
from glowtown.city.textures import paint_tiles
from glowtown.core.jobs import drain
from glowtown.hosts.game import internals
from glowtown.render.camera.cameras import overview
from glowtown.render.camera.view import View
from glowtown.render.daylight import daylight


def describe(view: View) -> dict[str, object]:
    """The haze is Glowtown's in clear weather."""
    view, altitude = view.fitted(SIZE), view.eye[1]
    return {
        "eye": view.eye,
        "target": view.target,
        "lens": (view.lens.across, view.lens.up),
        "planes": (max(0.15, altitude / 3 * (altitude > 100)), 8000 + 10 * altitude),
        "haze": (20 + 1.3 * altitude, 1 / (800 + 7 * altitude)),
    }


def main(folder: Path) -> None:
    game = glowtown.Game(TOWN, sound=False)
    play, (x, _, z), (ahead_x, _, ahead_z) = internals(game).simulation, game.player.position, game.player.aim
    views = {"aerial": overview(play.city, SIZE), "street": View((x, 1.65, z), (x + ahead_x, 1.65, z + ahead_z))}
    light = daylight(play.snapshot().weather)
    lights = dict(zip(("sun", "sky", "ground", "zenith", "horizon"), light.colours.tolist(), strict=True))
    stage = {"views": {name: describe(view) for name, view in views.items()}}
    (folder / "stage.json").write_text(json.dumps(stage | {"lights": lights | {"to_sun": light.to_light.tolist()}}))
    np.save(folder / "tiles.npy", drain(paint_tiles()))
    with Image.open(METRO) as metro:
        Image.fromarray(np.tile(np.asarray(metro.convert("RGB")), (4, 4, 1))).save(folder / "metro-4096.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
