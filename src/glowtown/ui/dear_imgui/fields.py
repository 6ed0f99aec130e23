"""The widgets that are typed in, and the label that every control has beside it."""

import math

from glowtown.ui.backend import Widget
from glowtown.ui.dear_imgui.layout import Layout, Strip, caption, plain
from glowtown.ui.dear_imgui.library import imgui
from glowtown.ui.dear_imgui.theme import AXES, QUIET, packed


class Fields:
    def number_field(self, widget: Widget, layout: Layout) -> float:
        labelled(widget, layout)
        return typed_number(widget.id, widget.value, widget.options["step"] or 0)

    def text_field(self, widget: Widget, layout: Layout) -> str:
        labelled(widget, layout)
        name = caption("", widget.id)
        if widget.options["focus"]:
            if imgui.internal.get_active_id() != imgui.get_id(name):
                imgui.set_keyboard_focus_here()
            elif typing := imgui.internal.get_input_text_state(imgui.get_id(name)):
                typing.reload_user_buf_and_move_to_end()
        # Asking for its history is what keeps the up and down arrows from moving to another widget.
        flags, hint = imgui.InputTextFlags_.callback_history, plain(widget.options["hint"])
        return str(imgui.input_text_with_hint(name, hint, widget.value, flags, lambda _: 0)[1])

    def vector_field(self, widget: Widget, layout: Layout) -> tuple[float, ...]:
        """ImGui's drags are float32, so a number that isn't touched is kept as it came."""
        numbers, gap = list(widget.value), 3
        width = max((labelled(widget, layout) + gap) / len(numbers) - gap, 4)
        imgui.begin_group()
        for axis, number in enumerate(widget.value):
            if axis:
                imgui.same_line(0, gap)
            imgui.set_next_item_width(width)
            name, flags = caption("", f"{widget.id} {axis}"), imgui.SliderFlags_.no_round_to_format
            shown = round(number, 9 if len(numbers) == 1 else 4) + 0.0
            changed, new = imgui.drag_float(name, shown, widget.options["speed"], 0, 0, "%.6g", flags)
            if changed and math.isfinite(new):
                numbers[axis] = min(max(float(f"{new:.6g}"), -1e9), 1e9)
            if len(numbers) > 1:
                (left, top), bottom = imgui.get_item_rect_min(), imgui.get_item_rect_max().y
                imgui.get_window_draw_list().add_rect_filled(
                    (left, top + 4), (left + 2, bottom - 4), packed(AXES[axis])
                )
        imgui.end_group()
        return tuple(numbers)


def typed_number(name: str, shown: float, step: float) -> float:
    changed, value = imgui.input_double(caption("", name), shown, step, 10 * step, "%.10g")
    return float(min(max(value, -1e15), 1e15) if changed and not math.isnan(value) else shown)


def labelled(widget: Widget, layout: Layout) -> float:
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
        column = (
            min(
                max(needed, 0 if layout.shares_row else width / 3), max(width * 0.6, needed * isinstance(layout, Strip))
            )
            // 1
        )
        left, top = imgui.get_cursor_screen_pos()
        canvas, height = imgui.get_window_draw_list(), imgui.get_frame_height()
        canvas.push_clip_rect((left, top), (left + max(column - 4, 0), top + height), True)
        canvas.add_text((left, top + layout.metrics.frame_padding[1]), packed(QUIET), widget.label)
        canvas.pop_clip_rect()
        hovered = imgui.is_mouse_hovering_rect((left, top), (left + column, top + height))
        layout.label_is_hovered = hovered and imgui.is_window_hovered()
        imgui.set_cursor_screen_pos((left + column, top))
        width -= column
    imgui.set_next_item_width(width)
    return width
