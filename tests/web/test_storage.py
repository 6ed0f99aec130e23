"""Saves in a real browser: under one origin, from version 0.1, and where storage is blocked or full."""

import base64
import contextlib
import hashlib
import json
import zlib

import pytest
from last_light.nights import TEMPLATE
from support import glowtown_cli, make_project
from web.browser import FEWER_FRAMES, FLAGS, NO_OPTIMISING, SIZE, Game, browser_path

COUNT = 'function on_start() game.store("visits", (game.stored("visits") or 0) + 1) end'
FILL = """for (let size = 1 << 22; size; size >>= 1) try { localStorage.setItem(size, "x".repeat(size)) } catch {}"""


@pytest.fixture(scope="module")
def twins(web_root, tmp_path_factory):
    """Two games of one title and one folder's name."""
    for site in ("one", "two"):
        files = {"game.toml": 'title = "Twin"\n', "scripts/main.lua": COUNT + f"\n-- {site}"}
        folder = make_project(tmp_path_factory.mktemp(site) / "mygame", files)
        done = glowtown_cli("publish", folder, "-o", web_root / "games" / site)
        assert done.returncode == 0, done.stderr


def test_games_of_one_title_under_one_origin_count_apart_from_what_version_0_1_stored(twins, open_game, address):
    stored = base64.b64encode(zlib.compress(b'{"version":1,"value":7}')).decode()
    key = f"glowtown/twin-{hashlib.sha256(b'Twin').hexdigest()[:8]}/value-visits.json"
    game = open_game("games/one/", f"localStorage.setItem({json.dumps(key)}, {json.dumps(stored)})")
    counts = [game.settle(1).python("game.stored('visits')")]
    for site in ("one", "two"):
        game.page.goto(f"{address}games/{site}/")
        counts.append(game.settle(1).python("game.stored('visits')"))
    assert counts == [8, 9, 8]
    assert game.page.is_hidden("#notice")


def test_with_storage_full_values_last_for_the_visit_and_the_player_is_told(twins, open_game):
    game = open_game("games/one/", FILL).settle(1)
    assert game.python("[game.stored('visits'), game.save('slot'), game.saves()]") == [1, True, ["slot"]]
    assert "only for this visit" in game.page.inner_text("#notice")


def test_last_light_plays_in_another_origins_frame_whose_storage_is_blocked(web_root, address, browser, tmp_path):
    assert glowtown_cli("publish", TEMPLATE, "-o", web_root / "games" / "framed").returncode == 0
    (web_root / "framed.html").write_text(f'<iframe src="{address}games/framed/" width="460" height="300"></iframe>')
    (tmp_path / "Default").mkdir()
    (tmp_path / "Default/Preferences").write_text(json.dumps({"profile": {"cookie_controls_mode": 1}}))
    options = {"executable_path": browser_path(), "args": [*FLAGS, NO_OPTIMISING], "viewport": SIZE}
    with contextlib.closing(browser.browser_type.launch_persistent_context(tmp_path, **options)) as context:
        context.add_init_script(FEWER_FRAMES)
        (page := context.new_page()).goto(address.replace("127.0.0.1", "localhost") + "framed.html")
        game = Game(page, page.frames[1]).settle()
        assert (
            game.frame.evaluate("() => { try { localStorage } catch (error) { return error.name } }") == "SecurityError"
        )
        game.until("game._runtime.ui.output.areas")
        assert game.frame.is_hidden("#notice")
        game.frame.focus("canvas")
        game.press_first_button()
        game.until("game.shared('night')['phase'] == 'search'")
        assert game.python("[game.store('best', {'night': 1}), game.stored('best')][1]") == {"night": 1}
        assert "only for this visit" in game.frame.inner_text("#notice")
        game.frame.evaluate("document.getElementById('notice').hidden = true")
        game.python("game.store('best', 2)")
        assert game.settle().frame.is_hidden("#notice")
