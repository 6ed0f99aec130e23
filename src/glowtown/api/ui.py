"""The `ui` that scripts see. It checks every argument, so that a back end is given nothing that could harm it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager

from glowtown.api.ui_checks import LONGEST_TEXT, Anchor, flag, length, offset, picture, placing, share, words
from glowtown.api.ui_hud import HudCalls
from glowtown.api.ui_tools import ToolCalls
from glowtown.api.ui_world import WorldCalls
from glowtown.archive import Mount
from glowtown.core import checks
from glowtown.core.api import Colour
from glowtown.core.colour import parse_colour
from glowtown.runtime.hud_context import HudContext
from glowtown.runtime.ui_frames import Frames
from glowtown.ui.backend import Box, UiBackend, UiImage, UiInput, UiOutput

_LARGEST = 1e15  # whole numbers are still exact here


class Ui(HudCalls, WorldCalls, ToolCalls):
    """Menus, tool panels and the HUD, for use in `on_ui`. One call makes, draws and handles a widget.

    A widget that edits a value returns the new one. Widgets outside any panel or rollout go in a centred menu.
    """

    def __init__(self, backend: UiBackend | bool, files: Mount, warn: Callable[[str], None]) -> None:
        self._frames = Frames(backend, files, warn)

    def panel(
        self, anchor: Anchor = "centre", *, x: float | None = None, y: float | None = None, width: float | None = None
    ) -> None:
        """Begin a panel that fits its contents. One in the centre is a menu, which keys and gamepads can work."""
        place = placing(anchor, x, y)
        self._frames.open("panel", anchor, **place, width=None if width is None else length(width, "width"))

    def end_panel(self) -> None:
        """End the panel."""
        self._frames.close("panel")

    def rollout(self, title: str, x: float, y: float, width: float, height: float) -> bool:
        """Begin a tool window that the user can move, resize and fold. Always end it. False means it is folded."""
        place = {"x": offset(x, "x"), "y": offset(y, "y")}
        size = {"width": length(width, "width"), "height": length(height, "height")}
        return bool(self._frames.open("rollout", words(title, "title"), True, **place, **size))

    def end_rollout(self) -> None:
        """End the rollout."""
        self._frames.close("rollout")

    def collapse(self, label: str, open: bool = False) -> bool:
        """A section's header, and whether it is open. `open` is how it starts. It needs no end."""
        return bool(self._frames.add("collapse", words(label), flag(open, "open")))

    def tree(self, label: str, open: bool = False) -> bool:
        """A branch. If it is open, this returns true: add what is in it, and call `end_tree`."""
        return bool(self._frames.open("tree", words(label), flag(open, "open")))

    def end_tree(self) -> None:
        """End an open branch."""
        self._frames.close("tree")

    def menu_bar(self) -> None:
        """Begin the bar of menus along the top of the screen. Always end it."""
        self._frames.open("menu_bar")

    def end_menu_bar(self) -> None:
        """End the menu bar."""
        self._frames.close("menu_bar")

    def menu(self, label: str) -> bool:
        """A menu in the bar, or in another menu. If it is open, this returns true: add items, and call `end_menu`."""
        return bool(self._frames.open("menu", words(label), False))

    def end_menu(self) -> None:
        """End an open menu."""
        self._frames.close("menu")

    def menu_item(self, label: str, *, shortcut: str = "", checked: bool = False, enabled: bool = True) -> bool:
        """Whether it was just chosen. `shortcut` is only shown."""
        state = {"checked": flag(checked, "checked"), "enabled": flag(enabled, "enabled")}
        return bool(self._frames.add("menu_item", words(label), False, shortcut=words(shortcut, "shortcut"), **state))

    def heading(self, text: str | float, *, colour: Colour | None = None) -> None:
        """A title."""
        self._frames.add("heading", words(text, "text"), colour=None if colour is None else parse_colour(colour))

    def label(self, text: str | float, *, colour: Colour | None = None) -> None:
        """Text, wrapped to fit."""
        self._frames.add("label", words(text, "text"), colour=None if colour is None else parse_colour(colour))

    def image(self, path: str, *, width: float | None = None, height: float | None = None) -> None:
        """A picture from the game's files. A side that is left out keeps its proportions."""
        image = self._frames.image("image", words(checks.text(path, "path")))
        self._frames.add("image", **picture(image, width, height))

    def progress(self, fraction: float, text: str = "") -> None:
        """A bar, filled from 0 to 1."""
        self._frames.add("progress", words(text, "text"), share(fraction))

    def button(self, label: str, *, enabled: bool = True, selected: bool = False) -> bool:
        """Whether it was just pressed. `selected` lights it, as for the current tool or the usual answer."""
        state = {"enabled": flag(enabled, "enabled"), "selected": flag(selected, "selected")}
        return bool(self._frames.add("button", words(label), False, **state))

    def checkbox(self, label: str, value: bool | None) -> bool:
        """A box to tick."""
        return bool(self._frames.add("checkbox", words(label), flag(value, "value")))

    def slider(self, label: str, value: float, least: float, most: float, *, step: float | None = None) -> float:
        """A number in a range. With a whole `step` and `least`, it gives whole numbers."""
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
        """A number to type. With `step` it has buttons to go down and up, and keeps to multiples of that."""
        least, most = -_LARGEST if least is None else least, _LARGEST if most is None else most
        return self._number("number_field", label, value, least, most, step)

    def text_field(self, label: str, value: str, *, hint: str = "", focus: bool = False) -> str:
        """A line to type. `hint` shows while it is empty. Give `focus` for one frame to start typing in `value`."""
        shown = words(checks.text(value, "value"))
        options = {"hint": words(hint, "hint"), "focus": flag(focus, "focus")}
        typed = str(self._frames.add("text_field", words(label), shown, **options))
        return value if typed == shown else typed + value[LONGEST_TEXT:]

    def colour_picker(self, label: str, colour: Colour, *, opacity: bool = False) -> str | tuple[float, ...]:
        """Given text it returns text, and given numbers it returns numbers. `opacity` lets that be changed too."""
        given = colour if isinstance(colour, str) or not isinstance(colour, Iterable) else tuple(colour)
        shown = parse_colour(given)
        picked = tuple(self._frames.add("colour_picker", words(label), shown, opacity=flag(opacity, "opacity")))
        if picked == shown:
            return given
        if isinstance(given, str):
            return "#" + bytes(round(part * 255) for part in picked).hex()[: 6 if picked[3] == 1 else 8]
        return picked[: 4 if opacity else len(given)]

    def dropdown(self, label: str, value: str | None, choices: Sequence[str]) -> str | None:
        """One of `choices`, from a list that opens. `value` is the one that is chosen now, if any is."""
        return self._choose("dropdown", label, value, choices)

    def list_box(self, label: str, value: str | None, choices: Sequence[str], *, rows: int = 5) -> str | None:
        """One of `choices`, from a list that shows `rows` of them at a time."""
        return self._choose("list_box", label, value, choices, rows=checks.whole(rows, "rows", 1, 100))

    def same_line(self) -> None:
        """Put the next widget beside the last one. They share the width."""
        self._frames.add("same_line")

    def separator(self) -> None:
        """A line across."""
        self._frames.add("separator")

    def spacing(self, height: float = 8) -> None:
        """A gap."""
        self._frames.add("spacing", height=length(height, "height"))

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


def frames_of(ui: Ui) -> Frames:
    """For whatever stands in for a person at the screen: a bot, a recording or a server."""
    return ui._frames


def script_ui(ui: Ui) -> AbstractContextManager[None]:
    """Wraps one script's `on_ui`. It closes whatever was left open, and if nothing else failed, raises ValueError."""
    return ui._frames.script()


def run_unseen(ui: Ui, hooks: Callable[[], None]) -> None:
    """A frame with no screen and no input: calls are checked, and widgets return their values unchanged."""
    ui._frames.run(None, hooks)


def run_shown(ui: Ui, given: UiInput, hooks: Callable[[], None]) -> UiOutput:
    if due := ui._frames.pace(given):
        ui._frames.run(due, hooks)
    return last_output(ui)


def set_pace(ui: Ui, pace: Callable[[UiInput], UiInput | None]) -> None:
    """`pace` sees each frame's input first. If it returns None, the frame is skipped, and the last is shown again."""
    ui._frames.pace = pace


def set_outlook(ui: Ui, hud_context: HudContext | None) -> None:
    """For the next frame. Without one, markers, maps and touch buttons show nothing."""
    ui._frames.hud_context = hud_context


def set_actions(ui: Ui, actions: Callable[[], Collection[str]]) -> None:
    """`actions` gives those that a touch button may name."""
    ui._frames.actions = actions


def last_output(ui: Ui) -> UiOutput:
    return ui._frames.output


def last_input(ui: Ui) -> UiInput:
    return ui._frames.given


def supply_image(ui: Ui, name: str, image: UiImage) -> None:
    """From now on, `name` serves wherever a picture's path does."""
    ui._frames.images.supply(name, image)


def widget_boxes(ui: Ui) -> dict[str, Box]:
    """For tests: where each widget was in the last frame, as "Panel/label". Noting them begins with the first call."""
    if ui._frames.boxes is None:
        ui._frames.boxes = {}
    return dict(ui._frames.boxes)
