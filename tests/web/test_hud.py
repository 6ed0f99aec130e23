"""A game's HUD on a phone, in real Chromium, with real touches."""

from support import VILLAGE, glowtown_cli, glowtown_json, make_project, pixels_of

MAIN = """
    function on_start()
      game.show_hints, game.player.armed, game.camera.mode = false, false, "follow"
      game.input.bind("throw", "MouseRight")
      game.input.bind("pause", "Escape")
      game.spawn_horde(40, {at = {{118, 0, 55}, {80, 0, 55}}})
    end
    function on_ui()
      if game.input.pressed("pause") then game.paused = not game.paused end
      if game.paused and ui.button("Quit") then game.quit() end
    end
"""
CLIENT = """
    function on_ui()
      local boat = {position = vec3(0, 0, 180), colour = "#00ffff"}
      ui.hud_map("top_right", {size = 120, marks = {boat}})
      ui.hud_marker(boat.position, {text = "Boat", colour = "#ff00ff"})
      ui.touch_button("throw", "Throw", "bottom_right", {x = 20, y = 60, size = 60})
      ui.hud_text("Find the boat", "top")
      ui.hud_bar(0.7, "bottom_left")
      ui.hud_text(24, "bottom_right")
      if client.input.pressed("throw") then client.shake(0.5) end
    end
"""
HELD = "[game.input.held(action) for action in ('fire', 'throw')]"


def test_fingers_work_a_hud_and_quitting_offers_to_play_again(web_root, open_game, tmp_path):
    project = make_project(tmp_path / "hud", {"scripts/main.lua": MAIN, "scripts/client.lua": CLIENT})
    (project / "level.json").write_text('{"map": "map.png"}')
    (project / "map.png").write_bytes(VILLAGE.read_bytes())
    done = glowtown_cli("publish", project, "-o", web_root / "games" / "hud")
    assert done.returncode == 0, done.stderr
    game = open_game("games/hud/", viewport={"width": 720, "height": 400}, has_touch=True, is_mobile=True).settle()
    page = game.page
    assert game.python("game.input.device") == "touch"
    bar = page.locator("nav").bounding_box()
    assert max(bar["x"] + bar["width"], bar["y"] + bar["height"]) <= 40

    game.touch("touchStart", (110, 290))
    game.touch("touchMove", stick := (120, 260))
    game.touch("touchStart", stick, (670, 310))
    game.until(f"{HELD} == [False, True]")
    game.touch("touchStart", stick, (670, 310), (500, 200))
    game.until(f"{HELD} == [True, True] and any(game.input.move)")
    assert game.python("game.player.aim")[0] > 0.6  # the screen's right is north-east
    page.screenshot(path=tmp_path / "phone.png")
    pixels = pixels_of(tmp_path / "phone.png")[..., :3]
    for area, colour in (
        (pixels, (255, 0, 255)),
        (pixels[:150, 570:], (0, 255, 255)),
        (pixels[:150, 570:], (255, 77, 69)),
    ):
        assert (abs(area - colour).max(axis=2) < 30).sum() > 10, colour
    game.touch("touchEnd")
    game.until(f"{HELD} == [False, False] and not any(game.input.move)")

    page.keyboard.press("Escape")
    game.until("game.paused")
    game.press_first_button()
    page.get_by_role("button", name="Play again").wait_for()
    page.screenshot(path=tmp_path / "ended.png")
    assert page.evaluate("glowtown.error") is None
    with page.expect_download() as download:
        page.get_by_role("button", name="Save replay").click()
    download.value.save_as(recording := tmp_path / "hud.replay")
    assert glowtown_json("replay", recording, "--game", project)["ticks"] == game.python("game.ticks")
    with page.expect_navigation():
        page.get_by_role("button", name="Play again").click()
