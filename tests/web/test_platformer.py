"""The platformer in real Chromium, on a phone."""

from support import glowtown_cli
from templates.test_platformer import TEMPLATE

HERO = "game.find('hero 1')"


def test_two_thumbs_run_and_jump(web_root, open_game):
    done = glowtown_cli("publish", TEMPLATE, "-o", web_root / "games" / "hop")
    assert (done.returncode, "warning" in done.stderr) == (0, False), done.stderr
    game = open_game("games/hop/", has_touch=True, is_mobile=True).settle()
    game.press_first_button()
    game.until("game.shared('run')['phase'] == 'playing'")
    game.touch("touchStart", stick := (90, 220))
    game.until("game._runtime.ui.output.touch_buttons")  # a key hid them, and the first finger brings them back
    with game.expecting(f"{HERO}.position.y > 0.5"):
        game.touch("touchStart", stick, jump := (408, 242))
    game.touch("touchMove", (90, 170), jump)
    game.until("game.shared('run')['found']['coin']")
    assert game.python("game._runtime.source.warnings") == []
