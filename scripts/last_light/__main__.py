"""Remakes all the art, sound and music of Last Light. From the repository's root:

    .venv/bin/python -m scripts.last_light [models] [pictures] [sounds] [music]

Every random choice is seeded.
"""

import sys
from pathlib import Path

from glowtown.mesh.glb import write_model

from . import figures, pictures, props, vehicles

ASSETS = Path(__file__).resolve().parents[2] / "src" / "glowtown" / "data" / "templates" / "survival" / "assets"


def write_models(folder: Path) -> None:
    for name, make in (figures.MODELS | props.MODELS | vehicles.MODELS).items():
        with (folder / f"{name}.glb").open("wb") as file:
            write_model(file, make())


def write_pictures(folder: Path) -> None:
    for name, make in pictures.PICTURES.items():
        make().save(folder / f"{name}.png", optimize=True)


def write_sounds(folder: Path) -> None:
    from . import sounds, studio

    for name, (make, decibels) in sounds.SOUNDS.items():
        studio.write_ogg(folder / f"{name}.ogg", studio.levelled(make(), decibels))


def write_music(folder: Path) -> None:
    from . import music, studio

    for name, (make, decibels) in music.PIECES.items():
        studio.write_ogg(folder / f"{name}.ogg", studio.levelled(make(), decibels))


WRITERS = {"models": write_models, "pictures": write_pictures, "sounds": write_sounds, "music": write_music}

for kind in sys.argv[1:] or WRITERS:
    if kind not in WRITERS:
        sys.exit(f'There is no "{kind}" to make. Choose from {", ".join(WRITERS)}.')
    (ASSETS / kind).mkdir(parents=True, exist_ok=True)
    WRITERS[kind](ASSETS / kind)
