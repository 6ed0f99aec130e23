from dataclasses import replace

import numpy as np
import pytest
from support import ONE_HOUSE, simulate

from glowtown.hosts.controls import Controls
from glowtown.hosts.events import Button, FocusLost, Pointer, Wheel
from glowtown.render.camera.cameras import view_of

SIZE, FEET = (640, 360), (4.5, 0, 13.5)


def controls_after(*events, fixed_camera=False):
    controls = Controls(simulate(ONE_HOUSE).city, (1, 0, 0), fixed_camera)
    for event in events:
        controls.handle(event)
    return controls


def view(controls, feet=FEET):
    rig = replace(controls.camera.rig, subject=feet, head_metres=1.65)
    return view_of(rig, rig.distance).fitted(SIZE)


def actions(controls, feet=FEET):
    return controls.take_actions(feet, view(controls, feet))


def tap(name):
    return Button(name, True), Button(name, False)


@pytest.mark.parametrize("camera", ["Digit1", "Digit2", "Digit3"])
def test_keys_move_the_way_that_they_point_on_screen(camera):
    for key, axis, way in (("KeyD", 0, 1), ("ArrowLeft", 0, -1), ("KeyW", 2, 1), ("KeyS", 2, -1)):
        controls = controls_after(*tap(camera), Button(key, True))
        wanted = view(controls).axes[axis, ::2] * way
        assert actions(controls).move == pytest.approx(wanted / np.hypot(*wanted))


def test_a_tap_between_two_ticks_counts_once():
    controls = controls_after(*tap("Space"))
    assert [actions(controls).fire for _ in range(2)] == [True, False]


def test_losing_focus_releases_the_keys_and_the_pointer():
    controls = controls_after(*tap("Digit2"), Button("KeyW", True))
    actions(controls)
    controls.handle(FocusLost())
    assert actions(controls).move == (0, 0)
    assert not controls.wants_pointer_lock


def test_the_click_that_takes_the_pointer_back_does_not_fire():
    controls = controls_after(*tap("Digit2"), *tap("Escape"), *tap("MouseLeft"))
    assert controls.wants_pointer_lock
    assert not actions(controls).fire


def test_moving_the_mouse_right_and_up_looks_right_and_up():
    x, y, z = actions(controls_after(*tap("Digit2"), Pointer(0, 0, 100, -50))).aim
    assert min(x, y, z) > 0


def test_a_click_aims_at_the_wall_under_the_pointer():
    feet, spot = (16, 0, 27), np.array([14, 2, 21, 1])
    controls = controls_after()
    x, y, _, w = view(controls, feet).matrix(1, 500) @ spot
    controls.handle(Pointer(x / w, y / w, 0, 0))
    controls.handle(Button("MouseLeft", True))
    assert actions(controls, feet).aim == pytest.approx(spot[:3] - (16, 1.65, 27))


@pytest.mark.parametrize("button", ["MouseLeft", "TouchTap"])
def test_a_click_lands_where_it_was_made_though_the_pointer_moves_on_before_the_tick(button):
    here, there = Pointer(-0.5, 0.2, 0, 0), Pointer(0.7, -0.4, 0, 0)
    hasty = controls_after(here, *tap(button), there)
    assert actions(hasty) == actions(controls_after(here, *tap(button)))
    assert actions(hasty).pointer == actions(controls_after(there)).pointer


def test_the_orbit_camera_turns_only_while_dragged_and_zooms():
    still = view(controls_after(*tap("Digit3")))
    assert view(controls_after(*tap("Digit3"), Pointer(0, 0, 90, 0))) == still
    dragged = view(controls_after(*tap("Digit3"), Button("MouseRight", True), Pointer(0, 0, 90, 0)))
    assert dragged.eye != still.eye
    assert view(controls_after(*tap("Digit3"), Wheel(3))).eye[1] < still.eye[1]


def test_a_fixed_camera_cannot_be_changed_or_turned():
    events = *tap("KeyC"), *tap("Digit2"), Button("MouseRight", True), Pointer(0, 0, 90, 90)
    assert view(controls_after(*events, fixed_camera=True)) == view(controls_after())
