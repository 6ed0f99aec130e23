"""The widgets that stand in a panel or a rollout. Each method is named after the kind that it shows."""

import math
from typing import Any

from glowtown.level.palette import WHITE, mixed
from glowtown.ui.backend import Widget
from glowtown.ui.dear_imgui.hud import gauge
from glowtown.ui.dear_imgui.layout import Layout, Strip, caption, plain
from glowtown.ui.dear_imgui.library import imgui
from glowtown.ui.dear_imgui.output import Textures
from glowtown.ui.dear_imgui.theme import AXES, COMPACT, Theme, packed

_WIDEST_TEXT = 440
_FRAMES_TO_FOCUS = 4
_FRAMES_TO_LET_GO = 2
_LESS = imgui.Key.left_arrow, imgui.Key.gamepad_dpad_left
_MORE = imgui.Key.right_arrow, imgui.Key.gamepad_dpad_right


class Controls:
    def __init__(self, theme: Theme, textures: Textures) -> None:
        self._theme = theme
        self._palette = palette = theme.palette
        self._lit = (
            (imgui.Col_.button, palette.accent),
            (imgui.Col_.button_hovered, mixed(palette.accent, WHITE, 0.3)),
            (imgui.Col_.text, palette.on_accent),
        )
        self._textures = textures
        self._holds_figure = False
        self._typed_slider = ""
        self._field_frames = 0
        """The slider that is showing as a field, and for how much longer if it isn't being typed in."""

    def heading(self, widget: Widget, layout: Layout) -> None:
        imgui.push_font(self._theme.bold, layout.metrics.heading)
        across, down = layout.metrics.item_spacing
        imgui.push_style_var(imgui.StyleVar_.item_spacing, (across, down + 6 * layout.centred))
        _text(widget, layout, self._palette.accent)
        imgui.pop_style_var()
        imgui.pop_font()

    def label(self, widget: Widget, layout: Layout) -> None:
        imgui.push_font(self._theme.regular, 0)
        _text(widget, layout, self._palette.text)
        imgui.pop_font()

    def image(self, widget: Widget, layout: Layout) -> None:
        image, width, height = (widget.options[name] for name in ("image", "width", "height"))
        shrink = min(layout.place(widget.id, width, stretch=False) / max(width, 1), 1)
        size = width * shrink, height * shrink
        imgui.image(self._textures.reference(image), size) if image else imgui.dummy(size)

    def progress(self, widget: Widget, layout: Layout) -> None:
        width, height = layout.place(widget.id, 8 * layout.metrics.text), layout.metrics.text // 2
        above = imgui.calc_text_size(widget.label, False, width).y + 4 if widget.label else 0
        canvas = imgui.get_window_draw_list()
        left, top = imgui.get_cursor_screen_pos()
        imgui.dummy((width, above + height))
        canvas.add_text(
            self._theme.regular, layout.metrics.text, (left, top), packed(self._palette.quiet), widget.label, width
        )
        gauge(canvas, (left, top + above, width, height), widget.value, self._palette.accent, self._palette.track)

    def button(self, widget: Widget, layout: Layout) -> bool:
        layout.has_controls = True
        imgui.push_font(self._theme.bold if layout.metrics.text > COMPACT.text else self._theme.regular, 0)
        lit = self._lit if widget.options["selected"] else ()
        for part, colour in lit:
            imgui.push_style_color(part, colour)
        across, down = imgui.calc_text_size(widget.label)
        stretch = not (layout.metrics is COMPACT and layout.follows_field)
        width = layout.place(widget.id, across + 3 * layout.metrics.frame_padding[0], stretch)
        imgui.begin_disabled(not widget.options["enabled"])
        height = layout.metrics.button_height + max(down - layout.metrics.text, 0)
        pressed = imgui.button(caption(widget.label, widget.id), (width, height))
        imgui.end_disabled()
        imgui.pop_style_color(len(lit))
        imgui.pop_font()
        return bool(pressed)

    def checkbox(self, widget: Widget, layout: Layout) -> bool:
        layout.has_controls = True
        layout.place(widget.id, imgui.calc_text_size(widget.label).x + imgui.get_frame_height() + 8)
        imgui.push_style_var(imgui.StyleVar_.frame_padding, (3, 3))
        imgui.push_style_var(imgui.StyleVar_.frame_rounding, 5)
        imgui.push_style_var(imgui.StyleVar_.frame_border_size, 1)
        ticked = imgui.checkbox(caption(widget.label, widget.id), widget.value)[1]
        imgui.pop_style_var(3)
        return bool(ticked)

    def slider(self, widget: Widget, layout: Layout) -> float:
        """ImGui's own has no knob, works in float32, and must be activated before keys can move it."""
        least, most, step = (widget.options[name] for name in ("least", "most", "step"))
        value = float(widget.value)
        span = most - least
        decimals = min(max(2 - math.floor(math.log10(span or 1)), 0), 9)
        width = self._labelled(widget, layout)
        height = imgui.get_frame_height()
        radius = layout.metrics.text * 0.42
        if widget.id == self._typed_slider:
            return self._slider_as_field(widget, width)
        figure = f"{round(widget.value, 9 if step else decimals + 1):.6g}"
        across, down = imgui.calc_text_size(figure)
        left, top = imgui.get_cursor_screen_pos()
        start = left + radius + 3
        length = max(width - 2 * radius - 3 - 2.4 * layout.metrics.text, 1)
        clicked = imgui.invisible_button(caption("", widget.id), (width, height), imgui.ButtonFlags_.enable_nav)
        if imgui.is_item_activated():
            figure_left = min(start + length + radius, left + width - across - 2)
            self._holds_figure = imgui.is_mouse_down(0) and imgui.get_mouse_pos().x >= figure_left
        if self._holds_figure and (clicked or imgui.is_item_active()):
            if clicked and not layout.centred:
                self._typed_slider = widget.id
                self._field_frames = _FRAMES_TO_FOCUS
        elif imgui.is_item_active() and imgui.is_mouse_down(0) and imgui.is_mouse_pos_valid():
            value = round(least + span * (imgui.get_mouse_pos().x - start) / length, decimals + 3 * bool(step))
        elif imgui.is_item_focused() and (way := _any_pressed(_MORE) - _any_pressed(_LESS)):
            imgui.internal.nav_move_request_cancel()
            stride = step if step and step > span / 100 else span / 20
            value = round(value + way * max(stride, step or 0), 10 if step else decimals + 1)

        shown = min(max(widget.value, least), most)
        knob = start + length * (shown - least) / (span or 1)
        middle = top + height / 2
        canvas = imgui.get_window_draw_list()
        canvas.add_rect_filled(
            (start - 3, middle - 3), (start + length + 3, middle + 3), packed(self._palette.track), 3
        )
        canvas.add_rect_filled((start - 3, middle - 3), (knob, middle + 3), packed(self._palette.accent), 3)
        canvas.add_circle_filled((knob, middle), radius + imgui.is_item_hovered(), packed(self._palette.text))
        canvas.add_text((left + width - across - 2, middle - down / 2), packed(self._palette.text), figure)
        return value

    def _slider_as_field(self, widget: Widget, width: float) -> float:
        if self._field_frames == _FRAMES_TO_FOCUS:
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(width)
        value = _typed_number(f"{widget.id} typed", widget.value, 0)
        self._field_frames = _FRAMES_TO_LET_GO if imgui.is_item_active() else self._field_frames - 1
        if not self._field_frames:
            self._typed_slider = ""
        return value

    def number_field(self, widget: Widget, layout: Layout) -> float:
        self._labelled(widget, layout)
        return _typed_number(widget.id, widget.value, widget.options["step"] or 0)

    def text_field(self, widget: Widget, layout: Layout) -> str:
        self._labelled(widget, layout)
        name = caption("", widget.id)
        if widget.options["focus"]:
            if imgui.internal.get_active_id() != imgui.get_id(name):
                imgui.set_keyboard_focus_here()
            elif typing := imgui.internal.get_input_text_state(imgui.get_id(name)):
                typing.reload_user_buf_and_move_to_end()
        # Asking for its history is what keeps the up and down arrows from moving to another widget.
        flags = imgui.InputTextFlags_.callback_history
        hint = plain(widget.options["hint"])
        return str(imgui.input_text_with_hint(name, hint, widget.value, flags, lambda _: 0)[1])

    def vector_field(self, widget: Widget, layout: Layout) -> tuple[float, ...]:
        """ImGui's drags are float32, so a number that isn't touched is kept as it came."""
        numbers = list(widget.value)
        gap = 3
        width = max((self._labelled(widget, layout) + gap) / len(numbers) - gap, 4)
        imgui.begin_group()
        for axis, number in enumerate(widget.value):
            if axis:
                imgui.same_line(0, gap)
            imgui.set_next_item_width(width)
            name = caption("", f"{widget.id} {axis}")
            flags = imgui.SliderFlags_.no_round_to_format
            shown = round(number, 9 if len(numbers) == 1 else 4) + 0.0
            changed, new = imgui.drag_float(name, shown, widget.options["speed"], 0, 0, "%.6g", flags)
            if changed and math.isfinite(new):
                numbers[axis] = min(max(float(f"{new:.6g}"), -1e9), 1e9)
            if len(numbers) > 1:
                left, top = imgui.get_item_rect_min()
                bottom = imgui.get_item_rect_max().y
                canvas = imgui.get_window_draw_list()
                canvas.add_rect_filled((left, top + 4), (left + 2, bottom - 4), packed(AXES[axis]))
        imgui.end_group()
        return tuple(numbers)

    def colour_picker(self, widget: Widget, layout: Layout) -> Any:
        size = (self._labelled(widget, layout), imgui.get_frame_height())
        flags = imgui.ColorEditFlags_
        name = caption("", widget.id)
        colour = widget.value
        quiet = flags.no_tooltip | flags.no_drag_drop | flags.no_options
        quiet |= flags.alpha_bar if widget.options["opacity"] else flags.no_alpha
        if imgui.color_button(name, colour, quiet, size):
            imgui.open_popup(name)
        if imgui.begin_popup(name):
            imgui.set_next_item_width(220)
            plain_look = flags.no_side_preview | flags.no_small_preview | flags.display_hex
            changed, picked = imgui.color_picker4("##picker", colour, quiet | plain_look)
            colour = tuple(min(max(part, 0.0), 1.0) for part in picked) if changed else colour
            imgui.end_popup()
        return colour

    def dropdown(self, widget: Widget, layout: Layout) -> int | None:
        chosen: int | None = widget.value
        self._labelled(widget, layout)
        imgui.push_style_var(imgui.StyleVar_.window_padding, (10, 10))
        preview = "" if chosen is None else plain(widget.options["choices"][chosen])
        if imgui.begin_combo(caption("", widget.id), preview):
            chosen = self._choices(widget)
            imgui.end_combo()
        imgui.pop_style_var()
        return chosen

    def list_box(self, widget: Widget, layout: Layout) -> int | None:
        chosen: int | None = widget.value
        rows = min(widget.options["rows"], max(len(widget.options["choices"]), 1))
        padding, gap = layout.metrics.frame_padding[1], layout.metrics.item_spacing[1]
        size = self._labelled(widget, layout), rows * imgui.get_text_line_height_with_spacing() - gap + 2 * padding
        # Flattened, so that keys and the D-pad go straight to its rows.
        flags = imgui.ChildFlags_.frame_style | imgui.ChildFlags_.nav_flattened
        if imgui.begin_child(caption("", widget.id), size, flags):
            chosen = self._choices(widget)
        imgui.end_child()
        return chosen

    def same_line(self, widget: Widget, layout: Layout) -> None:
        layout.same_line()

    def separator(self, widget: Widget, layout: Layout) -> None:
        layout.break_row()
        if not isinstance(layout, Strip):
            imgui.separator()
            return
        size = layout.place(widget.id, 11), imgui.get_frame_height()
        left, top = imgui.get_cursor_screen_pos()
        imgui.get_window_draw_list().add_rect_filled(
            (left + 5, top + 3), (left + 6, top + size[1] - 3), packed(self._palette.track)
        )
        imgui.dummy(size)

    def spacing(self, widget: Widget, layout: Layout) -> None:
        layout.break_row()
        gap = widget.options["height"]
        imgui.dummy((layout.place(widget.id, gap), 0) if isinstance(layout, Strip) else (0, gap))

    def _choices(self, widget: Widget) -> int | None:
        chosen: int | None = widget.value
        names = widget.options["choices"]
        visible = imgui.ListClipper()
        visible.begin(len(names), imgui.get_text_line_height_with_spacing())
        if chosen is not None:
            visible.include_item_by_index(chosen)
        while visible.step():
            for index in range(visible.display_start, visible.display_end):
                current = index == widget.value
                imgui.push_style_color(imgui.Col_.text, self._palette.accent if current else self._palette.text)
                if imgui.selectable(caption(names[index].replace("\n", " "), str(index)), current)[0]:
                    chosen = index
                imgui.pop_style_color()
                if current:
                    imgui.set_item_default_focus()
        return chosen

    def _labelled(self, widget: Widget, layout: Layout) -> float:
        """Writes a control's label to the left of it, and returns the width that remains."""
        layout.has_controls = True
        needed = imgui.calc_text_size(widget.label).x + 10 if widget.label else 0
        usual = max(needed, 5 * layout.metrics.text * bool(needed)) + 10 * layout.metrics.text
        if isinstance(layout, Strip):
            usual = needed + layout.metrics.text * (4 if widget.kind in ("number_field", "vector_field") else 9)
        width = layout.place(widget.id, usual)
        layout.note_field()
        if needed:
            # Labels on rows of their own form a column.
            least = 0 if layout.shares_row else width / 3
            column = min(max(needed, least), max(width * 0.6, needed * isinstance(layout, Strip))) // 1
            left, top = imgui.get_cursor_screen_pos()
            canvas = imgui.get_window_draw_list()
            height = imgui.get_frame_height()
            canvas.push_clip_rect((left, top), (left + max(column - 4, 0), top + height), True)
            canvas.add_text((left, top + layout.metrics.frame_padding[1]), packed(self._palette.quiet), widget.label)
            canvas.pop_clip_rect()
            hovered = imgui.is_mouse_hovering_rect((left, top), (left + column, top + height))
            layout.label_is_hovered = hovered and imgui.is_window_hovered()
            imgui.set_cursor_screen_pos((left + column, top))
            width -= column
        imgui.set_next_item_width(width)
        return width


def _text(widget: Widget, layout: Layout, colour: tuple[float, ...]) -> None:
    # Tools are as wide as the user has made them, and a toolbar has but one line.
    widest = -1 if layout.metrics.text <= COMPACT.text else _WIDEST_TEXT
    width = layout.place(widget.id, imgui.calc_text_size(widget.label, False, widest).x + 1, stretch=False)
    if layout.shares_row:
        imgui.align_text_to_frame_padding()
    if layout.shares_row and layout.centred:  # a menu's buttons are taller than its fields
        line = imgui.internal.get_current_window().dc
        line.curr_line_text_base_offset = (line.curr_line_size.y - imgui.get_font_size()) // 2
    imgui.push_style_color(imgui.Col_.text, widget.options["colour"] or colour)
    imgui.push_text_wrap_pos(imgui.get_cursor_pos_x() + width)
    imgui.text_unformatted(widget.label)
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def _any_pressed(keys: tuple[Any, ...]) -> bool:
    return any(map(imgui.is_key_pressed, keys))


def _typed_number(name: str, shown: float, step: float) -> float:
    changed, value = imgui.input_double(caption("", name), shown, step, 10 * step, "%.10g")
    return float(min(max(value, -1e15), 1e15) if changed and not math.isnan(value) else shown)
