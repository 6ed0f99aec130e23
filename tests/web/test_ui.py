"""The interface in real Chromium."""

import numpy as np
from support import glowtown_cli, share_differing
from ui.debian_fonts import CJK, TITLE, copy_fonts, is_glyph
from ui.form import BUTTON, FIELD, SIZE, make_form

import glowtown

IN_OTHER_FONTS = f"""
    ui.hud_text("汉字 かな 한글 ★♥→ Title", "top_right", size=40, font="{TITLE}")
    ui.hud_text(state.get("large", ""), "left", size=150)
"""
KEPT_PARTS = """async () => {
  const requests = await (await caches.open((await caches.keys())[0])).keys();
  return requests.filter(({ url }) => url.includes("/glyphs-")).length;
}"""


def test_a_form_looks_as_on_the_desktop_and_takes_clicks_taps_and_typing(web_root, open_game, tmp_path):
    project = copy_fonts(make_form(tmp_path / "form"), CJK, TITLE)
    (project / "game.toml").write_text(f'[ui]\nfallback_fonts = ["{CJK}"]\ncolours.button = "#503070"')
    script = project / "scripts" / "main.py"
    script.write_text(script.read_text() + IN_OTHER_FONTS, "utf-8")
    done = glowtown_cli("publish", project, "-o", web_root / "games" / "form")
    assert done.returncode == 0, done.stderr
    assert "Apache License" in (web_root / "games" / "form" / "licences" / "roboto.txt").read_text()
    viewport = dict(zip(("width", "height"), SIZE, strict=True))
    game = open_game("games/form/", viewport=viewport, has_touch=True, whole=True, service_workers="allow").settle(20)
    page = game.page

    def frames():
        game.until(f"state['frames'] > {game.python('state')['frames'] + 8}")

    game.wait("document.getElementById('cover').hidden")
    frames()
    keys = np.asarray(game.picture().convert("RGB"))[-30:].astype(int)
    assert (np.abs(keys - (255, 199, 89)).max(axis=2) < 70).sum() > 100  # the hints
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

    # A character that is nowhere in the game's text comes with its own part of the font, which is then kept.
    game.wait("navigator.serviceWorker.controller")
    page.mouse.click(*FIELD)
    frames()
    page.keyboard.insert_text("龍")
    game.until("any(face.is_ready and ord('龍') in face.characters for face in game._runtime.fonts.chain())")
    game.python("state.update(large=state['name'][-1])")
    frames()
    assert is_glyph(np.asarray(game.picture())[100:300, :155, 0] > 128, project, CJK, "龍")
    assert 0 < page.evaluate(KEPT_PARTS) < 4
