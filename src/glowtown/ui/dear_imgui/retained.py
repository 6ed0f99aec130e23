"""Keeps the triangles of whatever stays the same on the HUD, so that ImGui draws only what has changed.

A frame is a row of pieces: some that were kept, and between them stretches of what ImGui has just drawn.
"""

import itertools
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from glowtown.ui.backend import VERTEX_BYTES, Box, UiBatch, Widget
from glowtown.ui.dear_imgui.output import Piece

_STATE_OF_RUN = operator.itemgetter(0, 1)
_COUNT_OF_RUN = operator.itemgetter(2)


@dataclass(slots=True)
class _Drawn:
    widget: Widget
    box: Box | None
    piece: Piece | None = None
    """It is kept once the widget has been the same for two frames."""


class _Stretch(NamedTuple):
    """ImGui's triangles, from the end of the last stretch up to here."""

    vertex_end: int
    index_end: int
    owner: _Drawn | None


class Retained:
    def __init__(self) -> None:
        self._before: dict[str, _Drawn] = {}
        self._now: dict[str, _Drawn] = {}
        self._row: list[Piece | _Stretch] = []
        self._surroundings: object = None
        self._canvas: Any = None
        self._has_fresh = False
        """Whether ImGui may have drawn since the last stretch."""

    def begin_frame(self, canvas: Any, surroundings: object) -> None:
        """`surroundings` is all else that a widget's triangles depend on."""
        self._before = self._now if surroundings == self._surroundings else {}
        self._surroundings = surroundings
        self._canvas = canvas
        self._now = {}
        self._row = []
        self._has_fresh = False

    def show(self, widget: Widget, draw: Callable[[Widget, Any], Box | None]) -> Box | None:
        """`draw` is called unless the triangles have been kept. Either way, this returns what that does."""
        drawn = self._before.get(widget.id)
        if not drawn or drawn.widget != widget:
            drawn = self._now[widget.id] = _Drawn(widget, draw(widget, self.canvas()))
            return drawn.box
        self._now[widget.id] = drawn
        if drawn.piece:
            self.add(drawn.piece)
        else:
            self._end_stretch()
            draw(widget, self.canvas())
            self._end_stretch(drawn)
        return drawn.box

    def canvas(self) -> Any:
        """ImGui's, to draw on until the next `add`."""
        self.expect_drawing()
        return self._canvas

    def expect_drawing(self) -> None:
        self._has_fresh = True

    def add(self, piece: Piece) -> None:
        self._end_stretch()
        self._row.append(piece)

    def end_frame(self, fresh: Piece) -> tuple[bytes, bytes, list[UiBatch]]:
        """`fresh` is all that ImGui has drawn, which begins with the HUD."""
        cutter = _Cutter(fresh)
        pieces = []
        for part in [*self._row, _Stretch(len(fresh.vertices) // VERTEX_BYTES, len(fresh.indices), None)]:
            if isinstance(part, Piece):
                pieces.append(part)
            else:
                pieces.append(cutter.cut(part))
                if part.owner:
                    part.owner.piece = pieces[-1]
        return _joined(pieces)

    def _end_stretch(self, owner: _Drawn | None = None) -> None:
        if self._has_fresh:
            self._has_fresh = False
            self._row.append(_Stretch(self._canvas.vtx_buffer.size(), self._canvas.idx_buffer.size(), owner))


class _Cutter:
    """Takes stretches off the front of a piece."""

    def __init__(self, whole: Piece) -> None:
        self._whole = whole
        self._runs = whole.runs[::-1]
        self._vertex = self._index = 0

    def cut(self, stretch: _Stretch) -> Piece:
        runs = []
        wanted = stretch.index_end - self._index
        while wanted:
            image, clip, count = self._runs.pop()
            if count > wanted:
                self._runs.append((image, clip, count - wanted))
            runs.append((image, clip, min(count, wanted)))
            wanted -= runs[-1][2]
        vertices = self._whole.vertices[self._vertex * VERTEX_BYTES : stretch.vertex_end * VERTEX_BYTES]
        indices = self._whole.indices[self._index : stretch.index_end] - np.uint32(self._vertex)
        self._vertex = stretch.vertex_end
        self._index = stretch.index_end
        return Piece(vertices, indices, runs)


def _joined(pieces: list[Piece]) -> tuple[bytes, bytes, list[UiBatch]]:
    vertices, indices, runs = zip(*pieces, strict=True)
    first_bytes = np.array([0, *itertools.accumulate(map(len, vertices[:-1]))], np.uint32)
    joined = np.concatenate(indices)
    joined += (first_bytes // VERTEX_BYTES).repeat([*map(len, indices)])
    batches = []
    first = 0
    for (image, clip), alike in itertools.groupby(itertools.chain(*runs), _STATE_OF_RUN):
        count = sum(map(_COUNT_OF_RUN, alike))
        batches.append(UiBatch(image, clip, first, count))
        first += count
    return b"".join(vertices), joined.tobytes(), batches
