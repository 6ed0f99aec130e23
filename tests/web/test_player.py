"""The published village in Chromium. Each feature of the engine is checked here as well as on the desktop."""

import ast
import contextlib
from dataclasses import replace
from unittest import mock

import numpy as np
from support import TOWN, VILLAGE, glowtown_json, pixels_of, share_differing, simulate, wait_until
from web.browser import SIZE

from glowtown.city.damage import damage_walls
from glowtown.gpu.opengl import OpenGLDevice
from glowtown.hosts.pictures import ShotOptions, take_picture
from glowtown.level.map_file import write_cells
from glowtown.render.camera.cameras import FollowCamera
from glowtown.render.overlay import jump_button
from glowtown.render.quality import QUALITIES
from glowtown.world.scorches import checked_scorches

SIMULATION = "game._runtime.simulation"
DESTROYED = f"{SIMULATION}.city.walls_destroyed"
QUALITIES_IN_USE = "[each.quality.name for each in __import__('gc').get_objects() if type(each).__name__ == 'Renderer']"
X, Z = "game.player.position[0]", "game.player.position[2]"


def desktop_picture(game, size=(SIZE["width"], SIZE["height"]), quality="low"):
    """The desktop's picture of the state that the page is in."""
    twin = simulate(VILLAGE)
    lost = twin.city.walls.health - np.array(game.python(f"{SIMULATION}.city.walls.health.tolist()"))
    damage_walls(twin.city, np.arange(len(lost)), lost)
    for name in ("inner_damage", "dressing_damage"):
        setattr(twin.city, name, ast.literal_eval(game.python(f"repr({SIMULATION}.city.{name})")))
    twin.world.players.position[:], twin.world.players.aim[:] = (
        game.python(f"{SIMULATION}.world.players.{column}.tolist()") for column in ("position", "aim")
    )
    twin.world.scorches = checked_scorches(game.python(f"{SIMULATION}.world.scorches"))
    view = FollowCamera().view(tuple(twin.world.players.position[0]))
    # The page's renderer is software, and so draws less dressing than a still does.
    with contextlib.closing(OpenGLDevice.headless()) as device:
        as_played = QUALITIES[quality].on(device).dressing_triangles
    with mock.patch.dict(QUALITIES, {quality: replace(QUALITIES[quality], dressing_triangles=as_played)}):
        return take_picture(twin, view, ShotOptions(size, quality))


def like_the_desktop(game, *size):
    """The page's picture, once its dressing has come in."""
    expected = desktop_picture(game, *size)
    return wait_until(lambda: share_differing(seen := game.picture(), expected) < 0.01 and seen, "the pictures agree")


def without_hints(game):
    game.settle()
    game.page.keyboard.press("F1")
    return game.settle(3)


def test_the_player_walks_breaks_a_wall_and_sees_what_the_desktop_would(open_game, tmp_path):
    game = without_hints(open_game())
    before = like_the_desktop(game)

    # Up the screen is north-west, where a house stands with its corner at (102, 51).
    game.hold("w", until=f"{X} < 103")
    game.page.mouse.move(240, 135)
    game.page.mouse.down()
    game.until(DESTROYED)
    game.hold("w", until="game.city.floor_at(game.player.position + (1.5, 0, 1.5))")
    game.page.mouse.up()
    game.settle(45)
    inside = like_the_desktop(game)
    assert share_differing(inside, before) > 0.5

    game.page.keyboard.press("F4")
    wait_until(lambda: share_differing(inside, game.picture()) > 0.5, "buildings are coloured by type")

    game.page.keyboard.press("F4")
    game.frame.evaluate(
        "window.reset = document.querySelector('canvas').getContext('webgl2').getExtension('WEBGL_lose_context')"
    )
    game.frame.evaluate("reset.loseContext()")
    game.page.get_by_text("The graphics were reset").wait_for()
    game.frame.evaluate("reset.restoreContext()")
    game.page.locator("#cover").wait_for(state="hidden")
    like_the_desktop(game)

    with game.page.expect_download() as download:
        game.choose("Save replay")
    download.value.save_as(recording := tmp_path / download.value.suggested_filename)
    replayed = glowtown_json("replay", recording, "--game", VILLAGE)
    assert replayed["walls_destroyed"] == game.python(DESTROYED) > 0


def test_the_city_and_its_play_are_identical_to_the_desktops(open_game):
    program = """
import hashlib
import numpy as np
from glowtown.city.geometry.floors import mesh_floors
from glowtown.city.geometry.ground import mesh_ground
from glowtown.core.jobs import drain
from glowtown.level.map_file import read_cells
from glowtown.level.legend import DEFAULT_LEGEND
from glowtown.level.level import Level
from glowtown.sim.simulation import Simulation
from glowtown.world.actions import Actions

play = Simulation(Level(read_cells(bytes.fromhex(cells), "", DEFAULT_LEGEND), DEFAULT_LEGEND, seed=2**40 + 7))
for tick in range(400):
    play.tick([Actions(move=(tick // 50 % 3 - 1.3, tick // 70 % 2 - 0.6), fire=True)])
city = play.city
arrays = [city.collision, city.building_at, mesh_floors(city, np.arange(len(city.floors))).quads]
arrays += drain(mesh_ground(city))
result = [play.state_hash(), city.walls_destroyed, *(hashlib.md5(array.tobytes()).hexdigest() for array in arrays)]
"""
    program = f"cells = {write_cells(simulate(TOWN).city.level.paint).hex()!r}\n{program}"
    exec(program, desktop := {})
    game = open_game().settle(1)
    game.frame.evaluate("code => glowtown._pyodide.runPython(code)", program)
    assert desktop["result"][1] > 0
    assert game.python("result") == desktop["result"]


def test_a_phone_has_fewer_pixels_compiles_nothing_in_play_and_steps_down_if_it_is_slow(open_game):
    pretend = """
        const gl = WebGL2RenderingContext.prototype, { getParameter, getExtension, linkProgram } = gl;
        Object.assign(window, { linked: 0, provoking: null });
        gl.getParameter = function (name) { return name === 0x9246 ? "Apple GPU" : getParameter.call(this, name); };
        gl.linkProgram = function (program) { linked++; linkProgram.call(this, program); };
        gl.getExtension = function (name) {
          const metal = { FIRST_VERTEX_CONVENTION_WEBGL: 0x8e4d, provokingVertexWEBGL: (mode) => (provoking = mode) };
          return name === "WEBGL_provoking_vertex" ? metal : getExtension.call(this, name);
        };
    """
    game = open_game(script=pretend, has_touch=True, is_mobile=True, device_scale_factor=3).settle(1)
    linked = game.frame.evaluate("linked")
    assert game.frame.evaluate("[document.querySelector('canvas').width, provoking]") == [2 * SIZE["width"], 0x8E4D]
    game.python("__import__('gc').unfreeze()")
    assert game.python(QUALITIES_IN_USE) == ["medium"]
    game.python("(setattr(game, 'time_of_day', 23), game.blast(game.player.position, 6, 500))")
    # Test pages are held to 20 frames a second.
    wait_until(lambda: "low" in game.python(QUALITIES_IN_USE), "it steps down", seconds=90)
    assert game.settle().frame.evaluate("linked") == linked


def test_the_gpu_back_end_reads_back_what_was_written(open_game):
    game = open_game().settle(1)
    program = """
import numpy as np, glowtown_page
from glowtown.gpu.device import upload
from glowtown.gpu.webgl import WebGLDevice

device = WebGLDevice(glowtown_page.gl)
copy = device.create_buffer("vertices", 8)
device.copy_buffer(upload(device, "vertices", np.arange(4, dtype=np.uint8)), copy, 4)
device.write_buffer(copy, np.array([9], np.uint8), 6)
target = device.create_target(3, 2, 4)
glowtown_page.gl.clearColor(1, 0, 0.2, 1)
device.begin_pass(target, (3, 2), device.create_buffer("uniforms", 256), {})
result = list(device.read_buffer(copy, 8)), device.read_pixels(target).tolist()
"""
    game.frame.evaluate("code => glowtown._pyodide.runPython(code)", program)
    assert game.python("result") == [[0, 1, 2, 3, 0, 0, 9, 0], [[[255, 0, 51]] * 3] * 2]


def test_first_person_locks_the_pointer_and_turns_with_it(open_game):
    game = open_game(whole=True).settle()
    game.page.mouse.move(200, 160)
    game.page.keyboard.press("2")
    game.wait("document.pointerLockElement")
    aim = game.settle(3).python(f"{SIMULATION}.world.players.aim[0].tolist()")
    game.page.mouse.move(400, 160, steps=4)
    assert np.dot(aim, game.settle(3).python(f"{SIMULATION}.world.players.aim[0].tolist()")) < 0.95

    game.frame.evaluate("document.exitPointerLock()")  # as the browser does on Escape
    game.settle()
    assert game.frame.evaluate("document.pointerLockElement") is None
    game.page.mouse.click(200, 160)
    game.wait("document.pointerLockElement")


def test_the_canvas_follows_the_window_its_pixel_density_and_full_screen(open_game):
    game = without_hints(open_game(device_scale_factor=2, viewport={"width": 300, "height": 200}))
    like_the_desktop(game, (600, 400))
    game.page.set_viewport_size({"width": 200, "height": 320})
    assert share_differing(game.settle().picture(), desktop_picture(game, (400, 640))) < 0.01
    game.choose("Full screen")
    game.wait("document.fullscreenElement")
    game.hold("s", until=f"{X} > 107")


def test_fingers_walk_blast_and_change_the_camera(open_game):
    game = open_game(has_touch=True, is_mobile=True).settle()
    game.touch("touchStart", (90, 220))
    game.touch("touchMove", (90, 160))
    game.until(f"{X} < 103 and {Z} < 52")
    red, green, blue = pixels_of(game.picture())[175, 90]
    assert red > 175 and green > 135 and blue < red - 70, "the stick's knob"
    game.touch("touchEnd")
    stopped = game.settle().python(X)
    wait_until(lambda: game.page.touchscreen.tap(240, 135) or game.settle().python(DESTROYED), "a tap breaks a wall")
    assert game.python(X) == stopped

    with game.expecting("game.player.position.y > 0.5"):
        game.touch("touchStart", jump_button(SIZE["width"], SIZE["height"])[:2])
    game.touch("touchEnd")

    game.choose("Camera")
    ahead = game.settle(45).picture()
    game.touch("touchStart", (460, 200))
    game.touch("touchMove", (260, 200))
    assert share_differing(ahead, game.settle().picture()) > 0.3


def test_a_gamepad_walks_aims_and_blasts(open_game):
    # No program can plug a gamepad into Chromium, so this stands in for the browser's own report of one.
    pad = """
        window.pad = { mapping: "standard", axes: [0.1, -0.1, 0, 0], buttons: Array.from({ length: 17 }, () => ({})) };
        navigator.getGamepads = () => [null, window.pad];
    """
    game = open_game(script=pad).settle(15)
    assert game.python(X) == 106.5, "a stick that rests off centre"
    game.frame.evaluate("pad.axes = [0, 0, 0, -1]; pad.buttons[7].pressed = true")
    game.until(DESTROYED)
    game.frame.evaluate("pad.axes = [0, -1, 0, 0]")
    game.until(f"{X} < 103 and {Z} < 52")


def test_it_plays_in_a_frame(open_game, web_root):
    sandbox = "allow-scripts allow-same-origin allow-pointer-lock"
    frame = f'<iframe src="games/village/index.html?v=1" sandbox="{sandbox}" width="400" height="280"></iframe>'
    (web_root / "portal.html").write_text(frame)
    game = open_game("portal.html")
    game.frame = game.page.frames[1]
    game.settle().page.mouse.click(200, 270)
    game.hold("w", until=f"{X} < 105")
