"""The platformer in real Chromium, on a phone."""

from support import glowtown_cli
from templates.test_platformer import TEMPLATE

HERO = "game.find('hero 1')"


def test_two_thumbs_run_and_jump(web_root, open_game):
    done = glowtown_cli("publish", TEMPLATE, "-o", web_root / "games" / "hop")
    assert (done.returncode, "warning" in done.stderr) == (0, False), done.stderr
    game = open_game("games/hop/", has_touch=True, is_mobile=True).settle()
    game.until("game._runtime.ui.output.areas")
    game.frames(5)  # a menu takes the focus in its first few
    game.page.keyboard.press("Enter", delay=200)
    game.until("game.shared('run')['phase'] == 'playing'")
    screen = game.page.context.new_cdp_session(game.page)

    def touch(kind, *points):
        points = [{"id": number, "x": x, "y": y} for number, (x, y) in enumerate(points)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    touch("touchStart", stick := (90, 220))
    touch("touchStart", stick, jump := (408, 242))
    game.until(f"{HERO}.position.y > 0.5")
    touch("touchMove", (90, 170), jump)
    game.until("game.shared('run')['found']['coin']")
    assert game.python("game._runtime.source.warnings") == []
