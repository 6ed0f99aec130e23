"""The tower defence in real Chromium, on a phone that is held upright."""

from support import glowtown_cli
from templates.test_defence import TEMPLATE


def test_fingers_choose_a_tool_build_it_and_call_a_wave(web_root, open_game):
    done = glowtown_cli("publish", TEMPLATE, "-o", web_root / "games" / "defence")
    assert (done.returncode, "warning" in done.stderr) == (0, False), done.stderr
    game = open_game("games/defence/", viewport={"width": 400, "height": 600}, has_touch=True).settle()
    game.press_first_button()
    game.until("game.player.shared('me')")
    game.page.touchscreen.tap(232, 555)
    game.until("game.player.shared('me')['tool'] == 'mortar'")
    for _ in range(2):
        game.page.touchscreen.tap(200, 280)
        game.settle(4)
    game.until("game.tagged('mortar')")
    game.page.touchscreen.tap(200, 72)
    game.until("game.hordes[0].count")
    assert game.python("game._runtime.source.warnings") == []
