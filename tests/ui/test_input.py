"""Working widgets by mouse, keys, gamepad and finger, and what is left over for the game."""

from types import SimpleNamespace

import pytest

from glowtown.hosts.events import Button, Clipboard, Stick, Touch, Typed, Wheel

FIRST_ROW, ROW = 56, 33  # in a rollout at the top left


def in_rollout(body):
    def on_ui(ui):
        ui.rollout("Object", 0, 0, 280, 400)
        body(ui)
        ui.end_rollout()

    return on_ui


def editing(show, call, value, *arguments, menu=False, **options):
    state = SimpleNamespace(value=value)

    def body(ui):
        state.value = getattr(ui, call)("value", state.value, *arguments, **options)

    return show(body if menu else in_rollout(body)), state


def buttons(show, labels, **options):
    pressed = []
    screen = show(lambda ui: pressed.extend(n for n, label in enumerate(labels) if ui.button(label)), **options)
    return screen, pressed


def touch(screen, phase, x, y):
    return screen.run(Touch(7, phase, (x, y), screen.size), frames=3)


def test_a_loose_button_is_centred_and_keeps_its_click_from_the_game(show):
    screen, pressed = buttons(show, ["Start game"])
    assert screen.overlay.wants_pointer
    assert screen.click(320, 240)[1:] == [Button("MouseLeft", False)]
    assert Button("MouseLeft", True) in screen.click(20, 20)
    assert pressed == [0]


@pytest.mark.parametrize("frames_between", [0, 6])
def test_a_double_tap_does_not_press_what_its_first_half_brought_up(show, frames_between):
    pages = [["Quit", "Resume", "Help"], ["Music", "Back"]]
    pressed = []

    def on_ui(ui):
        for label in pages[-1]:
            if ui.button(label):
                pressed.append(label)
                del pages[1:]

    screen = show(on_ui)
    x, y = screen.place("Back")
    tap = [Touch(7, phase, (x, y - 20), screen.size) for phase in ("start", "end")]
    screen.run(*tap, frames=frames_between)
    screen.run(*tap, frames=30)
    assert pressed == ["Back"]
    screen.run(*tap, *tap, frames=12)
    assert pressed == ["Back", "Resume", "Resume"]


def test_repeated_labels_are_separate_widgets(show):
    screen, pressed = buttons(show, ["Buy##", "Buy##", "Buy##"])
    for y in (296, 184, 240):
        screen.click(320, y)
    assert pressed == [2, 0, 1]


def test_a_count_in_a_label_may_change_during_a_click(show):
    screen, pressed = buttons(show, labels := ["Wait 10"])
    screen.run(screen.pointer(320, 240), Button("MouseLeft", True))
    labels[0] = "Wait 9"
    screen.run(Button("MouseLeft", False))
    assert pressed == [0]


def test_a_slider_in_a_section_is_dragged_until_the_section_is_shut(show):
    crate = SimpleNamespace(mass=20)

    def body(ui):
        if ui.collapse("physics", True):
            crate.mass = ui.slider("mass", crate.mass, 1, 100)

    screen = show(in_rollout(body))
    assert crate.mass == 20
    screen.run(screen.pointer(165, FIRST_ROW + ROW), Button("MouseLeft", True))
    assert 45 < crate.mass < 58
    screen.run(screen.pointer(600, 300))
    screen.run(Button("MouseLeft", False))
    assert crate.mass == 100
    screen.click(150, FIRST_ROW)
    screen.click(120, FIRST_ROW + ROW)
    assert crate.mass == 100


def test_typing_and_the_clipboard_go_to_a_field_until_it_is_left(show):
    screen, state = editing(show, "text_field", "")
    screen.click(200, FIRST_ROW)
    assert screen.run(Button("KeyW", True), Typed("w%s##é!"), Button("KeyW", False)) == [Button("KeyW", False)]
    screen.press("Backspace")
    screen.run(Button("ControlLeft", True), Clipboard(" pasted"))
    screen.press("KeyV", "KeyA")
    assert state.value == "w%s##é pasted"
    screen.run(Button("KeyC", True), frames=1)
    assert screen.output.copied == state.value
    screen.run(Button("KeyC", False), Button("ControlLeft", False))
    screen.press("Enter")
    assert Button("KeyW", True) in screen.press("KeyW")


def test_a_shortcut_works_when_its_key_and_the_release_of_control_come_in_one_frame(show):
    screen, state = editing(show, "text_field", "")
    screen.click(200, FIRST_ROW)
    screen.run(Button("ControlLeft", True))
    screen.run(Clipboard("quick"), Button("KeyV", True), Button("ControlLeft", False), Button("KeyV", False))
    assert state.value == "quick"


@pytest.mark.parametrize(("typed", "expected"), [("7.4", 7), ("1e999", 10), ("-3", 0), ("x", 5)])
def test_a_typed_number_keeps_to_its_range_and_step(show, typed, expected):
    screen, state = editing(show, "number_field", 5, least=0, most=10, step=1)
    screen.click(150, FIRST_ROW)
    screen.run(Button("ControlLeft", True), Button("KeyA", True), Button("KeyA", False), Button("ControlLeft", False))
    screen.run(Typed(typed))
    screen.press("Enter")
    assert (state.value, type(state.value)) == (expected, int)


def test_a_checkbox_and_a_list_return_values(show):
    screen, state = editing(show, "checkbox", None)
    screen.click(22, FIRST_ROW)
    assert state.value is True
    screen, state = editing(show, "list_box", None, ["box", "ball", "cone"])
    screen.click(200, FIRST_ROW + 23)
    assert state.value == "ball"


@pytest.mark.parametrize("colour", ["red", (0.1, 0.2, 0.3)])
def test_a_picked_colour_keeps_the_form_that_it_was_given_in(show, colour):
    screen, state = editing(show, "colour_picker", colour)
    screen.click(200, FIRST_ROW)
    assert state.value == colour
    screen.click(280, FIRST_ROW + 60)
    assert state.value != colour
    assert (type(state.value), len(state.value)) in ((str, 7), (tuple, 3))
    assert type(state.value) is type(colour)


def test_a_menu_item_is_chosen_and_escape_shuts_an_open_menu(show):
    chosen = []

    def on_ui(ui):
        ui.menu_bar()
        if ui.menu("File"):
            chosen.extend(name for name in ("Open", "Save") if ui.menu_item(name))
            ui.end_menu()
        ui.end_menu_bar()

    screen = show(on_ui)
    screen.click(30, 15)
    screen.click(50, 77)
    assert chosen == ["Save"]
    screen.click(30, 15)
    assert screen.press("Escape") == [Button("Escape", False)]
    assert Button("Escape", True) in screen.press("Escape")


@pytest.mark.parametrize(("down", "accept"), [("ArrowDown", "Enter"), ("PadDown", "PadSouth")])
def test_a_menu_starts_on_its_first_button_and_wraps_round(show, down, accept):
    screen, pressed = buttons(show, ["Play", "Options", "Quit"])
    left = screen.press(accept, down, accept, down, down, accept)
    assert pressed == [0, 1, 0]
    assert not any(event.down for event in left)
    assert Button("KeyW", True) in screen.press("KeyW")


def test_a_new_page_of_a_menu_has_the_focus_even_after_a_click_elsewhere(show):
    screen, pressed = buttons(show, labels := ["Play", "Options"])
    screen.click(5, 5)
    labels[:] = ["Sound", "Back"]
    screen.run()
    screen.press("PadSouth")
    assert pressed == [0]


def test_the_stick_and_the_pad_work_sliders_and_dropdowns_in_a_menu(show):
    screen, state = editing(show, "slider", 5, 0, 10, step=1, menu=True)
    assert screen.run(Stick("move", 1, 0)) == [Stick("move", 0, 0)]
    screen.run(Stick("move", 0, 0))
    assert state.value == 6
    screen, state = editing(show, "dropdown", "Normal", ["Easy", "Normal", "Hard"], menu=True)
    screen.press("PadSouth", "PadDown", "PadSouth")
    assert state.value == "Hard"


def test_a_rollout_leaves_keys_and_sticks_to_the_game_even_after_a_click(show):
    screen, state = editing(show, "checkbox", False)
    screen.click(22, FIRST_ROW)
    events = [Button("Space", True), Button("ArrowUp", True), Button("PadSouth", True), Stick("move", 0, 1)]
    assert screen.run(*events) == events
    assert state.value is True
    assert screen.run(Wheel(1)) == []


@pytest.mark.parametrize("button", ["Enter", "PadSouth"])
def test_a_menu_opens_on_its_first_button_wherever_it_was_left(show, button):
    screen, pressed = buttons(show, labels := [])
    for _ in range(3):
        screen.click(5, 5)  # as in play, which hides the focus
        labels += ["Resume", "Quit"]
        screen.run()
        screen.press(button, "ArrowDown")
        labels.clear()
    assert pressed == [0, 0, 0]


def test_a_hud_takes_nothing(show):
    screen = show(lambda ui: (ui.hud_text("Score", "centre"), ui.label("Wave 2")))
    assert not screen.overlay.wants_pointer
    assert Button("MouseLeft", True) in screen.click(320, 240)
    assert Button("Space", True) in screen.press("Space")


def test_a_finger_presses_a_button_and_elsewhere_plays(show):
    screen, pressed = buttons(show, ["Start"])
    assert touch(screen, "start", 320, 240) + touch(screen, "end", 320, 240) == []
    assert touch(screen, "start", 320, 240) + touch(screen, "cancel", 320, 240) == []
    assert Button("TouchTap", True) in touch(screen, "start", 9, 9) + touch(screen, "end", 9, 9)
    assert pressed == [0]


def test_a_finger_scrolls_a_long_menu_without_pressing_anything(show):
    screen, pressed = buttons(show, ["Level"] * 20, size=(400, 400))
    for phase, y in [("start", 330), ("move", 300), ("move", 200), ("move", 50), ("end", 50)]:
        touch(screen, phase, 200, y)
    assert pressed == []
    touch(screen, "start", 200, 50)
    touch(screen, "end", 200, 50)
    assert pressed == [5]
