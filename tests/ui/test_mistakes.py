"""Scripts that get it wrong."""

import subprocess
import sys

import pytest
from support import ROOT, environment

from glowtown import GlowtownError


def rollout(ui):
    ui.rollout("Object", 0, 0, 200, 200)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (rollout, r'ui.rollout\("Object"\) still open. Call ui.end_rollout\(\)'),
        (lambda ui: ui.end_rollout(), "has no ui.rollout to end"),
        (lambda ui: (ui.label("a"), ui.end_panel()), "has no ui.panel to end"),
        (lambda ui: (ui.tree("a"), ui.end_tree()), "only when ui.tree returned true"),
        (lambda ui: (rollout(ui), ui.tree("a", True), ui.end_rollout()), r"Call ui.end_tree\(\) before"),
        (lambda ui: (rollout(ui), ui.panel()), r"Call ui.end_rollout\(\) first"),
        (lambda ui: ui.menu_item("Save"), r"Call ui.menu_bar\(\) first"),
        (lambda ui: (ui.menu_bar(), ui.button("a")), r"Call ui.end_menu_bar\(\) first"),
        (lambda ui: (rollout(ui), ui.slider("mass", None, 0, 1)), "value must be a number, not None"),
        (lambda ui: ui.slider("mass", 1, 5, 2), "most must be from 5"),
        (lambda ui: ui.hud_text("a", "center"), 'Did you mean "centre"'),
    ],
)
def test_a_mistake_names_its_fix_and_the_next_script_still_works(show, script, message):
    pressed = []

    def on_ui(ui):
        with pytest.raises((ValueError, TypeError), match=message), ui._frames.script():
            script(ui)
        with ui._frames.script():
            pressed.append(ui.button("Still here"))

    screen = show(on_ui)
    screen.click(320, 255)
    assert pressed.count(True) == 1
    screen.ui._frames.run(None, lambda: on_ui(screen.ui))


def test_keys_in_a_menu_do_no_harm_after_a_script_left_the_bar_empty(show, recwarn):
    opened = []

    def on_ui(ui):
        for names in ([], ["File", "Edit"]):
            ui.menu_bar()
            for name in names:
                if ui.menu(name):
                    opened.append(name)
                    ui.menu_item("Item")
                    ui.end_menu()
            ui.end_menu_bar()

    screen = show(on_ui)
    screen.click(30, 15)
    screen.press("ArrowDown", "ArrowRight")
    assert opened
    assert recwarn.list == []


def test_a_call_outside_on_ui_is_refused(show):
    with pytest.raises(GlowtownError, match=r"ui\.button works only inside on_ui"):
        show(lambda ui: None).ui.button("Go")


def test_a_value_that_cannot_be_shown_comes_back_whole(show):
    value, returned = "a\0\ud800" + "x" * 1_000_000, []
    show(lambda ui: returned.append(ui.text_field("name", value)))
    assert returned[-1] == value


def python(*arguments):
    command = [sys.executable, "-X", "faulthandler", *arguments]
    return subprocess.run(command, cwd=ROOT / "tests", env=environment(), capture_output=True, text=True, timeout=120)


def test_imgui_is_not_imported_until_something_is_shown():
    program = """
import sys
from ui.screen import Screen
from glowtown.gpu.opengl import OpenGLDevice
screen = Screen(OpenGLDevice.headless(), ".", lambda ui: None)
screen.run()
screen.ui._frames.run(None, lambda: screen.ui.button("Go"))
print([name for name in sys.modules if "imgui" in name])
"""
    assert python("-c", program).stdout == "[]\n"


def test_no_calls_and_no_input_can_crash_the_process():
    done = python("-m", "ui.random_calls", "0", "6")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == "every call was shown\n"


def test_more_large_text_than_the_font_atlas_holds_is_a_clear_error():
    program = """
from ui.screen import Screen
from glowtown.gpu.opengl import OpenGLDevice
letters = "".join(map(chr, [*range(33, 127), *range(0x410, 0x450)]))
on_ui = lambda ui: [ui.hud_text(letters, size=size) for size in range(170, 201)]
screen = Screen(OpenGLDevice.headless(), ".", on_ui, (2160, 2160))
try:
    screen.run()
except ValueError as error:
    print(error)
screen.on_ui = lambda ui: ui.hud_text("Fine", size=30)
screen.run()
print(screen.picture().max())
"""
    done = python("-c", program)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == "There is too much large text to draw. Use fewer sizes, or smaller ones.\n255\n"
