"""Docks, dialogs, long lists, and drag and drop."""

import pytest

from glowtown.hosts.events import Button, Wheel


class Tool:
    """Two docks, with whatever a test puts in the left one."""

    def __init__(self, contents=lambda ui: None):
        self.contents, self.layout, self.to_load = contents, "", None

    def __call__(self, ui):
        if self.to_load is not None:
            ui.load_layout(self.to_load)
            self.to_load = None
        ui.toolbar()
        ui.button("One")
        ui.button("Two")
        ui.end_toolbar()
        ui.dock("Left")
        self.contents(ui)
        ui.end_dock()
        ui.dock("Right", "right")
        ui.button("Target")
        self.landed = ui.dropped("thing") or getattr(self, "landed", None)
        ui.end_dock()
        self.on_view = ui.dropped_on_view("thing") or getattr(self, "on_view", None)
        self.free, self.layout = ui.free_area(), ui.save_layout()


def test_docks_leave_a_free_centre_whose_clicks_are_the_games(show):
    screen = show(tool := Tool())
    left, top, right, bottom = tool.free
    assert (150 < left < right < 490, 20 < top < 50, bottom) == (True, True, 480)
    assert screen.place("Toolbar/One")[1] == screen.place("Toolbar/Two")[1]
    assert screen.picture()[round(top) + 2 :, round(left) + 3 : round(right) - 3].max() == 0
    assert Button("MouseLeft", True) in screen.click(320, 240)
    assert Button("MouseLeft", True) not in screen.click(60, 240)


def test_a_layout_is_restored_and_anything_else_resets_it(show):
    screen = show(tool := Tool())
    usual = tool.free
    screen.drag((usual[0] - 1, 240), (120, 240))
    dragged, layout = tool.free, tool.layout
    assert dragged[0] < 130
    for text, expected in [("", usual), (layout, dragged), (layout.replace("Size", "Sise"), usual)]:
        tool.to_load = text
        screen.run()
        assert tool.free == expected


def test_a_long_list_builds_only_the_rows_in_view_and_scrolls(show):
    built, clicked, wanted = [], [], [None]

    def contents(ui):
        first, last = ui.rows(5000, show=wanted[0])
        built[:] = range(first, last + 1)
        clicked.extend(number for number in built if ui.row(f"row {number}")[0])
        ui.end_rows()

    screen = show(Tool(contents))
    assert built[0] == 1
    assert 12 < len(built) < 25
    screen.run(screen.pointer(80, 200), Wheel(-3))
    assert built[0] > 1
    wanted[0] = 5000
    screen.run()
    screen.click(*screen.place("Left/row 5000"))
    assert (clicked, len(built) < 25) == ([5000], True)


def test_a_tree_rows_arrow_opens_it_without_picking_it(show):
    seen = []
    screen = show(Tool(lambda ui: seen.append(ui.row("parent", depth=0, open=False))))
    x, y = screen.place("Left/parent")
    screen.click(18, y)
    screen.click(x, y)
    assert [each for each in seen if any(each)] == [(False, True), (True, False)]


def test_a_drag_ends_on_a_widget_or_on_the_view_but_not_both(show):
    screen = show(tool := Tool(lambda ui: (ui.tile("crate"), ui.drag("thing", "crate.glb"))))
    screen.drag(screen.place("Left/crate"), (600, 400))
    assert (tool.landed, tool.on_view) == (None, None)
    screen.drag(screen.place("Left/crate"), screen.place("Right/Target"))
    assert (tool.landed, tool.on_view) == ("crate.glb", None)
    screen.drag(screen.place("Left/crate"), (320, 240))
    assert tool.on_view == "crate.glb"


def test_dragging_one_number_keeps_the_others_exact_and_finishes_once(show):
    numbers, editing, finished = [0.123456789, 0.0, 1e8 + 1], [], []

    def contents(ui):
        numbers[:] = ui.vector_field("", numbers, speed=0.5)
        finished.append(ui.was("finished"))
        editing.append(ui.is_editing())

    screen = show(Tool(contents))
    screen.drag((106, 80), (146, 80))
    assert (numbers[0], 10 < numbers[1] <= 20, numbers[2]) == (0.123456789, True, 1e8 + 1)
    assert (finished.count(True), editing[finished.index(True)], editing[-1]) == (1, True, False)


def test_a_dialog_blocks_the_rest_until_it_is_no_longer_called(show):
    state = {"open": True, "text": "", "focus": True, "pressed": 0, "submitted": []}

    def on_ui(ui):
        ui.dock("Left")
        state["pressed"] += ui.button("Behind")
        ui.end_dock()
        if state["open"]:
            state["open"] = ui.dialog("Name", width=200)
            state["text"], state["focus"] = ui.text_field("", state["text"], focus=state["focus"]), False
            state["submitted"] += [state["text"]] * ui.was("submitted")
            ui.end_dialog()

    screen = show(on_ui)
    screen.type("abc")
    screen.press("Enter")
    screen.click(*screen.place("Left/Behind"))
    assert (state["submitted"], state["pressed"]) == (["abc"], 0)
    screen.press("Escape")
    screen.click(*screen.place("Left/Behind"))
    assert (state["pressed"], screen.output.keys) == (1, "none")


def test_a_tooltip_waits_for_the_pointer_to_rest(show):
    screen = show(Tool(lambda ui: (ui.button("Help"), ui.tooltip("Some words that reach well past the panel"))))
    screen.run(screen.pointer(190, screen.place("Left/Help")[1]), frames=2)
    assert screen.picture()[60:200, 240:400].max() == 0
    screen.run(frames=40)
    assert screen.picture()[60:200, 240:400].max() > 200


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (lambda ui: ui.tooltip("a"), "about the widget before it"),
        (lambda ui: (ui.rows(3), ui.button("a")), r"Call ui.end_rows\(\) first"),
        (lambda ui: ui.dock("a", "top"), "not a known side"),
        (lambda ui: ui.vector_field("a", [1] * 5), "one to four numbers"),
    ],
)
def test_mistakes_are_found_with_no_screen(show, script, message):
    ui = show(lambda ui: None).ui

    def hooks():
        with pytest.raises((ValueError, TypeError), match=message), ui._frames.script():
            script(ui)

    ui._frames.run(None, hooks)
