"""Keyboards of other countries, and gamepads that GLFW doesn't list."""

import glfw
import pytest
from support import ONE_HOUSE, simulate

from glowtown.core.buttons import KeyboardLayout
from glowtown.hosts.controls import Controls
from glowtown.hosts.desktop_pads import built_in_mappings, mapping_for
from glowtown.hosts.events import Button
from glowtown.hosts.ui_input import UiRouter
from glowtown.ui.backend import UiOutput

FRENCH = KeyboardLayout({"KeyQ": "a", "KeyA": "q", "KeyW": "z", "KeyZ": "w", "KeyM": ",", "Semicolon": "m"})
GERMAN = KeyboardLayout({"KeyY": "z", "KeyZ": "y", "BracketLeft": "ü", "Minus": "ß"})
RUSSIAN = KeyboardLayout({"KeyW": "ц", "KeyZ": "я", "Slash": "."})


@pytest.mark.parametrize(
    ("layout", "pressed", "means", "label"),
    [
        (GERMAN, "KeyY", "KeyZ", "Z"),
        (GERMAN, "BracketLeft", "BracketLeft", "Ü"),
        (GERMAN, "Minus", "Minus", "ß"),
        (FRENCH, "KeyQ", "KeyA", "A"),
        (FRENCH, "Semicolon", "KeyM", "M"),
        (FRENCH, "KeyM", "Comma", ","),
        (FRENCH, "Digit1", "Digit1", "1"),
        (RUSSIAN, "KeyZ", "KeyZ", "Z"),
        (RUSSIAN, "Slash", "Slash", "/"),
    ],
)
def test_shortcuts_and_labels_go_by_the_layouts_letters(layout, pressed, means, label):
    assert (layout.as_us_key(pressed), layout.label(pressed)) == (means, label)


def test_the_hints_name_the_keys_that_are_in_the_places_for_walking():
    controls = Controls(simulate(ONE_HOUSE).city, (0, 0, 1), fixed_camera=False)
    controls.handle(FRENCH)
    assert controls.hints()[0] == ("ZQSD", "walk")


def test_a_text_field_is_given_the_letter_and_its_release_though_the_layout_changes_between():
    router = UiRouter()
    router.shown, router.keyboard = UiOutput(keys="text"), GERMAN
    list(router.route([Button("KeyY", True)]))
    router.keyboard = KeyboardLayout()
    list(router.route([Button("KeyY", False)]))
    assert router.take_queue() == [("button", "KeyZ", True), ("button", "KeyZ", False)]


def test_a_pad_with_new_firmware_gets_the_mapping_of_its_model_and_a_stranger_gets_none():
    known = built_in_mappings(glfw)
    model = "030000005e040000ea020000"  # an Xbox One pad
    assert not any(line.startswith(f"{model}997f0000") for line in known)
    guid, name, *controls = mapping_for(f"{model}997f0000", known).split(",")
    assert (guid, "xbox" in name.lower(), "a:b0" in controls) == (f"{model}997f0000", True, True)
    assert mapping_for("030000005e040000ffff000001000000", known) is None
