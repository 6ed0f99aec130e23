"""The bundled game in real Chromium, as a new player starts it."""

from last_light.nights import TEMPLATE
from support import glowtown_cli
from web.browser import fetched_first


def test_the_first_street_can_be_played(web_root, open_game):
    done = glowtown_cli("publish", TEMPLATE, "-o", web_root / "games" / "night")
    assert (done.returncode, "warning" in done.stderr) == (0, False), done.stderr
    assert "physics" not in fetched_first(web_root / "games" / "night")
    game = open_game("games/night/")
    game.wait("document.getElementById('cover').hidden")
    assert "assets/pictures/logo.png" in game.python("list(game._runtime.ui.images._ready)")
    game.press_first_button()
    game.until("game.shared('night')['phase'] == 'search'")
    game.page.keyboard.down("s")
    game.hold("d", "game.player.shared('me')['ammo'] > 12 and game.hordes[0].nearest(game.player.position, 12)")
    game.page.keyboard.up("s")
    game.hold("Space", "game.shared('night')['kills']")
    game.hold("q", "game.tagged('ticking')")
    assert game.python("game._runtime.source.warnings") == []
