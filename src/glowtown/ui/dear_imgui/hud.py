"""The HUD, which lies behind every window: text, bars, shapes, markers, the minimap and buttons for fingers."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.fonts.wrapping import wrap
from glowtown.level.palette import INK, WHITE
from glowtown.ui.backend import VERTEX_BYTES, Box, MapMark, MapView, UiImage, UiInput, Widget
from glowtown.ui.dear_imgui.layout import anchored, pivot
from glowtown.ui.dear_imgui.library import imgui
from glowtown.ui.dear_imgui.output import Piece, Textures
from glowtown.ui.dear_imgui.retained import Retained
from glowtown.ui.dear_imgui.theme import Theme, packed
from glowtown.ui.markers import MARKER_SIZE, Pair, place_marker, unit

_RETAINED = frozenset({"hud_text", "hud_bar", "hud_image", "hud_rectangle", "hud_circle", "hud_line"})
HUD_KINDS = _RETAINED | {"hud_marker", "hud_map", "touch_button"}

_AROUND = [(math.cos(turn * math.tau / 8), math.sin(turn * math.tau / 8)) for turn in range(8)]

_MARKER_TEXT = 17
_MOST_TAKEN = 64
"""Arrows keep clear of each other too, until there are so many that trying would be slow."""
_LARGEST_ICON = 100
"""A picture with a longer side is a backdrop, which markers needn't keep clear of."""
_AGENT = (1, 0.3, 0.27, 1)
_AGENT_RADIUS = 2.2
_SIDES = 48
_RIM = np.array([(math.cos(turn), math.sin(turn)) for turn in np.arange(_SIDES) * math.tau / _SIDES], np.float32)
_DISC = np.stack([0 * _RIM, _RIM, np.roll(_RIM, -1, axis=0)], axis=1).reshape(-1, 2)
_ROUND_A_DOT = 2 * _RIM[:: _SIDES // 3]
"""One triangle holds a whole dot."""


class Hud:
    """Each method is named after the kind that it shows. Some return a box, which markers keep clear of."""

    def __init__(self, theme: Theme, textures: Textures) -> None:
        self._theme = theme
        self._textures = textures
        self._dot = _dot()
        self._dot_at_origin = _vertices(_ROUND_A_DOT * _AGENT_RADIUS, _ROUND_A_DOT / 2 + 0.5, _AGENT)
        self.touch_buttons: list[tuple[str, Box]] = []
        self.retained = Retained()
        self._screen = (0.0, 0.0)
        self._taken: list[Box] = []
        self._taken_before: list[Box] = []
        """Markers go by the last frame's, since a script may call them first."""

    def begin_frame(self, given: UiInput, font_revision: int) -> None:
        self.touch_buttons = []
        self._screen = given.size
        self._taken_before = self._taken
        self._taken = []
        room = anchored("top_left", 0, 0), anchored("bottom_right", 0, 0)
        surroundings = given.size, given.scale, room, font_revision, self._textures.atlas_revision
        self.retained.begin_frame(imgui.get_background_draw_list(), surroundings)

    def show(self, widget: Widget) -> None:
        if widget.kind in _RETAINED:
            box = self.retained.show(widget, getattr(self, widget.kind))
        else:
            box = getattr(self, widget.kind)(widget)
        if box:
            self._taken.append(box)

    def hud_text(self, widget: Widget, canvas: Any) -> Box | None:
        size, limit, backing = (widget.options[name] for name in ("size", "width", "backing"))
        imgui.push_font(self._theme.bold, size)
        text = widget.label if limit is None else "\n".join(_wrapped(line, limit) for line in widget.label.split("\n"))
        width, height = imgui.calc_text_size(text)
        left, top = _corner(widget, width, height)
        across = pivot(widget.options["anchor"])[0]
        box = left - size * 0.6, top - size * 0.3, left + width + size * 0.6, top + height + size * 0.3
        if backing and text:
            canvas.add_rect_filled(box[:2], box[2:], packed(backing), size / 3)
        for number, line in enumerate(text.split("\n")):
            indent = (width - imgui.calc_text_size(line).x) * across
            _outlined_text(canvas, left + indent, top + number * imgui.get_font_size(), line, widget.options["colour"])
        imgui.pop_font()
        return box if text else None

    def hud_bar(self, widget: Widget, canvas: Any) -> Box:
        width, height, colour = (widget.options[name] for name in ("width", "height", "colour"))
        left, top = _corner(widget, width, height)
        rim = min(width / 2, height / 6, 3)
        canvas.add_rect_filled((left, top), (left + width, top + height), packed(INK, 0.75 * colour[3]), height / 2)
        inside = left + rim, top + rim, width - 2 * rim, height - 2 * rim
        gauge(canvas, inside, widget.value, colour, (1, 1, 1, 0.1 * colour[3]))
        imgui.push_font(self._theme.bold, min(max(height * 0.7, 12), 60))
        across, down = imgui.calc_text_size(widget.label)
        _outlined_text(canvas, left + (width - across) / 2, top + (height - down) / 2, widget.label, WHITE)
        imgui.pop_font()
        return left, top, left + width, top + height

    def hud_image(self, widget: Widget, canvas: Any) -> Box | None:
        image, width, height, colour = (widget.options[name] for name in ("image", "width", "height", "colour"))
        left, top = _corner(widget, width, height)
        if image:
            far = left + width, top + height
            canvas.add_image(self._textures.reference(image), (left, top), far, (0, 0), (1, 1), packed(colour))
        return (left, top, left + width, top + height) if max(width, height) <= _LARGEST_ICON else None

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

    def hud_marker(self, widget: Widget) -> None:
        at, colour = widget.options["at"], widget.options["colour"]
        if at is None:
            return
        imgui.push_font(self._theme.bold, _MARKER_TEXT)
        label = imgui.calc_text_size(widget.label)
        marker = place_marker(at, (label.x, label.y), self._screen, self._taken_before)
        if not marker.is_over_place and len(self._taken_before) < _MOST_TAKEN:
            self._taken_before.append(marker.box)
        canvas = self.retained.canvas()
        _arrowhead(canvas, marker.middle, marker.way, MARKER_SIZE, colour)
        _outlined_text(canvas, *marker.label, widget.label, colour)
        imgui.pop_font()

    def hud_map(self, widget: Widget) -> Box | None:
        view: MapView | None = widget.options["view"]
        if view is None:
            return None
        middle, radius = _disc(widget)
        self.retained.canvas().add_circle(middle, radius + 2, packed(INK, 0.35), _SIDES, 6)
        places = _DISC @ view.to_image[:2] + view.to_image[2]
        self._triangles(view.image, _vertices(_DISC * radius + middle, places, (1, 1, 1, 0.94)))
        if view.agents.size:
            dots = self._dot_at_origin[None].repeat(view.agents.shape[1], axis=0)
            for axis in range(2):
                dots[:, :, axis].T[:] += view.agents[axis] * radius + middle[axis]
            self._triangles(self._dot, dots)
        canvas = self.retained.canvas()
        canvas.add_circle(middle, radius, packed(INK), _SIDES, 5)
        canvas.add_circle(middle, radius, packed(WHITE, 0.55), _SIDES, 1.5)
        for mark in view.marks:
            _mark(canvas, mark, middle, radius)
        return _box_round(middle, radius)

    def touch_button(self, widget: Widget) -> Box | None:
        box = self.retained.show(widget, self._draw_touch_button) if widget.options["shown"] else None
        if box:
            self.touch_buttons.append((widget.options["action"], box))
        return box

    def _draw_touch_button(self, widget: Widget, canvas: Any) -> Box:
        (x, y), radius = _disc(widget)
        accent = self._theme.palette.accent
        held = widget.options["held"]
        canvas.add_circle_filled((x, y), radius, packed(accent, 0.55) if held else packed(INK, 0.4))
        canvas.add_circle((x, y), radius, packed(accent) if held else packed(WHITE, 0.5), 0, 1.5)
        imgui.push_font(self._theme.bold, 16)
        fit = 1.65 * radius / max(imgui.calc_text_size(widget.label).x, 1)
        imgui.pop_font()
        imgui.push_font(self._theme.bold, max(int(16 * min(fit, 1)), 8))
        width, height = imgui.calc_text_size(widget.label)
        _outlined_text(canvas, x - width / 2, y - height / 2, widget.label, (*WHITE[:3], 0.9))
        imgui.pop_font()
        return _box_round((x, y), radius)

    def _triangles(self, image: UiImage, vertices: Floats) -> None:
        """They go round ImGui, as a call for each is too slow."""
        count = vertices.nbytes // VERTEX_BYTES
        screen = imgui.get_io().display_size
        runs = [(image, (0.0, 0.0, screen.x, screen.y), count)]
        self.retained.add(Piece(vertices.tobytes(), np.arange(count, dtype=np.uint32), runs))


def _outlined_text(canvas: Any, left: float, top: float, text: str, colour: Sequence[float]) -> None:
    if text:
        left = round(left)
        top = round(top)
        reach = max(round(imgui.get_font_size() / 22), 1)
        dark = colour[0] + 2 * colour[1] + colour[2] < 0.8
        # A rim of one pixel needs only the four diagonals, and each copy costs as much as the text.
        around, opacity = (_AROUND[1::2], 0.8) if reach == 1 else (_AROUND, 0.6)
        rim = packed(WHITE if dark else INK, opacity * colour[3] ** 2)
        for across, down in around:
            canvas.add_text((left + round(across * reach), top + round(down * reach)), rim, text)
        canvas.add_text((left, top), packed(colour), text)


def gauge(canvas: Any, box: Sequence[float], share: float, colour: Sequence[float], track: Sequence[float]) -> None:
    left, top, width, height = box
    corners = (left, top), (left + width, top + height)
    canvas.add_rect_filled(*corners, packed(track), height / 2)
    canvas.push_clip_rect((left, top - 1), (left + width * share, top + height + 1), True)
    canvas.add_rect_filled(*corners, packed(colour), height / 2)
    canvas.pop_clip_rect()


def _wrapped(line: str, width: float) -> str:
    """In the current font."""
    return "\n".join(wrap(line, width, lambda text: imgui.calc_text_size(text).x))


def _corner(widget: Widget, width: float, height: float) -> tuple[float, float]:
    return anchored(widget.options["anchor"], widget.options["x"], widget.options["y"], width, height)


def _vertices(corners: Floats, places: Floats, colour: Sequence[float]) -> Floats:
    vertices = np.empty((len(corners), VERTEX_BYTES // 4), np.float32)
    vertices[:, :2] = corners
    vertices[:, 2:4] = places
    vertices.view(np.uint32)[:, 4] = packed(colour)
    return vertices


def _disc(widget: Widget) -> tuple[Pair, float]:
    """Its middle and its radius."""
    size = widget.options["size"]
    left, top = _corner(widget, size, size)
    return (left + size / 2, top + size / 2), size / 2


def _box_round(middle: Pair, radius: float) -> Box:
    return middle[0] - radius, middle[1] - radius, middle[0] + radius, middle[1] + radius


def _mark(canvas: Any, mark: MapMark, middle: Pair, radius: float) -> None:
    distance = math.hypot(*mark.at)
    at = middle[0] + mark.at[0] * radius / max(distance, 1), middle[1] + mark.at[1] * radius / max(distance, 1)
    if distance > 1:
        _arrowhead(canvas, at, unit(mark.at), mark.size * (1 if mark.facing else 1.4), mark.colour)
    elif mark.facing:
        _arrowhead(canvas, at, unit(mark.facing), mark.size, mark.colour)
    else:
        canvas.add_circle_filled(at, mark.size / 2 + 1.5, packed(INK, mark.colour[3]))
        canvas.add_circle_filled(at, mark.size / 2, packed(mark.colour))


def _arrowhead(canvas: Any, middle: Pair, way: Pair, size: float, colour: Sequence[float]) -> None:
    x, y = middle
    dx, dy = way[0] * size, way[1] * size
    shape = (0.5, 0), (-0.45, 0.42), (-0.22, 0), (-0.45, -0.42)
    tip, left, notch, right = ((x + dx * ahead - dy * side, y + dy * ahead + dx * side) for ahead, side in shape)
    canvas.add_quad(tip, left, notch, right, packed(INK, 0.85 * colour[3]), 3)
    canvas.add_quad_filled(tip, left, notch, right, packed(colour))


def _dot(side: int = 8) -> UiImage:
    pixels = np.full((side, side, 4), 255, np.uint8)
    distance = np.hypot(*(np.indices((side, side)) - (side - 1) / 2))
    pixels[..., 3] = 255 * np.clip((side - 1) / 2 - distance, 0, 1)
    return UiImage(side, side, pixels.tobytes(), mipmaps=False)
