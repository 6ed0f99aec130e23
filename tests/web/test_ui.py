"""The interface in real Chromium."""

from support import glowtown_cli, share_differing
from ui.form import BUTTON, FIELD, SIZE, make_form

import glowtown


def test_a_form_looks_as_on_the_desktop_and_takes_clicks_taps_and_typing(web_root, open_game, tmp_path):
    project = make_form(tmp_path / "form")
    done = glowtown_cli("publish", project, "-o", web_root / "games" / "form")
    assert done.returncode == 0, done.stderr
    assert "Apache License" in (web_root / "games" / "form" / "licences" / "roboto.txt").read_text()
    viewport = dict(zip(("width", "height"), SIZE, strict=True))
    game = open_game("games/form/", viewport=viewport, has_touch=True).settle(20)
    page = game.page

    def frames():
        game.until(f"state['frames'] > {game.python('state')['frames'] + 8}")

    game.wait("document.getElementById('cover').hidden")
    page.keyboard.press("F1")
    frames()
    desktop = glowtown.screenshot(glowtown.Game(project), tmp_path / "desktop.png", size=SIZE, quality="low")
    game.picture().save(tmp_path / "browser.png")
    assert share_differing(desktop, tmp_path / "browser.png") < 0.002

    start = game.python("game.player.position")
    for act in (
        lambda: page.mouse.click(*BUTTON),
        lambda: page.touchscreen.tap(*BUTTON),
        lambda: page.mouse.click(*FIELD),
        lambda: page.keyboard.type("Ww #%", delay=30),
        lambda: page.keyboard.press("Backspace"),
        lambda: page.keyboard.insert_text("é"),  # as a phone's keyboard does, with no key
        *(
            lambda keys=keys: page.keyboard.press(keys)
            for keys in ("Control+a", "Control+c", "End", "Control+v", "Enter")
        ),
    ):
        act()
        frames()
    assert game.python("[state['presses'], state['name'], game.player.position]") == [2, "Ww #éWw #é", start]
