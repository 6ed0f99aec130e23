"""Every shade of the interface, mixed from the few colours that a game chooses."""

from dataclasses import dataclass
from functools import cached_property

from glowtown.core.colour import parse_colour
from glowtown.level.ui_settings import UiColours

Rgba = tuple[float, ...]
INK: Rgba = parse_colour("#0b0f17")
_USUAL = UiColours()
WHITE: Rgba = parse_colour(_USUAL.text)


@dataclass(frozen=True)
class Palette:
    text: Rgba
    accent: Rgba
    panel: Rgba
    button: Rgba
    field: Rgba

    @cached_property
    def quiet(self) -> Rgba:
        return mixed(self.text, self.button, 0.36)

    @cached_property
    def track(self) -> Rgba:
        return faded(self.text, 0.17)

    @cached_property
    def docked(self) -> Rgba:
        return faded(mixed(self.panel, self.button, 0.22), 1)

    @cached_property
    def on_accent(self) -> Rgba:
        return INK if _is_light(self.accent) else WHITE


def palette_of(colours: UiColours) -> Palette:
    """Colours that a game leaves alone follow its panel, so that a light theme can be read."""
    panel = parse_colour(colours.panel)
    chosen = {name: parse_colour(getattr(colours, name)) for name in ("text", "accent", "button", "field")}
    following: dict[str, Rgba] = {}
    if colours.panel != _USUAL.panel:
        solid = faded(panel, 1)
        is_light = _is_light(panel)
        following["button"] = mixed(solid, INK if is_light else WHITE, 0.15)
        following["field"] = mixed(solid, INK, 0.08 if is_light else 0.6)
        if is_light:
            following |= {"text": INK, "accent": parse_colour("#b3600a")}
    unset = {name: colour for name, colour in following.items() if getattr(colours, name) == getattr(_USUAL, name)}
    return Palette(panel=panel, **{**chosen, **unset})


def mixed(colour: Rgba, other: Rgba, share: float) -> Rgba:
    """It keeps the opacity of the first."""
    return (*(own + (part - own) * share for own, part in zip(colour[:3], other, strict=False)), colour[3])


def faded(colour: Rgba, opacity: float) -> Rgba:
    return (*colour[:3], opacity)


def _is_light(colour: Rgba) -> bool:
    return 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2] > 0.55
