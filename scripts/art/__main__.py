"""Remakes the art, sound and music of a template. From the repository's root:

    .venv/bin/python -m scripts.art TEMPLATE [models] [pictures] [sounds] [music]

Each template has a package here, with a table of makers for each kind. Every random choice is seeded.
"""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path

from PIL.Image import Image

from glowtown.core.arrays import Floats
from glowtown.mesh.glb import write_model
from glowtown.mesh.model import Model

from . import studio

TEMPLATES = Path(__file__).resolve().parents[2] / "src" / "glowtown" / "data" / "templates"


def save_model(stem: Path, make: Callable[[], Model]) -> None:
    model = make()
    with stem.with_suffix(".glb").open("wb") as file:
        write_model(file, model)


def save_picture(stem: Path, make: Callable[[], Image]) -> None:
    make().save(stem.with_suffix(".png"), optimize=True)


def save_sound(stem: Path, recipe: tuple[Callable[[], Floats], float]) -> None:
    make, decibels = recipe
    studio.write_ogg(stem.with_suffix(".ogg"), studio.levelled(make(), decibels))


SAVERS = {"models": save_model, "pictures": save_picture, "sounds": save_sound, "music": save_sound}

if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(SAVERS):
    sys.exit(__doc__)
template, *kinds = sys.argv[1:]
art = importlib.import_module(f"{__package__}.{template}")
for kind in kinds or SAVERS:
    folder = TEMPLATES / template / "assets" / kind
    folder.mkdir(parents=True, exist_ok=True)
    for name, recipe in getattr(art, kind.upper()).items():
        SAVERS[kind](folder / name, recipe)
