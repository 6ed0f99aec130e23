"""The part of `Ui` that tools need: docked panels, dialogs, long lists, and drag and drop."""

from collections.abc import Sequence
from typing import Literal, TypeAlias, get_args

from glowtown.api.ui_checks import flag, offset, words
from glowtown.core import checks
from glowtown.core.api import Colour
from glowtown.core.colour import parse_colour
from glowtown.runtime.ui_frames import Frames

Side: TypeAlias = Literal["left", "right", "bottom"]
Action: TypeAlias = Literal[
    "finished", "submitted", "arrow_up", "arrow_down", "double_clicked", "ctrl_clicked", "shift_clicked"
]
_SIDES, _ACTIONS = get_args(Side), get_args(Action)
_MOST_ROWS, _UNSEEN_ROWS = 500_000, 20


class ToolCalls:
    _frames: Frames

    def dock(self, title: str, side: Side = "left", *, focus: bool = False) -> bool:
        """Begin a panel that starts as a tab at one side, and that the user can drag elsewhere. Always end it.

        False means that another tab hides it. `focus` brings it to the front.
        """
        place = {"side": checks.choice(side, "side", _SIDES), "focus": flag(focus, "focus")}
        return bool(self._frames.open("dock", words(title, "title"), True, **place))

    def end_dock(self) -> None:
        """End the docked panel."""
        self._frames.close("dock")

    def toolbar(self, edge: Literal["top", "bottom"] = "top") -> None:
        """Begin a strip along an edge of the screen, in which widgets stand side by side. Always end it."""
        self._frames.open("toolbar", checks.choice(edge, "edge", ("top", "bottom")))

    def end_toolbar(self) -> None:
        """End the toolbar."""
        self._frames.close("toolbar")

    def dialog(self, title: str, *, width: float = 420) -> bool:
        """Begin a window that blocks all others for as long as it is called. Always end it. False means Escape."""
        width = checks.number(width, "width", 0)
        return bool(self._frames.open("dialog", words(title, "title"), True, width=width))

    def end_dialog(self) -> None:
        """End the dialog."""
        self._frames.close("dialog")

    def free_area(self) -> tuple[float, float, float, float]:
        """The left, top, right and bottom of what the docked panels and the bars leave of the screen."""
        left, top, right, bottom = self._frames.ask("free_area", value=(0.0, 0.0, *self._frames.given.size))
        return left, top, right, bottom

    def save_layout(self) -> str:
        """Where the docked panels are, as text for `load_layout`."""
        return str(self._frames.ask("save_layout", value=""))

    def load_layout(self, layout: str) -> None:
        """Put the docked panels back, from the next frame. Any other text, such as "", puts them where they started."""
        self._frames.ask("load_layout", layout=checks.text(layout, "layout"))

    def rows(self, count: int, *, height: float = 0, tile: float = 0, show: int | None = None) -> tuple[int, int]:
        """Begin a list that scrolls. Add a `row` only for each number from the first to the last that this returns.

        They count from 1. A `height` of 0 fills the panel, and one below 0 leaves that much room. With `tile`, it
        is a grid of tiles of that width. `show` scrolls to a number. Always end it.
        """
        count = checks.whole(count, "count", 0, _MOST_ROWS)
        shape = {"height": offset(height, "height"), "tile": checks.number(tile, "tile", 0, 1000)}
        show = None if show is None else min(max(checks.whole(show, "show"), 1), count)
        first, last = self._frames.open("rows", "", (1, min(count, _UNSEEN_ROWS)), count=count, show=show, **shape)
        return first, last

    def end_rows(self) -> None:
        """End the list."""
        self._frames.close("rows")

    def row(
        self,
        label: str,
        *,
        selected: bool = False,
        detail: str = "",
        colour: Colour | None = None,
        depth: int | None = None,
        open: bool | None = None,
    ) -> tuple[bool, bool]:
        """A line to pick, with a spot of `colour`. Returns whether it was just clicked, and whether it is open.

        In a tree, give every row a `depth` from 0, and give `open` to those that have an arrow.
        """
        clicked, is_open = self._frames.add(
            "row",
            words(label),
            (False, flag(open, "open")),
            selected=flag(selected, "selected"),
            detail=words(detail, "detail"),
            colour=None if colour is None else parse_colour(colour),
            depth=None if depth is None else checks.whole(depth, "depth", 0, 1000),
            branch=open is not None,
        )
        return clicked, is_open

    def tile(self, label: str, image: str | None = None, *, selected: bool = False, detail: str = "") -> bool:
        """A picture to pick, above its name. Without an `image` it shows `detail`. Returns whether it was clicked."""
        picture = None if image is None else self._frames.image("tile", words(checks.text(image, "image")))
        look = {"selected": flag(selected, "selected"), "detail": words(detail, "detail")}
        return bool(self._frames.add("tile", words(label), False, image=picture, **look))

    def vector_field(self, label: str, numbers: Sequence[float], *, speed: float = 0.05) -> list[float]:
        """One to four numbers to type, or to drag by `speed` for each unit that the pointer moves."""
        if isinstance(numbers, str | bytes) or not isinstance(numbers, Sequence) or not 1 <= len(numbers) <= 4:
            raise TypeError(f"numbers must be a list of one to four numbers, not {numbers!r}.")
        shown = tuple(checks.number(each, "each number") for each in numbers)
        return list(self._frames.add("vector_field", words(label), shown, speed=checks.number(speed, "speed", 1e-9)))

    def tooltip(self, text: str) -> None:
        """Help for the last widget, shown while the pointer rests on it."""
        self._frames.about_last("tooltip", words(text, "text"))

    def was(self, action: Action) -> bool:
        """Whether that just happened to the last widget. An edit is "finished" when the widget is let go of."""
        return bool(self._frames.about_last("was", checks.choice(action, "action", _ACTIONS), False))

    def is_editing(self) -> bool:
        """Whether any widget is being held or typed in. It stays true until that widget has given its last value."""
        return bool(self._frames.ask("is_editing", value=False))

    def is_pointed_at(self) -> bool:
        """While this is false, the open panel can save time by leaving out its tooltips, drags, drops and menus."""
        return bool(self._frames.about_last("is_pointed_at", value=False))

    def context_menu(self) -> bool:
        """The last widget's menu, which a right click opens. If this returns true, add items, and end it."""
        self._frames.need_widget("context_menu")
        return bool(self._frames.open("context_menu", "", False))

    def end_context_menu(self) -> None:
        """End an open context menu."""
        self._frames.close("context_menu")

    def drag(self, kind: str, value: str, label: str = "") -> None:
        """Let the last row, tile or button be dragged, carrying `value` to a `dropped` of the same `kind`."""
        carried = checks.text(kind, "kind"), checks.text(value, "value")
        self._frames.about_last("drag", words(label or value), carried=carried)

    def dropped(self, kind: str) -> str | None:
        """The value that was just dropped on the last widget, if any was."""
        value: str | None = self._frames.about_last("dropped", wanted=checks.text(kind, "kind"))
        return value

    def dropped_on_view(self, kind: str) -> str | None:
        """The value that was just dropped outside every panel, if any was."""
        value: str | None = self._frames.ask("dropped_on_view", wanted=checks.text(kind, "kind"))
        return value
