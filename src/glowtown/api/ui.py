"""The `ui` that scripts see. It checks every argument, so that a back end is given nothing that could harm it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypeAlias, get_args

from glowtown.api.hud_options import (
    bar_options,
    circle_options,
    image_options,
    line_options,
    rectangle_options,
    text_options,
    touch_options,
)
from glowtown.api.input import checked_button
from glowtown.api.ui_checks import (
    LONGEST_TEXT,
    flag,
    font_name,
    length,
    map_mark,
    offset,
    picture,
    placing,
    share,
    words,
    world_place,
)
from glowtown.core import checks
from glowtown.core.api import Anchor, Colour, Point
from glowtown.core.colour import parse_colour
from glowtown.runtime.input import known_action
from glowtown.runtime.ui_frames import UiFrames
from glowtown.scripting.bindings.members import member_names

Side: TypeAlias = Literal["left", "right", "bottom"]
Action: TypeAlias = Literal[
    "finished", "submitted", "arrow_up", "arrow_down", "double_clicked", "ctrl_clicked", "shift_clicked"
]
_SIDES, _ACTIONS = get_args(Side), get_args(Action)
_MOST_ROWS = 500_000
_UNSEEN_ROWS = 20
_MOST_MARKS = 500
_LARGEST = 1e15  # whole numbers are still exact here


class Ui:
    """Menus, tool panels and the HUD, for use in `on_ui`. One call makes, draws and handles a widget.

    A widget that edits a value returns the new one. Widgets outside any panel or rollout go in a centred menu.
    """

    def __init__(self, frames: UiFrames) -> None:
        self._frames = frames
        if frames.wrap_call:
            for name in ui_calls():
                setattr(self, name, frames.wrap_call(name, getattr(self, name)))

    def panel(
        self, anchor: Anchor = "centre", *, x: float | None = None, y: float | None = None, width: float | None = None
    ) -> None:
        """Begin a panel that fits its contents. One in the centre is a menu, which keys and gamepads can work."""
        place = placing(anchor, x, y)
        self._frames.open("panel", anchor, **place, width=None if width is None else length(width, "width"))

    def end_panel(self) -> None:
        """End the panel that `ui.panel` began."""
        self._frames.close("panel")

    def rollout(self, title: str, x: float, y: float, width: float, height: float) -> bool:
        """Begin a tool window that the user can move, resize and fold. Always end it. False means it is folded."""
        place = {"x": offset(x, "x"), "y": offset(y, "y")}
        size = {"width": length(width, "width"), "height": length(height, "height")}
        return bool(self._frames.open("rollout", words(title, "title"), True, **place, **size))

    def end_rollout(self) -> None:
        """End the tool window that `ui.rollout` began, even if it is folded."""
        self._frames.close("rollout")

    def collapse(self, label: str, open: bool = False) -> bool:
        """Add a header that folds a section, and return whether it is open. `open` is how it starts. It has no end."""
        return bool(self._frames.add("collapse", words(label), flag(open, "open")))

    def tree(self, label: str, open: bool = False) -> bool:
        """Add a branch of a tree. If it is open, this returns true: add what is in it, and call `ui.end_tree`."""
        return bool(self._frames.open("tree", words(label), flag(open, "open")))

    def end_tree(self) -> None:
        """End a branch for which `ui.tree` returned true."""
        self._frames.close("tree")

    def menu_bar(self) -> None:
        """Begin the bar of menus along the top of the screen. Always end it."""
        self._frames.open("menu_bar")

    def end_menu_bar(self) -> None:
        """End the bar that `ui.menu_bar` began."""
        self._frames.close("menu_bar")

    def menu(self, label: str) -> bool:
        """Add a menu to the bar or to another menu. If it is open, this returns true: add items, then `ui.end_menu`."""
        return bool(self._frames.open("menu", words(label), False))

    def end_menu(self) -> None:
        """End a menu for which `ui.menu` returned true."""
        self._frames.close("menu")

    def menu_item(self, label: str, *, shortcut: str = "", checked: bool = False, enabled: bool = True) -> bool:
        """Add an item to the open menu, and return whether it was just chosen. `shortcut` is shown, but not bound."""
        state = {"checked": flag(checked, "checked"), "enabled": flag(enabled, "enabled")}
        return bool(self._frames.add("menu_item", words(label), False, shortcut=words(shortcut, "shortcut"), **state))

    def heading(self, text: str | float, *, colour: Colour | None = None, font: str = "") -> None:
        """Add a title to the open panel or menu. `font` is a font file of the game's, in place of the usual one."""
        self._text("heading", text, colour, font)

    def label(self, text: str | float, *, colour: Colour | None = None, font: str = "") -> None:
        """Add text to the open panel or menu, wrapped to fit. `font` is a font file of the game's."""
        self._text("label", text, colour, font)

    def image(self, path: str, *, width: float | None = None, height: float | None = None) -> None:
        """Add a picture from the game's files. A side that is left out keeps its proportions."""
        image = self._frames.image("image", words(checks.text(path, "path")))
        self._frames.add("image", **picture(image, width, height))

    def progress(self, fraction: float, text: str = "") -> None:
        """Add a progress bar, filled by a `fraction` from 0 to 1, and labelled with `text`."""
        self._frames.add("progress", words(text, "text"), share(fraction))

    def button(self, label: str, *, enabled: bool = True, selected: bool = False, font: str = "") -> bool:
        """Add a button, and return whether it was just pressed. `selected` lights it, as for the current tool."""
        state = {"enabled": flag(enabled, "enabled"), "selected": flag(selected, "selected")}
        return bool(self._frames.add("button", words(label), False, **state, font=font_name(font)))

    def checkbox(self, label: str, value: bool | None) -> bool:
        """Add a box to tick, and return whether it is now ticked."""
        return bool(self._frames.add("checkbox", words(label), flag(value, "value")))

    def slider(self, label: str, value: float, least: float, most: float, *, step: float | None = None) -> float:
        """Add a slider from `least` to `most`, and return its value: whole, if `step` and `least` are whole."""
        return self._number("slider", label, value, least, most, step)

    def number_field(
        self,
        label: str,
        value: float,
        *,
        least: float | None = None,
        most: float | None = None,
        step: float | None = None,
    ) -> float:
        """Add a number to type, and return it. With `step` it has down and up buttons, and keeps to multiples."""
        least, most = -_LARGEST if least is None else least, _LARGEST if most is None else most
        return self._number("number_field", label, value, least, most, step)

    def text_field(self, label: str, value: str, *, hint: str = "", focus: bool = False) -> str:
        """Add a line to type, and return it. `hint` shows while it is empty. Give `focus` once to start typing."""
        shown = words(checks.text(value, "value"))
        options = {"hint": words(hint, "hint"), "focus": flag(focus, "focus")}
        typed = str(self._frames.add("text_field", words(label), shown, **options))
        return value if typed == shown else typed + value[LONGEST_TEXT:]

    def colour_picker(self, label: str, colour: Colour, *, opacity: bool = False) -> str | tuple[float, ...]:
        """Add a colour to pick, and return it as it was given: text or numbers. `opacity` lets that be changed too."""
        given = colour if isinstance(colour, str) or not isinstance(colour, Iterable) else tuple(colour)
        shown = parse_colour(given)
        picked = tuple(self._frames.add("colour_picker", words(label), shown, opacity=flag(opacity, "opacity")))
        if picked == shown:
            return given
        if isinstance(given, str):
            return "#" + bytes(round(part * 255) for part in picked).hex()[: 6 if picked[3] == 1 else 8]
        return picked[: 4 if opacity else len(given)]

    def dropdown(self, label: str, value: str | None, choices: Sequence[str]) -> str | None:
        """Add a list of `choices` that drops down, and return the chosen one. `value` is the choice so far, if any."""
        return self._choose("dropdown", label, value, choices)

    def list_box(self, label: str, value: str | None, choices: Sequence[str], *, rows: int = 5) -> str | None:
        """Add a list of `choices` that shows `rows` (1 to 100) at a time, and return the chosen one."""
        return self._choose("list_box", label, value, choices, rows=checks.whole(rows, "rows", 1, 100))

    def same_line(self) -> None:
        """Put the next widget beside the last one. They share the width."""
        self._frames.add("same_line")

    def separator(self) -> None:
        """Add a dividing line across the open panel or menu."""
        self._frames.add("separator")

    def spacing(self, height: float = 8) -> None:
        """Add an empty gap between widgets, `height` UI units tall."""
        self._frames.add("spacing", height=length(height, "height"))

    # Tools: docked panels, dialogs, long lists, and drag and drop

    def dock(self, title: str, side: Side = "left", *, focus: bool = False) -> bool:
        """Begin a panel that starts as a tab at one side, and that the user can drag elsewhere. Always end it.

        False means that another tab hides it. `focus` brings it to the front.
        """
        place = {"side": checks.choice(side, "side", _SIDES), "focus": flag(focus, "focus")}
        return bool(self._frames.open("dock", words(title, "title"), True, **place))

    def end_dock(self) -> None:
        """End the panel that `ui.dock` began, even if it is hidden."""
        self._frames.close("dock")

    def toolbar(self, edge: Literal["top", "bottom"] = "top") -> None:
        """Begin a strip along an edge of the screen, in which widgets stand side by side. Always end it."""
        self._frames.open("toolbar", checks.choice(edge, "edge", ("top", "bottom")))

    def end_toolbar(self) -> None:
        """End the strip that `ui.toolbar` began."""
        self._frames.close("toolbar")

    def dialog(self, title: str, *, width: float = 420) -> bool:
        """Begin a window that blocks all others while it is called. Always end it. Returns false on Escape."""
        width = checks.number(width, "width", 0)
        return bool(self._frames.open("dialog", words(title, "title"), True, width=width))

    def end_dialog(self) -> None:
        """End the window that `ui.dialog` began, whatever that returned."""
        self._frames.close("dialog")

    def free_area(self) -> tuple[float, float, float, float]:
        """The left, top, right and bottom, in UI units, of what the docked panels and bars leave of the screen."""
        left, top, right, bottom = self._frames.ask("free_area", value=(0.0, 0.0, *self._frames.given.size))
        return left, top, right, bottom

    def save_layout(self) -> str:
        """The arrangement of the docked panels, as text for `ui.load_layout`."""
        return str(self._frames.ask("save_layout", value=""))

    def load_layout(self, layout: str) -> None:
        """Arrange the docked panels as `ui.save_layout` gave, from the next frame. Other text, such as "", resets."""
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
        """End the list that `ui.rows` began."""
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
        """Add a line to pick, with a spot of `colour`. Returns whether it was just clicked, and whether it is open.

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
        """Add a picture to pick, above its name, or `detail` if it has no `image`. Returns whether it was clicked."""
        picture = None if image is None else self._frames.image("tile", words(checks.text(image, "image")))
        look = {"selected": flag(selected, "selected"), "detail": words(detail, "detail")}
        return bool(self._frames.add("tile", words(label), False, image=picture, **look))

    def vector_field(self, label: str, numbers: Sequence[float], *, speed: float = 0.05) -> list[float]:
        """Add one to four numbers to type, or to drag by `speed` for each UI unit moved, and return them."""
        if isinstance(numbers, str | bytes) or not isinstance(numbers, Sequence) or not 1 <= len(numbers) <= 4:
            raise TypeError(f"numbers must be a list of one to four numbers, not {numbers!r}.")
        shown = tuple(checks.number(each, "each number") for each in numbers)
        return list(self._frames.add("vector_field", words(label), shown, speed=checks.number(speed, "speed", 1e-9)))

    def tooltip(self, text: str) -> None:
        """Give the last widget some help text, which shows while the pointer rests on it."""
        self._frames.about_last("tooltip", words(text, "text"))

    def was(self, action: Action) -> bool:
        """Whether `action` just happened to the last widget. An edit is "finished" when the widget is let go of."""
        return bool(self._frames.about_last("was", checks.choice(action, "action", _ACTIONS), False))

    def key_label(self, button: str) -> str:
        """What is printed on a key, for a hint: "KeyW" gives "Z" on a French keyboard. Any other button is named."""
        return self._frames.keyboard.label(checked_button(button))

    def is_editing(self) -> bool:
        """Whether any widget is being held or typed in. It stays true until that widget has given its last value."""
        return bool(self._frames.ask("is_editing", value=False))

    def is_pointed_at(self) -> bool:
        """Whether the open panel is hovered or a widget is in use. If not, skip tooltips, drags, drops and menus."""
        return bool(self._frames.about_last("is_pointed_at", value=False))

    def context_menu(self) -> bool:
        """Give the last widget a right-click menu. If this returns true, add items, then `ui.end_context_menu`."""
        self._frames.need_widget("context_menu")
        return bool(self._frames.open("context_menu", "", False))

    def end_context_menu(self) -> None:
        """End a menu for which `ui.context_menu` returned true."""
        self._frames.close("context_menu")

    def drag(self, kind: str, value: str, label: str = "") -> None:
        """Let the last row, tile or button be dragged, carrying `value` to a `ui.dropped` of the same `kind`."""
        carried = checks.text(kind, "kind"), checks.text(value, "value")
        self._frames.about_last("drag", words(label or value), carried=carried)

    def dropped(self, kind: str) -> str | None:
        """The value that a `ui.drag` of this `kind` just dropped on the last widget, or nothing."""
        value: str | None = self._frames.about_last("dropped", wanted=checks.text(kind, "kind"))
        return value

    def dropped_on_view(self, kind: str) -> str | None:
        """The value that a `ui.drag` of this `kind` just dropped outside every panel, or nothing."""
        value: str | None = self._frames.ask("dropped_on_view", wanted=checks.text(kind, "kind"))
        return value

    # The HUD, which draws straight onto the picture, and never takes input

    @property
    def width(self) -> float:
        """The screen's width in UI units, which all of `ui` measures in. The shorter side is 400 to 1,080 of them."""
        return self._frames.given.size[0]

    @property
    def height(self) -> float:
        """The screen's height in UI units, which all of `ui` measures in. The shorter side is 400 to 1,080 of them."""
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
        font: str = "",
    ) -> None:
        """Draw outlined text. `x` and `y` run inward from the anchor's edges, or right and down from the middle.

        Lines wrap between words to fit `width`. `backing` is the colour of a strip behind it. `font` is a font
        file of the game's, in place of the usual one.
        """
        look = text_options(anchor, x, y, size, colour, width, backing, font)
        self._frames.paint("hud_text", words(text, "text"), options=look)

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
        font: str = "",
    ) -> None:
        """Draw a gauge on the HUD, such as a health bar, filled by a `fraction` from 0 to 1."""
        look = bar_options(anchor, x, y, width, height, colour, font)
        self._frames.paint("hud_bar", words(text, "text"), share(fraction), options=look)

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
        """Draw a picture from the game's files on the HUD, tinted by `colour`. One side alone keeps its shape."""
        image = self._frames.image("hud_image", words(checks.text(path, "path")))
        self._frames.paint("hud_image", options=image_options(image, anchor, x, y, width, height, colour))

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
        """Draw a filled rectangle on the HUD, or with `outline` a frame of that thickness, in UI units."""
        look = rectangle_options(width, height, anchor, x, y, colour, rounding, outline)
        self._frames.paint("hud_rectangle", options=look)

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
        """Draw a disc on the HUD, or with `outline` a ring of that thickness, in UI units."""
        self._frames.paint("hud_circle", options=circle_options(radius, anchor, x, y, colour, outline))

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
        """Draw a line on the HUD between two points, both measured from the anchor in UI units."""
        self._frames.paint("hud_line", options=line_options(x1, y1, x2, y2, anchor, colour, thickness))

    # The world. Each call is one widget even with nothing to show, since a recording finds its answers by counting

    def hud_marker(self, position: Point, *, text: str | float = "", colour: Colour = "gold", font: str = "") -> None:
        """Draw a pointer over a place in the world. While that is out of view, it is an arrow at the screen's edge."""
        place = world_place(position, "position")
        hud_context = self._frames.hud_context
        at = hud_context.on_screen(place) if hud_context else None
        look = {"at": at, "colour": parse_colour(colour), "font": font_name(font)}
        self._frames.paint("hud_marker", words(text, "text"), options=look)

    def hud_map(
        self,
        anchor: Anchor = "top_right",
        *,
        x: float | None = None,
        y: float | None = None,
        size: float = 180,
        reach: float = 80,
        marks: Sequence[Mapping[str, Point | Colour | float]] = (),
    ) -> None:
        """Draw a round map of the city, its agents and its players, for `reach` metres about the camera's subject.

        Each mark has a `position`, and may have a `colour` and a `size`. Those beyond its reach keep to its rim.
        """
        if isinstance(marks, str | bytes) or not isinstance(marks, Sequence):
            raise TypeError(f"marks must be a list, not {marks!r}.")
        if len(marks) > _MOST_MARKS:
            raise ValueError(f"A map can have at most {_MOST_MARKS} marks, not {len(marks):,}. Give the nearest.")
        reach = checks.number(reach, "reach", 5, 10_000)
        checked = [*map(map_mark, marks)]
        place = placing(anchor, x, y)
        size = length(size, "size")
        hud_context = self._frames.hud_context
        view = hud_context.map_view(self._frames.map_patches, reach, checked) if hud_context else None
        self._frames.paint("hud_map", options={**place, "size": size, "view": view})

    def touch_button(
        self,
        action: str,
        label: str,
        anchor: Anchor = "bottom_right",
        *,
        x: float | None = None,
        y: float | None = None,
        size: float = 72,
    ) -> None:
        """Draw a round button that holds an action while a finger is on it, only while the device is "touch"."""
        action = checks.text(action, "action")
        hud_context = self._frames.hud_context
        known = self._frames.actions()
        if known is not None:
            known_action(action, known)
        state = {
            "shown": bool(hud_context and hud_context.by_touch),
            "held": bool(hud_context and action in hud_context.touched),
        }
        self._frames.paint("touch_button", words(label), options=touch_options(action, anchor, x, y, size) | state)

    def _text(self, kind: str, text: str | float, colour: Colour | None, font: str) -> None:
        shade = None if colour is None else parse_colour(colour)
        self._frames.add(kind, words(text, "text"), colour=shade, font=font_name(font))

    def _number(self, kind: str, label: str, value: float, least: float, most: float, step: float | None) -> float:
        shown = checks.number(value, "value", -_LARGEST, _LARGEST)
        least = checks.number(least, "least", -_LARGEST, _LARGEST)
        most = checks.number(most, "most", least, _LARGEST)
        step = None if step is None else checks.number(step, "step", 1e-9, _LARGEST)
        new = float(self._frames.add(kind, words(label), shown, least=least, most=most, step=step))
        if new == shown:
            return value
        if step:
            origin = least if kind == "slider" else 0
            new = round(origin + round((new - origin) / step) * step, 10)
        new = min(max(new, least), most)
        return int(new) if step and step.is_integer() and new.is_integer() else new

    def _choose(self, kind: str, label: str, value: str | None, choices: Sequence[str], **options: int) -> str | None:
        if isinstance(choices, str | bytes) or not isinstance(choices, Sequence):
            raise TypeError(f"choices must be a list of text, not {choices!r}.")
        names = [words(each, "each choice") for each in choices]
        chosen = choices.index(value) if value in choices else None
        index: int | None = self._frames.add(kind, words(label), chosen, choices=names, **options)
        return value if index is None else choices[index]


def ui_calls() -> set[str]:
    """The names of its methods."""
    return {name for name in member_names(Ui) if callable(getattr(Ui, name))}
