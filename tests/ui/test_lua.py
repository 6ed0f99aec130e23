"""The interface from a Lua script."""

from ui.form import make_form
from ui.screen import Screen

from glowtown import Game
from glowtown.hosts.game import internals


def test_lua_works_the_same_widgets(device, tmp_path):
    (make_form(tmp_path) / "scripts" / "main.py").unlink()
    (tmp_path / "scripts" / "main.lua").write_text("""
        local mass, shape = 20, nil
        function on_ui()
          if ui.button("Start game") then game.quit() end
          ui.rollout("Object", 0, 0, 280, 400)
          if ui.collapse("physics", true) then mass = ui.slider("mass", mass, 1, 100) end
          shape = ui.list_box("shape", shape, {"box", "ball"}, {rows = 2})
          ui.colour_picker("colour", {1, 0, 0})
          ui.end_rollout()
          ui.hud_rectangle(mass, shape == "ball" and 30 or 10, "bottom_right", {x = 0, y = 0, colour = "#ff00ff"})
        end
    """)
    runtime = internals(game := Game(tmp_path))
    game.step()
    screen = Screen(device, tmp_path, lambda ui: runtime.driver.run_ui(), size=(1000, 480), ui=runtime.ui)
    screen.run()
    screen.click(226, 89)
    screen.click(200, 145)
    assert (screen.picture() == (255, 0, 255)).all(axis=2).sum() == 100 * 30
    screen.click(500, 240)
    assert runtime.has_quit
