"""A page whose downloads are slow or fail, or whose modules were guessed wrongly, plays the desktop's game."""

import contextlib
import re

import pytest
from support import glowtown_cli, make_project, save_box, wait_until
from web.browser import fetched_first

import glowtown

# Its first line keeps `publish` from seeing which modules it uses.
SCRIPT = """
local solid = "bo" .. "dy"
local box
function on_tick()
  if game.ticks == 3 then box = game.spawn("box", {name = "caf\u00e9", position = {0, 9, 0}, [solid] = {}}) end
  if game.ticks == 8 then game.spawn("box", {name = "fallen", position = box.position}) end
end
"""
MENU = '_ENV["on_u" .. "i"] = function() _ENV["u" .. "i"].button("Play") end'


@pytest.fixture(scope="module")
def project(web_root, tmp_path_factory):
    files = {"scripts/menu.lua": MENU, "scripts/bad.lua": "function on_tick() error('<b>no</b> coin') end"}
    folder = make_project(
        tmp_path_factory.mktemp("late"), files | {"prefabs/menu.json": {"script": "scripts/menu.lua"}}
    )
    (folder / "scripts" / "main.lua").write_text(SCRIPT, "utf-16")
    save_box(folder / "assets", "crate").rename(folder / "assets" / "Cafe\u0301.obj")
    done = glowtown_cli("publish", folder, "-o", web_root / "late")
    assert done.returncode == 0, done.stderr
    assert fetched_first(web_root / "late") == ["lua", "sound"]
    return folder


def run(game, code):
    game.page.evaluate("code => void glowtown._pyodide.runPython(code)", code)


def open_with(open_game, pattern, handle):
    game = open_game("absent")
    game.page.route(re.compile(pattern), handle)
    game.page.goto(game.page.url.replace("absent", "late/"))
    return game


def test_what_has_not_arrived_costs_a_wait_and_changes_nothing(project, open_game):
    held, dropped = [], []

    def handle(route):
        """Nothing comes in the background, and the first request that blocks is dropped."""
        if route.request.resource_type != "xhr":
            held.append(route)
        elif dropped:
            route.continue_()
        else:
            dropped.append(route.abort("connectionreset"))

    game = open_with(open_game, r"(assets|physics|ui|library-later)-\w+\.bin", handle).settle(10)
    with contextlib.closing(glowtown.Game(project)) as twin:
        twin.step(10)
        assert twin.find("fallen").position[1] < 9
        assert game.python("game.find('fallen').position") == pytest.approx(twin.find("fallen").position)
    assert game.python("game.find('caf\u00e9').name") == "caf\u00e9"
    assert game.python("game.load_model('ASSETS\\\\caf\u00e9.obj').wait().state") == "ready"
    assert game.python("int(__import__('numpy').random.default_rng(1).integers(100))") == 47
    assert not any("/ui-" in route.request.url for route in held)

    run(game, "game.spawn('menu')")
    game.page.locator("#waiting").wait_for()
    ticks = game.page.evaluate("glowtown.ticks")
    wait_until(lambda: game.page.wait_for_timeout(200) or "/ui-" in held[-1].request.url, "it asks for the interface")
    assert game.page.evaluate("glowtown.ticks") == ticks
    held[-1].continue_()
    game.settle(3).wait("document.querySelector('canvas[data-pointer]')")


def test_play_goes_on_through_a_failed_download_and_a_scripts_error_is_an_apology(project, open_game):
    asked = []

    def handle(route):
        asked.append(route)
        route.continue_() if len(asked) > 4 else route.fulfill(status=404 if len(asked) == 1 else 503)

    game = open_with(open_game, r"assets-\w+\.bin", handle).settle()
    run(game, "model = game.load_model('assets/Caf\u00e9.obj')")
    game.until("model.state == 'ready'")
    assert len(asked) == 5

    page, before = game.page, game.picture()
    run(game, "game.spawn('box', position=(0, -99, 0), script='scripts/bad.lua')")
    page.get_by_text("Sorry, something went wrong").wait_for()
    assert page.evaluate("glowtown.error").startswith("scripts/bad.lua:1: <b>no</b> coin")
    assert "bad.lua" not in page.inner_text("body")
    page.locator("#apology summary").click()
    assert "scripts/bad.lua:1: <b>no</b> coin" in page.inner_text("#apology")
    page.get_by_role("button", name="Play on").click()
    page.wait_for_function(f"glowtown.ticks > {page.evaluate('glowtown.ticks') + 3}")
    corner = (0, 0, 480, 60)  # where the desktop draws errors
    assert game.picture().crop(corner).tobytes() == before.crop(corner).tobytes()
