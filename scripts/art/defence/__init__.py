"""The art of Gloomtide."""

from .models import MODELS
from .music import PIECES as MUSIC
from .pictures import PICTURES
from .sounds import SOUNDS

__all__ = ["MODELS", "MUSIC", "PICTURES", "SOUNDS"]
