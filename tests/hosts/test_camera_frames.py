"""The mouse, the camera and a weapon in whole frames on real GL, at four frames to a tick."""

import contextlib

import numpy as np
import pytest
from net.rig import Slow, Table, project

import glowtown
from glowtown.core.jobs import SlicedRunner
from glowtown.drivers.replay.playback import Playback, Recording
from glowtown.drivers.replay.recorder import recording_to
from glowtown.gpu.scoped import ResourceScope
from glowtown.hosts.events import Button, LockRefused, Pointer, Stick, Touch, Wheel
from glowtown.hosts.game import internals, start_game
from glowtown.hosts.session import PlayOptions, Session
from glowtown.project.sources import Request
from glowtown.runtime.runtime import load

SIZE = 160, 100
MAIN = """
    game.input.pointer_locked = true
    game.spawn("box", {position = {0, -0.5, 0}, scale = {90, 1, 90}, body = {kind = "static"}})
    local hero = game.spawn("capsule", {position = {0, 1.1, 0}, body = {kind = "character"}})
    game.camera.follow(hero)
    game.camera.mode = "first_person"
    game.spawn("box", {parent = game.camera, position = {-0.2, -0.1, 0.6}, scale = 0.1, colour = "#ff00ff", glow = 1})
    local seen = {tick = vec3(), ui = vec3()}
    local function note(hook)
      seen[hook] = seen[hook] + game.input.look + vec3(0, 0, game.input.wheel)
      game.share(hook, {seen[hook].x, seen[hook].y, seen[hook].z})
    end
    function on_tick() hero:walk(game.input.move * 8); note("tick") end
    function on_ui() note("ui") end
"""
CLICK = Button("MouseLeft", True), Button("MouseLeft", False)


class Screen:
    def __init__(self, device, runtime):
        self._device, self._jobs, self._frames = device, SlicedRunner(), 0
        self.session = Session(runtime, device, self._jobs, PlayOptions("low"))
        self._target, self.each_tick = device.create_target(*SIZE, 1), lambda: None

    def run(self, *events, frames=8):
        for number in range(frames):
            self._jobs.advance(60)
            self._frames += 1
            self.session.frame(self._frames * 0.008334, () if number else events, SIZE, self._target)
            if self._frames % 4 == 0:
                self.each_tick()
        return self

    def weapon(self):
        """Which pixels show it."""
        red, green, blue = self._device.read_pixels(self._target)[..., :3].astype(int).transpose(2, 0, 1)
        return (red > green + 80) & (blue > green + 80)

    def assert_weapon_is_steady(self):
        """While the player walks, and swings the mouse in each frame."""
        still = self.run(frames=40).weapon()
        assert still[50:, 80:].sum() == still.sum() > 100
        self.run(Button("KeyW", True), frames=1)
        for _ in range(30):
            assert (self.run(Pointer(0, 0, 37, -5), frames=1).weapon() != still).sum() <= 2
        return still


@pytest.fixture
def watch(device):
    with contextlib.closing(ResourceScope(device)) as scope:
        yield lambda runtime: Screen(scope.device, runtime)


@pytest.fixture
def playing(watch, tmp_path):
    game = glowtown.Game(project(tmp_path, MAIN, drawing=None))
    return game, watch(internals(game)).run()


def test_ticks_and_on_ui_each_see_the_mouse_the_wheel_a_stick_and_a_finger_once(playing):
    game, screen = playing

    def seen_after(*events, then=()):
        before = np.array(game.shared("tick"))
        screen.run(*events).run(*then)
        assert game.shared("ui") == pytest.approx(game.shared("tick"))
        return game.shared("tick") - before

    assert seen_after(Pointer(0, 0, 100, -50), Wheel(-2)) == pytest.approx((17.2, 8.6, -2), abs=0.1)
    assert seen_after(Stick("look", -1, 0), then=[Stick("look", 0, 0)]) == pytest.approx((-9.9, 0, 0), abs=0.1)
    drag = Touch(1, "start", (120, 20), SIZE), Touch(1, "move", (120, 70), SIZE)
    assert seen_after(*drag) == pytest.approx((0, -17.2, 0), abs=0.1)


def test_a_scope_slows_the_turning_so_that_the_picture_moves_as_far(playing):
    game, screen = playing

    def shift_of_the_picture():
        ahead = game.camera.position + game.camera.direction * 100
        x, _, _, w = screen.run(Pointer(0, 0, 20, 0)).session.view().fitted(SIZE).matrix(1, 500) @ (*ahead, 1)
        return x / w

    wide = shift_of_the_picture()
    game.camera.degrees = 8
    screen.run()
    assert shift_of_the_picture() == pytest.approx(wide, rel=0.01) != 0


def test_escape_frees_the_pointer_until_a_click_or_a_new_request(playing):
    game, screen = playing

    def is_locked_after(*events):
        assert screen.run(*events).session.controls.wants_pointer_lock == game.input.pointer_locked
        return game.input.pointer_locked

    def insist():
        game.input.pointer_locked = True

    assert is_locked_after()
    screen.each_tick = insist
    assert not is_locked_after(Button("Escape", True), Button("Escape", False))
    assert not screen.session.finished
    assert is_locked_after(*CLICK)
    screen.each_tick = lambda: None
    assert not is_locked_after(LockRefused())
    screen.run(frames=24)
    insist()
    assert is_locked_after()
    game.input.pointer_locked = False
    assert not is_locked_after(*CLICK)


def test_a_weapon_is_steady_in_every_frame_and_a_replay_shows_the_same_view(watch, tmp_path):
    runtime = load(request := Request(str(project(tmp_path / "game", MAIN, drawing=None))))
    with recording_to(path := tmp_path / "run.replay", runtime, request):
        game, screen = start_game(runtime), watch(runtime)
        still = screen.assert_weapon_is_steady()
        screen.run(Wheel(3), Button("KeyW", False), frames=12)

    playback = Playback(again := load(request), Recording(path.read_bytes(), "run"))
    replayed, viewer = start_game(again), watch(again).run(frames=40)
    while not playback.is_over:
        assert (viewer.run(frames=1).weapon() != still).sum() <= 2
    assert (playback.difference, replayed.shared("tick")) == (None, game.shared("tick"))
    assert viewer.session.view().directions[2] == pytest.approx(screen.session.view().directions[2], abs=1e-6)
    assert not viewer.session.controls.wants_pointer_lock


def test_a_weapon_is_steady_over_a_slow_link(watch, tmp_path):
    table = Table(project(tmp_path, MAIN, drawing=None))
    table.clients.remove(ada := table.join("Ada", net=Slow(table, 3)))
    screen = watch(internals(ada))
    screen.each_tick = table.step
    screen.assert_weapon_is_steady()
    screen.run(frames=40)
    assert table.game.camera.direction == pytest.approx(screen.session.view().directions[2], abs=1e-5)


def test_a_script_can_press_the_actions_that_the_host_carries_out(playing):
    game, screen = playing
    game.camera.mode = "any"
    game.input.press("camera")
    assert screen.run().session.controls.camera.rig.mode == "orbit"
    game.input.press("quit")
    assert screen.run().session.finished


def test_a_camera_jumps_in_front_of_a_wall_and_eases_back(playing):
    game, screen = playing
    game.camera.mode = "orbit"
    game.camera.direction = (0, 0, 1)
    wall = game.spawn("box", position=(0, 3, -4), scale=(6, 6, 1), body={"kind": "static"})
    assert screen.run().session.view().eye[2] == pytest.approx(-3.25)
    wall.destroy()
    assert -10 < screen.run(frames=2).session.view().eye[2] < -3.25
    assert screen.run(frames=100).session.view().eye[2] == pytest.approx(-30, abs=0.2)
