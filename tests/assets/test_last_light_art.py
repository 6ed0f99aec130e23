"""The models, pictures and sounds that ship with Last Light, read as the engine reads them."""

from pathlib import Path

import numpy as np
import pytest

import glowtown
from glowtown.assets.desktop_pictures import decode as decode_picture
from glowtown.assets.formats.context import ReadContext
from glowtown.assets.importing import import_model
from glowtown.assets.requests import ImportOptions
from glowtown.core.jobs import drain
from glowtown.sound._desktop.decoding import decode as decode_sound

ASSETS = Path(glowtown.__file__).parent / "data" / "templates" / "survival" / "assets"
PROPS = "helipad ammo medkit planks charges charge drum beacon ring arrow"
MODELS = f"survivor_1 survivor_2 survivor_3 boat bus helicopter {PROPS}"
PICTURES = "logo bullet charge plank person heart moon vignette"
SOUNDS = "rifle dry flesh kill hurt heartbeat throw beep hammer found scream howl horn rotor flare moans victory defeat"
MUSIC = "dusk hunted siege"


@pytest.mark.parametrize("name", MODELS.split())
def test_a_model_imports_cleanly_and_a_survivor_has_four_animations(name):
    path = f"models/{name}.glb"
    context = ReadContext(path, path, lambda _: None)
    imported = drain(import_model((ASSETS / path).read_bytes(), context, ImportOptions()))
    assert (imported.warnings, imported.repairs, len(imported.model.materials)) == ((), (), 1)
    expected = ["Idle", "Run", "Wave", "Down"] if name.startswith("survivor") else ["Fly"] * (name == "helicopter")
    assert [animation.name for animation in imported.model.animations] == expected


@pytest.mark.parametrize("name", PICTURES.split())
def test_a_picture_has_a_clear_ground_and_all_but_the_logo_are_white(name):
    pixels = decode_picture((ASSETS / f"pictures/{name}.png").read_bytes(), 2048)()[0].reshape(-1, 4)
    assert (pixels[:, 3].min(), pixels[:, 3].max(), pixels[:, :3].min() == 255) == (0, 255, name != "logo")


@pytest.mark.parametrize(
    "name", [f"sounds/{name}" for name in SOUNDS.split()] + [f"music/{name}" for name in MUSIC.split()]
)
def test_a_sound_decodes_is_audible_and_neither_clips_nor_jumps_when_looped(name):
    wave = drain(decode_sound((ASSETS / f"{name}.ogg").read_bytes())).content.channels / 32768
    assert len(wave) == (2 if name.startswith("music") else 1)
    assert 0.15 < np.abs(wave).max() < 0.95
    assert np.abs(wave[:, 0] - wave[:, -1]).max() < 0.03
