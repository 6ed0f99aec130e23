"""The art of Cloudhopper."""

from . import hero, land, things
from .music import PIECES as MUSIC
from .pictures import PICTURES
from .sounds import SOUNDS

MODELS = hero.MODELS | land.MODELS | things.MODELS

__all__ = ["MODELS", "MUSIC", "PICTURES", "SOUNDS"]
