"""The HUD, which lies behind every window, and the shapes that widgets share with it."""

import math
from collections.abc import Sequence
from typing import Any

from glowtown.ui.backend import Widget
from glowtown.ui.dear_imgui.layout import anchored, pivot
from glowtown.ui.dear_imgui.library import imgui
from glowtown.ui.dear_imgui.output import Textures
from glowtown.ui.dear_imgui.theme import INK, TEXT, Theme, packed

_AROUND = [(math.cos(turn * math.tau / 8), math.sin(turn * math.tau / 8)) for turn in range(8)]


class Hud:
    """Each method is named after the kind that it shows."""

    def __init__(self, theme: Theme, textures: Textures) -> None:
        self._theme, self._textures = theme, textures

    def hud_text(self, widget: Widget, canvas: Any) -> None:
        size, limit, backing = (widget.options[name] for name in ("size", "width", "backing"))
        imgui.push_font(self._theme.bold, size)
        text = widget.label if limit is None else "\n".join(_wrapped(line, limit) for line in widget.label.split("\n"))
        width, height = imgui.calc_text_size(text)
        (left, top), across = _corner(widget, width, height), pivot(widget.options["anchor"])[0]
        if backing and text:
            corners = (left - size * 0.6, top - size * 0.3), (left + width + size * 0.6, top + height + size * 0.3)
            canvas.add_rect_filled(*corners, packed(backing), size / 3)
        for number, line in enumerate(text.split("\n")):
            indent = (width - imgui.calc_text_size(line).x) * across
            outlined_text(canvas, left + indent, top + number * imgui.get_font_size(), line, widget.options["colour"])
        imgui.pop_font()

    def hud_bar(self, widget: Widget, canvas: Any) -> None:
        width, height, colour = (widget.options[name] for name in ("width", "height", "colour"))
        left, top = _corner(widget, width, height)
        rim = min(width / 2, height / 6, 3)
        canvas.add_rect_filled((left, top), (left + width, top + height), packed(INK, 0.75 * colour[3]), height / 2)
        inside = left + rim, top + rim, width - 2 * rim, height - 2 * rim
        gauge(canvas, *inside, widget.value, colour, (1, 1, 1, 0.1 * colour[3]))
        imgui.push_font(self._theme.bold, min(max(height * 0.7, 12), 60))
        across, down = imgui.calc_text_size(widget.label)
        outlined_text(canvas, left + (width - across) / 2, top + (height - down) / 2, widget.label, TEXT)
        imgui.pop_font()

    def hud_image(self, widget: Widget, canvas: Any) -> None:
        image, width, height, colour = (widget.options[name] for name in ("image", "width", "height", "colour"))
        left, top = _corner(widget, width, height)
        if image:
            far = left + width, top + height
            canvas.add_image(self._textures.reference(image), (left, top), far, (0, 0), (1, 1), packed(colour))

    def hud_rectangle(self, widget: Widget, canvas: Any) -> None:
        width, height, outline = (widget.options[name] for name in ("width", "height", "outline"))
        left, top = _corner(widget, width, height)
        shape = (left, top), (left + width, top + height), packed(widget.options["colour"]), widget.options["rounding"]
        canvas.add_rect(*shape, outline) if outline else canvas.add_rect_filled(*shape)

    def hud_circle(self, widget: Widget, canvas: Any) -> None:
        radius, outline = widget.options["radius"], widget.options["outline"]
        left, top = _corner(widget, 2 * radius, 2 * radius)
        shape = (left + radius, top + radius), radius, packed(widget.options["colour"])
        canvas.add_circle(*shape, 0, outline) if outline else canvas.add_circle_filled(*shape)

    def hud_line(self, widget: Widget, canvas: Any) -> None:
        options = widget.options
        end = anchored(options["anchor"], options["x2"], options["y2"])
        canvas.add_line(_corner(widget, 0, 0), end, packed(options["colour"]), options["thickness"])


def outlined_text(canvas: Any, left: float, top: float, text: str, colour: Sequence[float]) -> None:
    if text:
        left, top, reach = round(left), round(top), max(round(imgui.get_font_size() / 22), 1)
        dark = colour[0] + 2 * colour[1] + colour[2] < 0.8
        # A rim of one pixel needs only the four diagonals, and each copy costs as much as the text.
        around, opacity = (_AROUND[1::2], 0.8) if reach == 1 else (_AROUND, 0.6)
        rim = packed(TEXT if dark else INK, opacity * colour[3] ** 2)
        for across, down in around:
            canvas.add_text((left + round(across * reach), top + round(down * reach)), rim, text)
        canvas.add_text((left, top), packed(colour), text)


def gauge(
    canvas: Any,
    left: float,
    top: float,
    width: float,
    height: float,
    share: float,
    colour: Sequence[float],
    track: Sequence[float],
) -> None:
    corners = (left, top), (left + width, top + height)
    canvas.add_rect_filled(*corners, packed(track), height / 2)
    canvas.push_clip_rect((left, top - 1), (left + width * share, top + height + 1), True)
    canvas.add_rect_filled(*corners, packed(colour), height / 2)
    canvas.pop_clip_rect()


def _wrapped(line: str, width: float) -> str:
    """In the current font. A word that is too long has a row to itself."""
    if imgui.calc_text_size(line).x <= width:
        return line
    first, *words = line.split(" ")
    rows = [first]
    for word in words:
        if imgui.calc_text_size(longer := f"{rows[-1]} {word}").x <= width:
            rows[-1] = longer
        else:
            rows.append(word)
    return "\n".join(rows)


def _corner(widget: Widget, width: float, height: float) -> tuple[float, float]:
    return anchored(widget.options["anchor"], widget.options["x"], widget.options["y"], width, height)
