"""A real place in real Chromium, with the credit that its data asks for."""

import numpy as np
from osm.extracts import town
from support import glowtown_cli


def test_the_credit_is_text_on_the_page_and_is_drawn_in_the_game(web_root, open_game, tmp_path):
    glowtown_cli("new", folder := tmp_path / "game", "--map", town(degrees=20).save(tmp_path))
    settings = (folder / "game.toml").read_text("utf-8").replace("Map data", "<b>Map</b>")
    (folder / "game.toml").write_text(f"{settings}\n[modules]\nui = false\n", "utf-8")
    done = glowtown_cli("publish", folder, "-o", web_root / "games" / "place")
    assert (done.returncode, "warning" in done.stderr) == (0, False), done.stderr
    game = open_game("games/place/").settle()
    assert game.python("game.city.north") == -20
    assert not game.python("__import__('importlib.util').util.find_spec('glowtown.osm') is not None")

    corner = np.array(game.picture().convert("RGB"))[-13:, -250:]
    assert (corner.min(axis=2) > 200).mean() > 0.03 and np.median(corner) < 110
    assert "<b>Map</b> \u00a9 OpenStreetMap contributors" in game.page.text_content("#cover")
    game.page.get_by_role("button", name="More").click()
    assert "OpenStreetMap contributors" in game.page.inner_text("nav")
