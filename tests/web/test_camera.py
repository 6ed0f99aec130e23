"""The scope example in real Chromium, with a real mouse."""

from hosts.aiming import pixels_between, shows_a_lantern_in_the_scope
from support import ROOT, glowtown_cli, wait_until

from glowtown.world import camera

EXAMPLE = ROOT / "examples" / "scope.lua"
POSES = "[[*camera.camera_pose((0, 0, 0), camera.heading(n / 77, n / 400))] for n in range(500)]"
# Whatever Playwright evaluates counts as a gesture, so a page that nobody has clicked is made to say so.
# And as in Safari, the pointer is locked only from within an event's handler.
UNTOUCHED = """
    let wasClicked = false;
    addEventListener("mousedown", () => (wasClicked = true));
    Object.defineProperty(navigator.userActivation, "hasBeenActive", { get: () => wasClicked });
    const request = Element.prototype.requestPointerLock;
    Element.prototype.requestPointerLock = function () {
        if (window.event?.isTrusted) return request.call(this);
        document.dispatchEvent(new Event("pointerlockerror"));
    };
    navigator.audioSession = { type: "auto" };
"""


def test_a_click_locks_the_pointer_and_the_mouse_then_aims_zooms_and_shoots(web_root, open_game):
    done = glowtown_cli("publish", EXAMPLE, "-o", web_root / "games" / "scope")
    assert done.returncode == 0, done.stderr
    game = open_game("games/scope/", script=UNTOUCHED, whole=True).settle()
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

    # A lock that a script asks for is refused. The game plays on, and the next key takes it.
    game.frame.evaluate("glowtown._pyodide.runPython('game.input.pointer_locked = False')")
    game.settle(3).frame.evaluate("glowtown._pyodide.runPython('game.input.pointer_locked = True')")
    assert game.settle(3).python("game.input.pointer_locked")
    assert not game.frame.evaluate("document.pointerLockElement")
    french_w = {"type": "keyDown", "code": "KeyW", "key": "z"}
    game.page.context.new_cdp_session(game.page).send("Input.dispatchKeyEvent", french_w)
    game.wait("document.pointerLockElement")
    game.until("game.ui.key_label('W') + game.ui.key_label('A') == 'ZQ'")
    assert game.frame.evaluate("navigator.audioSession.type") == "playback"

    # A recording that is made in a page replays on the desktop only if a weapon's pose has the same bits on both.
    game.frame.evaluate("glowtown._pyodide.runPython('from glowtown.world import camera')")
    assert game.python(POSES) == eval(POSES, {"camera": camera})
