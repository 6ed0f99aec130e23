"""The part of `Ui` that draws straight onto the picture, and never takes input."""

from glowtown.api.ui_checks import Anchor, length, offset, picture, placing, share, text_size, words
from glowtown.core import checks
from glowtown.core.api import Colour
from glowtown.core.colour import parse_colour
from glowtown.runtime.ui_frames import Frames


class HudCalls:
    _frames: Frames

    @property
    def width(self) -> float:
        """The screen's width, in the units that every place and size here is given in."""
        return self._frames.given.size[0]

    @property
    def height(self) -> float:
        """The screen's height."""
        return self._frames.given.size[1]

    def hud_text(
        self,
        text: str | float,
        anchor: Anchor = "top_left",
        *,
        x: float | None = None,
        y: float | None = None,
        size: float = 24,
        colour: Colour = "white",
        width: float | None = None,
        backing: Colour | None = None,
    ) -> None:
        """Outlined text. `x` and `y` run inward from the anchor's edges, and rightward and downward from the middle.

        Lines wrap between words to fit `width`. `backing` is the colour of a strip behind it.
        """
        look = {
            "size": text_size(size),
            "colour": parse_colour(colour),
            "width": None if width is None else length(width, "width"),
            "backing": None if backing is None else parse_colour(backing),
        }
        self._frames.paint("hud_text", words(text, "text"), **placing(anchor, x, y), **look)

    def hud_bar(
        self,
        fraction: float,
        anchor: Anchor = "top_left",
        *,
        x: float | None = None,
        y: float | None = None,
        width: float = 220,
        height: float = 22,
        colour: Colour = "green",
        text: str = "",
    ) -> None:
        """A gauge, such as a health bar, filled from 0 to 1."""
        look = {"width": length(width, "width"), "height": length(height, "height"), "colour": parse_colour(colour)}
        self._frames.paint("hud_bar", words(text, "text"), share(fraction), **placing(anchor, x, y), **look)

    def hud_image(
        self,
        path: str,
        anchor: Anchor = "top_left",
        *,
        x: float | None = None,
        y: float | None = None,
        width: float | None = None,
        height: float | None = None,
        colour: Colour = "white",
    ) -> None:
        """A picture from the game's files, tinted by `colour`. A side that is left out keeps its proportions."""
        shown = picture(self._frames.image("hud_image", words(checks.text(path, "path"))), width, height)
        self._frames.paint("hud_image", **placing(anchor, x, y), **shown, colour=parse_colour(colour))

    def hud_rectangle(
        self,
        width: float,
        height: float,
        anchor: Anchor = "top_left",
        *,
        x: float | None = None,
        y: float | None = None,
        colour: Colour = "white",
        rounding: float = 0,
        outline: float = 0,
    ) -> None:
        """A filled rectangle, or with `outline` a frame of that thickness."""
        shape = {"width": width, "height": height, "rounding": rounding, "outline": outline}
        shape = {name: length(value, name) for name, value in shape.items()}
        self._frames.paint("hud_rectangle", **placing(anchor, x, y), **shape, colour=parse_colour(colour))

    def hud_circle(
        self,
        radius: float,
        anchor: Anchor = "centre",
        *,
        x: float | None = None,
        y: float | None = None,
        colour: Colour = "white",
        outline: float = 0,
    ) -> None:
        """A disc, or with `outline` a ring of that thickness."""
        shape = {"radius": length(radius, "radius"), "outline": length(outline, "outline")}
        self._frames.paint("hud_circle", **placing(anchor, x, y), **shape, colour=parse_colour(colour))

    def hud_line(
        self,
        x1: float,
        y1: float,
        x2: float,
        y2: float,
        anchor: Anchor = "top_left",
        *,
        colour: Colour = "white",
        thickness: float = 2,
    ) -> None:
        """A line between two points, both measured from the anchor."""
        start = placing(anchor, offset(x1, "x1"), offset(y1, "y1"))
        rest = {"x2": offset(x2, "x2"), "y2": offset(y2, "y2"), "thickness": length(thickness, "thickness")}
        self._frames.paint("hud_line", **start, **rest, colour=parse_colour(colour))
