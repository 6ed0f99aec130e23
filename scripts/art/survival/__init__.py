"""The art of Last Light."""

from . import figures, props, vehicles
from .music import PIECES as MUSIC
from .pictures import PICTURES
from .sounds import SOUNDS

MODELS = figures.MODELS | props.MODELS | vehicles.MODELS

__all__ = ["MODELS", "MUSIC", "PICTURES", "SOUNDS"]
