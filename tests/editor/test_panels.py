"""The outliner, and the panels as a whole: their layout, their cost, and clicking about at random."""

import random

import pytest

from glowtown.hosts.events import Button

TICKER = """
local ticks = 0
function on_ui()
  ticks = ticks + 1
  ui.dock("Ticker", "bottom", {focus = true})
  ui.button("tick " .. ticks)
  ui.end_dock()
end
"""


def test_the_outliner_selects_searches_and_parents(open_editor):
    rig = open_editor()
    crate, ball, post = rig.document.ids()
    rig.tap("Outliner/crate")
    for key, row, selected in [("ShiftLeft", "post", {crate, ball, post}), ("ControlLeft", "ball", {crate, post})]:
        rig.run(Button(key, True))
        rig.tap(f"Outliner/{row}")
        rig.run(Button(key, False))
        assert set(rig.editor.selection) == selected
    rig.drag(rig.shown["Outliner/post"], rig.shown["Outliner/ball"])
    assert set(rig.document.children(ball)) == {crate, post}
    rig.tap("Outliner/crate")
    rig.drag(rig.shown["Outliner/crate"], (100, 600))
    assert rig.document.children(ball) == [post]
    rig.drag(rig.shown["Outliner/ball"], rig.shown["Outliner/post"])
    assert (len(rig.messages("error")), rig.document.parent(ball)) == (1, None)
    rig.tap("Outliner/crate", button="MouseRight")
    rig.tap("Outliner/Delete")
    rig.fill("Outliner/Search", "TOY")
    assert [name for name in rig.shown if name.startswith("Outliner/")] == ["Outliner/Search", "Outliner/ball"]
    assert rig.labels() == ["ball", "post"]


def test_thousands_of_objects_leave_a_frames_widgets_to_spare_and_the_selected_one_is_shown(open_editor):
    rig = open_editor(objects=[{"name": f"box {number}", "model": "box"} for number in range(5000)])
    rig.editor.selection = rig.document.ids()[4321:4322]
    rig.run()
    assert "Outliner/box 4321" in rig.shown

    def use_all_but_500_widgets(ui):
        rig._frame(ui)
        ui.dock("Greedy")
        for _ in range(19_500):  # past 20,000 in a frame, this raises
            ui.label("")
        ui.end_dock()
        rig.editor.notify("They fit.")

    rig.on_ui = use_all_but_500_widgets
    rig.run(frames=1)
    assert rig.messages()[-1] == "They fit."


def test_the_panels_rest_while_the_pointer_is_in_the_view_and_wake_at_a_change(open_editor):
    rig = open_editor({"editor/ticker.lua": TICKER})
    rig.run(rig.pointer(600, 300), frames=20)
    seen = set()
    for x in range(60):
        rig.run(rig.pointer(600 + x, 300), frames=1)
        seen |= {name for name in rig.shown if name.startswith("Ticker/")}
    assert 8 <= len(seen) <= 11  # a second, at about ten a second
    rig.document.add({"name": "new"})
    rig.run(frames=1)
    assert "Outliner/new" in rig.shown


def test_the_layout_is_remembered_and_can_be_reset(open_editor):
    rig = open_editor()
    usual = rig.panels.view_rect
    rig.drag((usual[0] - 1, 400), (400, 400))
    rig.run(frames=20)
    rig.close()
    again = open_editor()
    assert again.panels.view_rect == rig.panels.view_rect != usual
    again.tap("View", "View/Reset layout")
    again.run()
    assert again.panels.view_rect == usual


@pytest.mark.parametrize("seed", range(1))
def test_no_clicking_about_stops_a_panel_and_all_of_it_can_be_undone(open_editor, seed):
    rig, dice = open_editor(), random.Random(seed)
    before = rig.document.copy(rig.document.ids()), rig.document.settings
    outside = ("File", "Import", "Export", "Pack", "Publish", "Assets/Import", "Toolbar/Play", "Toolbar/Stop")
    for _ in range(90):
        names = [name for name in rig.shown if not name.startswith(outside)]
        start, end = (rig.shown[dice.choice(names)] for _ in range(2))
        match dice.randrange(8):
            case 0:
                rig.drag(start, end)
            case 1:
                rig.type(dice.choice(["-1", "1e30", "0", "a/../b", "é#", "7"]))
            case 2:
                rig.keys(*dice.choice([["Enter"], ["Escape"], ["Delete"], ["ControlLeft", "KeyZ"], ["Tab"]]))
            case _:
                rig.click(*start)
        assert rig.panels._internal.failures() == []
    rig.undo_all()
    assert (rig.document.copy(rig.document.ids()), rig.document.settings) == before
