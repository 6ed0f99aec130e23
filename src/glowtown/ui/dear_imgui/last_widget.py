"""What is added to, or asked of, the widget just shown: tooltips, context menus, and drag and drop."""

from collections.abc import Sequence

from glowtown.ui.backend import Box, Widget, is_covered
from glowtown.ui.dear_imgui.layout import Layout
from glowtown.ui.dear_imgui.library import imgui
from glowtown.ui.dear_imgui.theme import COMPACT, Theme

_HOVER = imgui.HoveredFlags_.for_tooltip | imgui.HoveredFlags_.allow_when_disabled
_PAYLOAD = "glowtown"
_WIDEST_TIP = 340
_REST_SECONDS = 0.4
_OWN = imgui.FocusedFlags_.no_popup_hierarchy
_DRAGGABLE = ("row", "tile", "button")


class LastWidget:
    def __init__(self, theme: Theme) -> None:
        self._theme = theme
        self.kind = ""
        self._dragged: tuple[str, str] | None = None
        self._released_on_view: tuple[str, str] | None = None
        self._idle_frames = 2

    def begin_frame(self, covered: Sequence[Box]) -> None:
        """`covered` is what the interface showed in the frame before."""
        self._idle_frames = 0 if imgui.is_any_item_active() else self._idle_frames + 1
        self._released_on_view = None
        if self._dragged and imgui.is_mouse_released(0):
            x, y = imgui.get_mouse_pos()
            width, height = imgui.get_main_viewport().size
            if 0 <= x < width and 0 <= y < height and not is_covered(x, y, covered):
                self._released_on_view = self._dragged
        elif not imgui.is_mouse_down(0):
            self._dragged = None

    def is_editing(self, widget: Widget) -> bool:
        # A field that loses the focus to a later widget gives its text a frame late.
        return self._idle_frames < 2 or bool(imgui.is_any_item_active())

    def dropped_on_view(self, widget: Widget) -> str | None:
        kind, value = self._released_on_view or (None, None)
        return value if kind == widget.options["wanted"] else None

    def is_pointed_at(self, widget: Widget, layout: Layout) -> bool:
        in_use = self._dragged or imgui.is_any_item_active() or imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
        return bool(in_use or imgui.is_window_hovered(imgui.HoveredFlags_.child_windows))

    def tooltip(self, widget: Widget, layout: Layout) -> None:
        resting = layout.label_is_hovered and imgui.get_current_context().mouse_stationary_timer > _REST_SECONDS
        if widget.label and not self._dragged and (resting or imgui.is_item_hovered(_HOVER)):
            self._theme.push(COMPACT)
            if imgui.begin_tooltip():
                _wrapped(widget.label)
                imgui.end_tooltip()
            self._theme.pop()

    def was(self, widget: Widget, layout: Layout) -> bool:
        io = imgui.get_io()
        key = imgui.Key
        match widget.label:
            case "finished":
                return bool(imgui.is_item_deactivated())
            case "submitted":
                is_enter = any(imgui.is_key_pressed(each, False) for each in (key.enter, key.keypad_enter))
                return is_enter and (imgui.is_item_deactivated() or (self.kind == "button" and self._is_enter_free()))
            case "arrow_up" | "arrow_down":
                arrow = key.up_arrow if widget.label == "arrow_up" else key.down_arrow
                return bool(imgui.is_item_active() and imgui.is_key_pressed(arrow))
            case "double_clicked":
                return bool(imgui.is_mouse_double_clicked(0) and imgui.is_item_hovered())
        held = io.key_ctrl if widget.label == "ctrl_clicked" else io.key_shift
        return bool(held and imgui.is_item_deactivated() and imgui.is_item_hovered())

    def _is_enter_free(self) -> bool:
        """In a dialog that was already open, with no field or other button to take it."""
        is_dialog = imgui.internal.get_current_window().flags & imgui.WindowFlags_.modal
        is_taken = self._idle_frames == 0 or imgui.get_current_context().nav_activate_id or imgui.is_window_appearing()
        return bool(is_dialog and not is_taken and imgui.is_window_focused(imgui.FocusedFlags_.child_windows | _OWN))

    def context_menu(self, widget: Widget, layout: Layout) -> bool:
        name = f"menu of {imgui.get_item_id() or widget.id}"
        if imgui.is_mouse_released(1) and imgui.is_item_hovered(imgui.HoveredFlags_.allow_when_blocked_by_popup):
            imgui.open_popup(name)
        if not imgui.is_popup_open(name):
            return False
        imgui.push_style_var(imgui.StyleVar_.item_spacing, (16, 9))
        imgui.push_style_var(imgui.StyleVar_.window_padding, (12, 10))
        if not (shown := imgui.begin_popup(name)):
            imgui.pop_style_var(2)
        return bool(shown)

    def end_context_menu(self, widget: Widget, layout: Layout) -> None:
        imgui.end_popup()
        imgui.pop_style_var(2)

    def drag(self, widget: Widget, layout: Layout) -> None:
        if self.kind in _DRAGGABLE and imgui.is_item_active() and imgui.begin_drag_drop_source():
            self._dragged = widget.options["carried"]
            imgui.set_drag_drop_payload_py_id(_PAYLOAD, 1)
            _wrapped(widget.label)
            imgui.end_drag_drop_source()

    def dropped(self, widget: Widget, layout: Layout) -> str | None:
        if not self._dragged or self._dragged[0] != widget.options["wanted"] or not imgui.begin_drag_drop_target():
            return None
        delivered = imgui.accept_drag_drop_payload_py_id(_PAYLOAD)
        imgui.end_drag_drop_target()
        return self._dragged[1] if delivered else None

    def last_box(self, widget: Widget) -> Box | None:
        near, far = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        is_shown = self.kind in ("dock", "menu") or imgui.is_item_visible()
        return (near.x, near.y, far.x, far.y) if is_shown else None


def _wrapped(text: str) -> None:
    imgui.push_text_wrap_pos(_WIDEST_TIP)
    imgui.text_unformatted(text)
    imgui.pop_text_wrap_pos()
