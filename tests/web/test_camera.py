"""The scope example in real Chromium, with a real mouse."""

from hosts.aiming import pixels_between, shows_a_lantern_in_the_scope
from support import ROOT, glowtown_cli, glowtown_json, wait_until

EXAMPLE = ROOT / "examples" / "scope.lua"
# Whatever Playwright evaluates counts as a gesture, so a page that nobody has clicked is made to say so.
UNTOUCHED = """
    let wasClicked = false;
    addEventListener("mousedown", () => (wasClicked = true));
    Object.defineProperty(navigator.userActivation, "isActive", { get: () => wasClicked });
"""


def test_a_click_locks_the_pointer_and_the_shot_that_follows_replays_on_the_desktop(web_root, open_game, tmp_path):
    done = glowtown_cli("publish", EXAMPLE, "-o", web_root / "games" / "scope")
    assert done.returncode == 0, done.stderr
    game = open_game("games/scope/", script=UNTOUCHED).settle()
    mouse = game.page.mouse
    assert not game.python("game.input.pointer_locked")
    mouse.click(240, 160)
    game.wait("document.pointerLockElement")
    game.settle(3).until("game.input.pointer_locked")

    lantern = "game.tagged('lantern')[0].position - game.camera.position"
    x, y = pixels_between(*game.python(f"[game.camera.direction, {lantern}]"))
    mouse.move(240 + x, 160 + y)
    game.settle(3)
    mouse.down(button="right")
    wait_until(lambda: shows_a_lantern_in_the_scope(game.picture()), "the lantern fills the scope")
    mouse.down()
    game.until("len(game.tagged('lantern')) == 39")
    mouse.up()
    mouse.up(button="right")

    game.frame.evaluate("document.exitPointerLock()")  # as the browser does on Escape
    game.until("not game.input.pointer_locked")
    with game.page.expect_download() as download:
        game.choose("Save replay")
    download.value.save_as(tmp_path / "run.replay")
    assert "first_difference" not in glowtown_json("replay", tmp_path / "run.replay", "--game", EXAMPLE, "--headless")
