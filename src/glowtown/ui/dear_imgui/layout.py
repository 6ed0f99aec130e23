"""Shares a window's width between the widgets of each row, and places things by their anchors."""

from collections.abc import Collection
from dataclasses import dataclass, field

from glowtown.ui.dear_imgui.library import imgui
from glowtown.ui.dear_imgui.theme import Metrics


@dataclass
class _Row:
    indent: float
    widths: list[float] = field(default_factory=list)
    stretchy: int = 0
    has_field: bool = False


class Layout:
    """A widget can't know what will follow it on its row, so it goes by the frame before."""

    def __init__(self, metrics: Metrics, centred: bool, before: "Layout | None") -> None:
        self.metrics = metrics
        self.centred = centred
        self.has_controls = False
        self.label_is_hovered = False
        """That of the last control, which ImGui doesn't count as a part of it."""
        self._before: dict[str, _Row] = before._rows if before else {}
        self._rows: dict[str, _Row] = {}
        self._first = ""
        """The id of the widget that began the current row."""
        self._joined = False
        self._room = 0.0

    @property
    def wanted_width(self) -> float:
        return max((row.indent + self._width_of(row) for row in self._before.values()), default=0.0)

    @property
    def row_ids(self) -> Collection[str]:
        """The id of the first widget of each row."""
        return self._rows.keys()

    def same_line(self) -> None:
        self._joined = bool(self._first)

    def break_row(self) -> None:
        self._first = ""
        self._joined = False

    def place(self, widget_id: str, natural: float, stretch: bool = True) -> float:
        """Moves the cursor to a widget's place, and returns its width. One that doesn't stretch may be centred."""
        joined = self._joined
        self._joined = False
        if joined:
            imgui.same_line()
        else:
            self._first = widget_id
            self._room = imgui.get_content_region_avail().x
            indent = imgui.get_cursor_pos_x() - imgui.get_cursor_start_pos().x - imgui.get_scroll_x()
            self._rows[widget_id] = _Row(indent)
        row = self._rows[self._first]
        row.widths.append(natural)
        row.stretchy += stretch
        known = self._before.get(self._first, row)
        whole = known if len(known.widths) > len(row.widths) else row
        spare = self._room - self._width_of(whole)
        if spare < 0:
            return max(natural + spare * natural / max(sum(whole.widths), 1), 4)
        even = (spare + sum(whole.widths)) / len(whole.widths)
        if stretch and whole.stretchy == len(whole.widths) and even >= max(whole.widths):
            return max(even, 4)
        if self.centred and not joined and not whole.stretchy:
            imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + spare // 2)
        return max(natural + (spare / max(whole.stretchy, 1) if stretch else 0), 4)

    @property
    def follows_field(self) -> bool:
        """Whether the next widget will stand after one that can make better use of the width."""
        return self._joined and self._first in self._rows and self._rows[self._first].has_field

    def note_field(self) -> None:
        if self._first in self._rows:
            self._rows[self._first].has_field = True

    @property
    def shares_row(self) -> bool:
        """Whether the widget that was just placed has neighbours."""
        return any(len(rows[self._first].widths) > 1 for rows in (self._rows, self._before) if self._first in rows)

    def _width_of(self, row: _Row) -> float:
        return sum(row.widths) + self.metrics.item_spacing[0] * (len(row.widths) - 1)


class Strip(Layout):
    """A toolbar's: one row, in which nothing stretches."""

    def __init__(self, metrics: Metrics) -> None:
        super().__init__(metrics, False, None)

    def break_row(self) -> None:
        pass

    def place(self, widget_id: str, natural: float, stretch: bool = True) -> float:
        if self._first:
            imgui.same_line()
        self._first = widget_id
        return max(natural, 4)

    @property
    def shares_row(self) -> bool:
        return True


def pivot(anchor: str) -> tuple[float, float]:
    across = 0.0 if anchor.endswith("left") else 1.0 if anchor.endswith("right") else 0.5
    return across, 0.0 if anchor.startswith("top") else 1.0 if anchor.startswith("bottom") else 0.5


def anchored(anchor: str, x: float, y: float, width: float = 0, height: float = 0) -> tuple[float, float]:
    """The top left corner of a box, on what the menu bar leaves of the screen."""
    screen = imgui.get_main_viewport()
    across, down = pivot(anchor)
    return (
        screen.work_pos.x + across * (screen.work_size.x - width) + (-x if across == 1 else x),
        screen.work_pos.y + down * (screen.work_size.y - height) + (-y if down == 1 else y),
    )


def caption(label: str, widget_id: str) -> str:
    """To ImGui, "##" hides the rest of a label, and "###" begins its id. Zero-width spaces break up the user's own."""
    return f"{plain(label)}###{plain(widget_id)}"


def plain(label: str) -> str:
    return label.replace("#", "#\u200b")
