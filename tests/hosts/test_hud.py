"""Markers, the minimap, touch buttons and the client's settings, in whole frames on real GL."""

import contextlib

import numpy as np
import pytest
from net.rig import Table, project

import glowtown
from glowtown.core.jobs import SlicedRunner
from glowtown.drivers.replay.playback import Playback, Recording
from glowtown.drivers.replay.recorder import recording_to
from glowtown.gpu.scoped import ResourceScope
from glowtown.hosts.events import Button, FocusLost, Pointer, Stick, Touch
from glowtown.hosts.game import internals, start_game
from glowtown.hosts.session import PlayOptions, Session
from glowtown.project.sources import Request
from glowtown.runtime.runtime import load
from glowtown.ui.minimap import MapPatch

SIZE = 640, 400
MAGENTA, AGENT, BUILDING, RUIN, ROAD = (255, 0, 255), (255, 77, 69), (141, 151, 171), (107, 74, 54), (75, 86, 107)
MAIN = """
    function on_start()
      game.show_hints, game.player.armed, game.camera.mode = false, false, "follow"
      game.input.bind("throw", "MouseRight")
      game.input.bind("pause", {"Escape", "PadStart"})
    end
"""
HUD = """
    function on_ui()
      ui.hud_marker({900, 0, 13.5}, {text = "Boat", colour = "#ff00ff"})
      ui.hud_map("top_left", {size = 100, marks = {{position = vec3(4.5, 0, 900), colour = {0, 1, 1}}}})
      ui.touch_button("throw", "Throw", "bottom_right", {x = 20, y = 20, size = 60})
      if ui.button("Dark") then %s end
    end
"""
THROW, MAP_MIDDLE = (590, 350), np.array([116, 116])


class Player:
    def __init__(self, device, runtime):
        self.runtime, self.device, self._jobs, self._frames = runtime, device, SlicedRunner(), 0
        self.session = Session(runtime, device, self._jobs, PlayOptions("low"))
        self._target, self.between_frames = device.create_target(*SIZE, 1), lambda: None
        self.run(frames=1)

    def run(self, *events, frames=2):
        """A tick to a frame."""
        for number in range(frames):
            self._jobs.advance(60)
            self._frames += 1
            self.session.frame(self._frames * 0.03334, () if number else events, SIZE, self._target)
            self.between_frames()
        return self

    def picture(self):
        return self.device.read_pixels(self._target)[..., :3].astype(int)

    def find(self, colour, within=14):
        """(n, 2): x and y of the pixels of that colour."""
        return np.argwhere(np.abs(self.picture() - colour).max(axis=2) <= within)[:, ::-1]

    def pixel_of(self, position):
        x, y, _, w = self.session.view().fitted(SIZE).matrix(1, 500) @ (*position, 1)
        return np.array([1 + x / w, 1 - y / w]) * SIZE / 2

    def way_to(self, east, south):
        """On a map that is turned as the camera is."""
        right, _, ahead = self.session.view().axes[:, ::2]
        return np.array([right, -ahead / np.hypot(*ahead)]) @ (east, south)


@pytest.fixture
def watch(device):
    with contextlib.closing(ResourceScope(device)) as scope:
        yield lambda runtime: Player(scope.device, runtime)


@pytest.fixture
def play(watch, tmp_path):
    def begin(on_ui="", main=""):
        game = glowtown.Game(project(tmp_path, MAIN + main, f"function on_ui() {on_ui} end"))
        return game, watch(internals(game)).run()

    return begin


def touch(finger, phase, at):
    return Touch(finger, phase, tuple(at), SIZE)


def ground_under(pointer):
    origin, direction = np.array(pointer.origin), np.array(pointer.direction)
    return origin - direction * origin[1] / direction[1]


def unit(vector):
    return vector / np.linalg.norm(vector)


def test_a_marker_stands_over_its_place_or_else_points_to_it(play):
    game, player = play('ui.hud_marker(client.shared("at", {0, 0, 0}), {colour = "#ff00ff"})')
    game.share("at", [9, 2, 20])
    marker = player.run().find(MAGENTA)
    assert marker[marker[:, 1].argmax()] == pytest.approx(player.pixel_of((9, 2, 20)), abs=4)
    for east, south in ((-300, 0), (0, -300), (40, -40), (900, 900), (900, 0)):  # the last two are behind the eye
        game.share("at", [4.5 + east, 0, 13.5 + south])
        arrow = player.run().find(MAGENTA).mean(axis=0) - np.array(SIZE) / 2
        assert unit(arrow) @ unit(player.way_to(east, south)) > 0.97
        assert 0.55 < np.hypot(*(2 * arrow / SIZE)) < 0.95


def test_markers_keep_clear_of_text_and_of_each_other(play):
    game, player = play(
        """local at = client.shared("at", {0, 0, 0})
        ui.hud_marker(at, {text = "Boat", colour = "#ff00ff"})
        ui.hud_marker(client.shared("other", at), {text = "Help", colour = "#00ffff"})
        if client.shared("text") then ui.hud_text("Find the last survivor", "top", {y = 40, backing = "black"}) end"""
    )
    game.share("at", [-300, 0, -300])
    first, second = player.run().find(MAGENTA), player.find((0, 255, 255))
    assert first[:, 1].max() < second[:, 1].min()
    game.share("text", True)
    moved = player.run(frames=3).find(MAGENTA)
    assert len(moved) > 0.8 * len(first) and moved[:, 1].min() > 70 > first[:, 1].min()


def test_a_thumb_that_rests_on_the_left_does_not_fire_but_a_tap_there_does(play):
    game, player = play()
    for seconds, fires in ((1, False), (0.1, True)):
        player.run(Touch(1, "start", (99, 300), SIZE, 5), Touch(1, "end", (99, 300), SIZE, 5 + seconds), frames=1)
        assert game.input.held("fire") == fires


def test_the_map_shows_the_city_agents_and_marks_turned_as_the_camera_is(play):
    marks = '{{position = {4.5, 0, 3.5}, colour = "#ff00ff"}, {position = {-900, 0, 13.5}, colour = "#00ffff"}}'
    black = 'ui.hud_rectangle(ui.width, ui.height, "centre", {colour = "black"})'
    game, player = play(f'{black} ui.hud_map("top_left", {{size = 200, reach = 25, marks = {marks}}})')
    game.spawn_horde(1, at=(4.5, 0, 22), spread=0)

    def ink_at(east, south):
        x, y = (MAP_MIDDLE + player.way_to(east, south) * 4).astype(int)
        return player.picture()[y, x] / 0.94

    player.run()
    assert (*ink_at(15, 0), *ink_at(6, 13)) == pytest.approx((*BUILDING, *ROAD), abs=3)
    for colour, east, south in ((MAGENTA, 0, -10), ((0, 255, 255), -25, 0), (AGENT, 0, 8.5)):
        assert player.find(colour, 40).mean(axis=0) == pytest.approx(MAP_MIDDLE + player.way_to(east, south) * 4, abs=4)

    game.city.blast((19.5, 1, 13.5), 30, 10_000)
    game.step(300)
    player.run()
    assert ink_at(15, 0) == pytest.approx(RUIN, abs=3)


def test_the_maps_picture_is_kept_until_it_is_left_or_a_building_falls(tmp_path):
    game = glowtown.Game(project(tmp_path))
    city = internals(game).simulation.city
    patch = MapPatch(city, 10, 10, 40)
    game.city.buildings[0].floors[0].walls[1].damage(10_000)
    assert patch.serves(city, 25, 0, 40)
    assert not patch.serves(city, 45, 10, 40)
    game.city.blast((19.5, 1, 13.5), 30, 10_000)
    game.step(300)
    assert not patch.serves(city, 10, 10, 40)
    assert max(MapPatch(city, -1e6, 10, reach).image.width for reach in (5, 300, 10_000)) <= 400


def test_three_fingers_walk_fire_and_press_a_button_at_once(play):
    game, player = play('ui.touch_button("throw", "Throw", "bottom_right", {x = 20, y = 20, size = 60})')
    assert not player.runtime.ui.output.batches
    player.run(touch(1, "start", (100, 300)), touch(1, "move", (100, 260)))
    assert player.runtime.ui.output.batches
    player.run(touch(2, "start", THROW))
    assert [game.input.held(action) for action in ("throw", "fire")] == [True, False]

    game.player.speed = 0
    player.run(touch(3, "start", (30, 30)), frames=4)
    player.run(touch(3, "move", player.pixel_of(spot := (2, 0, 24))), frames=4)
    assert (game.input.held("throw"), game.input.held("fire"), game.input.device) == (True, True, "touch")
    assert np.linalg.norm(game.input.move) > 0.7
    assert game.player.aim == pytest.approx(unit(np.subtract(spot, game.player.position)), abs=0.02)

    player.run(touch(2, "cancel", THROW), touch(3, "end", (0, 0)))
    assert [game.input.held(action) for action in ("throw", "fire")] == [False, False]
    assert player.run(touch(2, "start", THROW), touch(2, "end", THROW), frames=1).runtime.input.actions.held == {
        "throw"
    }
    assert not player.run(Button("KeyW", True)).runtime.ui.output.batches


def test_a_pinch_zooms_and_stops_the_firing(play):
    game, player = play()
    far = player.session.controls.camera.rig.distance
    player.run(touch(1, "start", (400, 200)), touch(2, "start", (450, 200)), touch(2, "move", (550, 200)))
    assert player.session.controls.camera.rig.distance < 0.7 * far
    assert not game.input.held("fire")


def test_any_bound_mouse_button_aims_at_the_pointer_and_so_does_the_right_stick(play):
    game, player = play()
    before, (x, y) = game.player.aim, 2 * player.pixel_of(spot := (1, 0, 4)) / SIZE - 1
    player.run(Pointer(x, -y, 0, 0), Button("MouseMiddle", True))
    assert game.player.aim == before
    player.run(Button("MouseRight", True), Button("MouseRight", False))
    assert game.player.aim == pytest.approx(unit(np.subtract(spot, game.player.position)), abs=1e-3)
    assert (game.input.device, *ground_under(game.input.pointer)) == pytest.approx(("keys", *spot), abs=1e-3)
    player.run(Stick("look", 1, 0))
    assert (game.input.device, *game.player.aim) == pytest.approx(("gamepad", *player.session.view().axes[0]), abs=1e-3)


def test_a_game_that_binds_escape_gets_it_even_in_its_menu(play):
    game, player = play(
        main="""function on_ui()
          if game.input.pressed("pause") then game.paused = not game.paused end
          if game.paused then ui.button("Resume") end
        end"""
    )
    for name, paused in (("Escape", True), ("Escape", False), ("PadStart", True), ("PadStart", False)):
        player.run(Button(name, True), Button(name, False), frames=3)
        assert (game.paused, player.session.finished) == (paused, False)


def test_a_game_can_pause_each_time_that_the_focus_is_lost(play):
    game, player = play(
        'if client.input.pressed("away") then client.send("away") end',
        'game.input.bind("away", "FocusLost") function on_message() game.paused = true end',
    )
    for _ in range(2):
        game.paused = False
        assert not player.run(frames=3).runtime.paused
        assert player.run(FocusLost(), frames=3).runtime.paused


def test_a_shake_moves_the_picture_but_not_the_aim_and_dies_away(play):
    game, player = play('if client.input.pressed("throw") then client.shake(5) end')
    still, pointer = player.picture()[:120], game.input.pointer
    player.run(Button("MouseRight", True), Button("MouseRight", False), frames=3)
    assert (np.abs(player.picture()[:120] - still) > 12).mean() > 0.003
    assert game.input.pointer == pointer
    assert (np.abs(player.run(frames=30).picture()[:120] - still) > 12).mean() == 0


def test_a_client_script_sets_the_quality_and_gives_it_back(play):
    game, player = play('client.quality = client.shared("quality", client.quality)')
    for wanted, shown in (("medium", "medium"), ("auto", "low")):
        game.share("quality", wanted)
        assert player.run().session.renderer.quality.name == shown


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('ui.touch_button("thro", "Throw")', 'There is no action "thro".*throw'),
        ("ui.hud_map({marks = {{colour = 'red'}}})", "Each mark needs a position"),
        ("ui.hud_map({marks = {{position = {1, 2, 3}, color = 'red'}}})", 'A mark has no "color".*colour'),
        ("ui.hud_map({reach = 0})", "reach"),
        ("ui.hud_marker({0, 0 / 0, 0})", "position"),
        ("client.shake(-1)", "strength"),
        ("client.quality = 'hihg'", "high"),
    ],
)
def test_mistakes_are_found_without_a_screen(tmp_path, call, message):
    with pytest.raises(glowtown.GlowtownError, match=rf"(?s)client\.lua.*{message}"):
        glowtown.Game(project(tmp_path, MAIN, f"function on_ui() {call} end")).step()


@pytest.mark.parametrize("served", [True, False])
def test_in_co_op_the_hud_is_the_second_players_own_and_the_server_gets_their_aim(watch, tmp_path, served):
    table = Table(project(tmp_path, MAIN + HUD % "") if served else project(tmp_path, MAIN, HUD % ""))
    table.join("Ada")
    table.clients.remove(bob := table.join("Bob"))
    table.game.players[1].position = (4.5, 0, 25)
    player = watch(internals(bob))
    player.between_frames = table.step
    player.run(frames=5).run(Button("Escape", True)).run(touch(1, "start", (9, 390)), frames=3)
    assert len(player.find(MAGENTA)) > 50
    assert player.find((0, 255, 255), 40).mean(axis=0) == pytest.approx(66 + player.way_to(0, 50), abs=4)

    player.run(touch(2, "start", THROW), touch(3, "start", player.pixel_of(spot := (-8, 0, 22))), frames=8)
    first, second = (each.input for each in table.game.players)
    assert [second.held(action) for action in ("throw", "fire", "pause")] == [True] * 3
    assert (first.device, second.device) == ("keys", "touch")
    assert not (first.held("throw") or player.session.finished)
    assert ground_under(second.pointer) == pytest.approx(spot, abs=0.05)


def test_a_recording_replays_with_its_hud_or_without(watch, tmp_path):
    main = """
        function on_tick()
          if game.input.held("throw") and game.input.device == "touch" then game.player.position = {2, 0, 2} end
        end
        function on_message() game.blast({12, 1, 12}, 4, 500) end
    """
    source = project(tmp_path / "game", MAIN + main, HUD % 'client.send("dark") client.shake(1)')
    runtime = load(request := Request(str(source)))
    with recording_to(path := tmp_path / "run.replay", runtime, request):
        game, player = start_game(runtime), watch(runtime)
        player.run(frames=4).run(Button("Enter", True), Button("Enter", False), frames=4)
        player.run(touch(1, "start", (9, 9))).run(touch(2, "start", THROW))
    assert game.player.position == (2, 0, 2)
    assert runtime.simulation.city.walls_destroyed

    for is_watched in (True, False):
        playback = Playback(again := load(request), Recording(path.read_bytes(), "run"))
        start_game(again)
        if is_watched:
            assert len(watch(again).run(frames=20).find(MAGENTA)) > 50
        while not playback.is_over:
            playback.tick_unseen()
        assert (playback.difference, again.take_failures()) == (None, [])
        assert again.simulation.state_hash() == runtime.simulation.state_hash()
